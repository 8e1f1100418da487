"""Which templates follow which, and what that means for archiving them."""

from sqlalchemy import Connection, select

from pipeline.models.events import Event
from templates_store.base.errors import Conflict
from templates_store.base.models import Template, Version
from templates_store.store.drafts import template_names

_LIVE_STEPS = (
    select(Template.key, Version.document["follow_ups"], Template.archived_at)
    .join(Version, (Template.key == Version.template_key) & (Template.live_version == Version.number))
    .order_by(Template.key)
)


def parents_of(conn: Connection, key: str) -> list[str]:
    """The other templates in use whose live version has this one as a follow-up."""
    return [
        parent
        for parent, steps, archived_at in conn.execute(_LIVE_STEPS)
        if parent != key and not archived_at and any(step["template"] == key for step in steps or ())
    ]


def require_unused(conn: Connection, key: str) -> None:
    """Refuses to archive a template that a timeline still sends."""
    names = template_names(conn)
    if parents := parents_of(conn, key):
        listed = ", ".join(f"“{names[each]}”" for each in parents)
        raise Conflict(
            f"“{names[key]}” is a follow-up of {listed}. Take it off that timeline and publish, then archive it."
        )
    planned = select(Event.send_at).where(Event.template_key == key, Event.parent_id.is_not(None))
    planned = planned.where(Event.fanned_out_at.is_(None), Event.cancelled_at.is_(None))
    if last := conn.scalar(planned.order_by(Event.send_at.desc()).limit(1)):
        raise Conflict(
            f"“{names[key]}” is still planned as a follow-up, for the last time on {last.day} {last:%B %Y} (UTC). "
            "Archive it after that, or stop it from the Follow-ups tab or the broadcast that planned it."
        )


def require_follow_ups_in_use(conn: Connection, key: str) -> None:
    """Refuses to restore a template whose follow-up was archived after it."""
    steps = conn.scalar(_LIVE_STEPS.with_only_columns(Version.document["follow_ups"]).where(Template.key == key))
    archived = select(Template.key).where(Template.archived_at.is_not(None), Template.key != key)
    if gone := conn.scalar(archived.where(Template.key.in_([step["template"] for step in steps or ()]))):
        names = template_names(conn)
        raise Conflict(f"“{names[gone]}” is a follow-up of “{names[key]}”, and is archived too. Restore it first.")
