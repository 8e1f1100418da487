"""The types of change, and how a transaction writes them to the feed."""

import secrets
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Literal, get_args

from pydantic_core import to_json
from sqlalchemy import Connection, insert, select

from pipeline.base import clock
from pipeline.base.db import batches
from pipeline.models.feed import PendingBatch
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.models.status import TAKEN
from templates_store.base.orm import among

MessageChangeType = Literal[
    "message.sent",
    "message.delivered",
    "message.bounced",
    "message.failed",
    "message.skipped",
    "message.unknown",
    "message.opened",
    "message.clicked",
    "message.complained",
    "message.read",
]
# Add any new type at the end of this list: a chunk stores each type as the bit of its place here.
ChangeType = Literal[
    MessageChangeType,
    "suppression.added",
    "suppression.lifted",
    "preferences.changed",
    "device.removed",
    "template.published",
]
TYPES: tuple[ChangeType, ...] = get_args(ChangeType)
DeviceReason = Literal["removed", "dead_device", "too_many", "other_recipient", "merged"]

Entry = tuple[str | int | None, ...]
"""A change as it is stored: its type, and then the values that `pipeline.feed.reading` names for that type."""

_OUTCOMES = frozenset({"sent", "delivered", "bounced", "failed", "skipped", "unknown"})
_MARKS = tuple((mark, f"{mark}_at") for mark in ("opened", "clicked", "complained", "read"))
_INSERT = insert(PendingBatch)
_HANDLES = select(Recipient.id, Recipient.handle).where(among(Recipient.id, "ids"))


def encode_batch(entries: Sequence[Entry], at: datetime) -> str | None:
    """The value of a pending row, or None without entries. Its key starts the id of each change in it."""
    return to_json((secrets.token_hex(10), at, entries)).decode() if entries else None


def write_batch(conn: Connection, batch: str | None) -> None:
    if batch:
        conn.execute(_INSERT, {"batch": batch})


def _write(conn: Connection, entries: Sequence[Entry]) -> None:
    for some in batches(entries):
        write_batch(conn, encode_batch(some, clock.now()))


def message_entries(before: Message | None, after: Message) -> Iterator[Entry]:
    """What the feed says of one write to a message. `before` is None for a new one."""
    status = after.status
    if status in _OUTCOMES and (before is None or before.status != status or before.reason != after.reason):
        # A receipt can overtake the provider's answer, and the message then never has the status `sent`.
        if status == "delivered" and before and before.status not in TAKEN and after.channel != "inapp":
            yield _message_entry("sent", after, None)
        yield _message_entry(status, after, after.reason)
    for mark, column in _MARKS:
        if getattr(after, column) and not (before and getattr(before, column)):
            yield _message_entry(mark, after, None)


def _message_entry(what: str, message: Message, reason: str | None) -> Entry:
    return f"message.{what}", message.id, message.event_id, message.template_key, message.channel, reason


def record_suppressions(conn: Connection, what: Literal["added", "lifted"], ids: Collection[int]) -> None:
    _write(conn, [(f"suppression.{what}", each) for each in sorted(ids)])


def record_preferences_changed(conn: Connection, handles: Collection[str]) -> None:
    """Takes the `Recipient.handle` of each person."""
    _write(conn, [("preferences.changed", handle) for handle in sorted(handles)])


def record_devices_removed(conn: Connection, devices: Sequence[tuple[str, str]], reason: DeviceReason) -> None:
    """Takes pairs of a recipient's id and a device's id."""
    if devices:
        found = conn.execute(_HANDLES, {"ids": {owner for owner, _ in devices}})
        handles = {each.id: each.handle for each in found}
        _write(conn, [("device.removed", handles.get(owner), device, reason) for owner, device in devices])


def record_published(conn: Connection, template_key: str, version: int) -> None:
    """Call it whenever a version becomes the live one."""
    _write(conn, [("template.published", template_key, version)])
