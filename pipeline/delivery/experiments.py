"""Withdraws an experiment's new version when it cannot render a message that the live version can."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from pipeline.delivery.content import RenderInput
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.rendering.renderer import Rendered
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Split, end_experiment
from templates_store.store.versions import LiveTemplate

SENT_BY_THE_LIVE_VERSION = becomes(
    "waiting",
    "queued",
    "The new version of an experiment could not be rendered, so the live version sends it.",
    **dict.fromkeys(("version", "cohort", "variables", "provider")),
)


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
