"""Gives messages their side of an experiment.

The sides differ in content alone, so the rules run with the live version, and a side is chosen only for rendering.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from pipeline.rules.context import RuleContext
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.rendering.renderer import Renderer
from templates_store.store.experiments import Group, Split, cohort_of
from templates_store.store.versions import LiveTemplate


def assign_sides(conn: Connection, service: Service, going: Sequence[RuleContext]) -> None:
    known: dict[tuple[str, str], dict[Group, LiveTemplate]] = {}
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
            context.live = sides[split.group_of(context.recipient.id)]


def _sides(conn: Connection, service: Service, live: LiveTemplate, split: Split) -> dict[Group, LiveTemplate]:
    renderer = service.versions.renderer(conn, live.key, split.new_version).wearing(live.worn.brand)
    new = replace(live, number=split.new_version, renderer=renderer, fallback=replace(live, split=None))
    return {
        "old": replace(live, cohort=cohort_of(split.number, "old")),
        "rest": replace(live, cohort=cohort_of(split.number, "rest")),
        "new": replace(new, cohort=cohort_of(split.number, "new")),
    }


def has_own_content(renderer: Renderer, channel: str, locale: str | None, digest: Json) -> bool:
    part = renderer.compiled.parts.get(channel, {}).get(renderer.locale_for(channel, locale))
    return bool(digest["kind"] == "template" and part and part.digest)
