"""Gives messages their side of an experiment, and withdraws a new version that cannot render one.

The sides differ in content alone, so the rules run with the live version, and a side is chosen only at sending.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from pipeline.delivery.content import RenderInput, has_own_content
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.rendering.renderer import Rendered
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Side, Split, cohort_of, end_experiment
from templates_store.store.versions import LiveTemplate

SENT_BY_THE_LIVE_VERSION = becomes(
    "waiting",
    "queued",
    "The new version of an experiment could not be rendered, so the live version sends it.",
    **dict.fromkeys(("version", "cohort", "variables", "provider")),
)


def assign_sides(conn: Connection, service: Service, going: Sequence[RuleContext]) -> None:
    known: dict[tuple[str, str], dict[Side, LiveTemplate]] = {}
    for context in going:
        if not ((split := context.live.split) and context.recipient):
            continue
        if (place := (context.live.key, context.live.worn.key)) not in known:
            known[place] = _sides(conn, service, context.live, split)
        sides, digest = known[place], context.message.digest
        # A built-in digest is a list of other messages, and is neither version's own work.
        if not digest or all(
            has_own_content(each.renderer, context.message.channel, context.recipient.locale, digest)
            for each in sides.values()
        ):
            context.live = sides[split.side_of(context.recipient.id)]


def _sides(conn: Connection, service: Service, live: LiveTemplate, split: Split) -> dict[Side, LiveTemplate]:
    renderer = service.versions.renderer(conn, live.key, split.new_version).wearing(live.worn.brand)
    new = replace(live, number=split.new_version, renderer=renderer, fallback=live)
    return {
        "old": replace(live, cohort=cohort_of(split.number, "old")),
        "new": replace(new, cohort=cohort_of(split.number, "new")),
    }


def require_subject(rendered: Rendered) -> None:
    """A provider would refuse the mail, which the live version might have sent."""
    if rendered.fields.get("subject") == "":
        raise BrokenTemplate(Problem("the subject is empty", None, rendered.locale, "email", "subject"))


def fault_of_new_version(context: RuleContext, render_input: RenderInput, error: Exception) -> str | None:
    """Where the new version failed, if the live one renders this message. Otherwise it is the event that is at fault.

    The error's own words are left out, since they may quote the event, which editors do not see.
    """
    if not ((live := context.live.fallback) and context.recipient):
        return None
    # The live version may read attributes that the new one does not.
    recipient = render_input.variables["recipient"] | {"attributes": context.recipient.attributes}
    variables = render_input.variables | {"recipient": recipient}
    try:
        require_subject(replace(render_input, renderer=live.renderer, variables=variables).render())
    except BrokenTemplate:
        return None
    problem = error.problems[0] if isinstance(error, BrokenTemplate) else Problem("", channel=context.message.channel)
    return str(replace(problem, text="")).removesuffix(": ")


def stop_experiments(conn: Connection, faults: Iterable[tuple[LiveTemplate, str]], now: datetime) -> None:
    """Stops the experiments of these new versions, unless they have ended or been published again since."""
    for (key, version), place in sorted({(new.key, new.number): place for new, place in faults}.items()):
        template = get_template(conn, key, lock=True)
        if (split := Split.read(template.split)) and split.new_version == version:
            end_experiment(conn, template, "render_error", None, now, place)
            audit.record(conn, audit.ZVONEK, Action.EXPERIMENT_STOPPED, key, version=version)
