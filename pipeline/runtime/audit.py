"""Writes the audit log: who changed what, and who looked at whom."""

from datetime import timedelta

from sqlalchemy import Connection, insert, select

from pipeline.base import clock
from pipeline.models.access import AuditEntry
from pipeline.runtime.audit_actions import Action
from templates_store.base.orm import Json, rows

COMMAND_LINE = "command line"
ZVONEK = "Zvonek"
"""The actor of what nobody has asked for just then, such as an experiment's stop."""
LOOKS = (
    Action.RECIPIENT_FOUND,
    Action.RECIPIENT_VIEWED,
    Action.MESSAGE_VIEWED,
    Action.EVENT_VIEWED,
    Action.TOPIC_VIEWED,
)
"""Recorded at most once in `SAME_LOOK`, because pages are reloaded and refresh themselves."""
SAME_LOOK = timedelta(minutes=30)
ENTRIES_RECALLED = 50


def record(
    conn: Connection,
    actor: str,
    action: Action,
    subject: str = "",
    note: str = "",
    **details: str | int | list[str] | Json | None,
) -> None:
    """Adds an entry. Call it in the transaction of the change.

    `note` is free text, such as what the actor typed. `details` are the values that the action's wording names.
    """
    given = {name: value for name, value in details.items() if value not in (None, "", [])}
    entry: Json = {
        "at": clock.now(),
        "actor": actor[:320],
        "action": action.code,
        "subject": subject[:320],
        "note": note,
    }
    entry["details"] = given or None
    if not (action in LOOKS and _is_repeat(conn, entry)):
        conn.execute(insert(AuditEntry), entry)


def _is_repeat(conn: Connection, entry: Json) -> bool:
    latest = select(AuditEntry).filter_by(actor=entry["actor"]).order_by(AuditEntry.id.desc()).limit(ENTRIES_RECALLED)
    return any(
        (each.action, each.subject, each.details) == (entry["action"], entry["subject"], entry["details"])
        for each in rows(conn, latest)
        if entry["at"] - each.at < SAME_LOOK
    )
