"""The one way to add or change messages, so that history and rollups can never disagree with the rows."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from sqlalchemy import ColumnElement, Connection, TextClause, bindparam, insert, select, update

from pipeline.addresses import domain_of
from pipeline.db import batches
from pipeline.models.messages import Message
from pipeline.tracking.rollups import Deltas
from templates_store.orm import Json, rows

HISTORY_LENGTH = 40
Condition = ColumnElement[bool] | TextClause

_TABLE = Message.metadata.tables["messages"]
_BLANK = {column.name: getattr(column.default, "arg", None) for column in _TABLE.columns}
_UPDATE = update(_TABLE).where(_TABLE.c.id == bindparam("message_id"))
# Always in the order of ids, so that two transactions cannot each hold what the other wants.
_LOCK = select(Message).where(Message.id.in_(bindparam("ids", expanding=True))).order_by(Message.id).with_for_update()


class Change(NamedTuple):
    message: Message
    """As it was read, under a lock, in this transaction."""
    values: Json


def becomes(status: str, reason: str | None = None, detail: str | None = None, **values: Any) -> Json:
    return {"status": status, "reason": reason, "detail": detail, "held": False, "lease_until": None, **values}


def blank_message(**values: Any) -> Message:
    """A message that is not stored, for `add_messages` or for asking the rules what they would do."""
    return cast(Message, SimpleNamespace(**{**_BLANK, **values}))


def lock_messages(conn: Connection, ids: Collection[str]) -> dict[str, Message]:
    return {message.id: message for batch in batches(sorted(ids)) for message in rows(conn, _LOCK, {"ids": batch})}


def add_messages(conn: Connection, messages: Sequence[Message]) -> None:
    if not messages:
        return
    deltas = Deltas()
    for message in messages:
        message.dated_at = message.dated_at or message.created_at
        message.domain = domain_of(message.address_key)
        message.history = message.history or [_entry(message, message.created_at)]
        deltas.add_new(message)
    # Columns that are empty in every row stay out of the statement, which halves its cost.
    names = [name for name in _BLANK if any(getattr(message, name) is not None for message in messages)]
    conn.execute(insert(_TABLE), [{name: getattr(message, name) for name in names} for message in messages])
    deltas.write(conn)


def apply_changes(conn: Connection, changes: Iterable[Change], now: datetime) -> list[Message]:
    """Writes the changes, at most one for each message, and returns the messages as they now are."""
    deltas, changed = Deltas(), []
    by_columns: dict[tuple[str, ...], list[Json]] = defaultdict(list)
    for before, values in changes:
        after, values = _completed(before, values, now)
        deltas.move(before, after)
        by_columns[tuple(values)].append({"message_id": before.id, **values})
        changed.append(after)
    for group in by_columns.values():
        conn.execute(_UPDATE, group)
    deltas.write(conn)
    return changed


def change_some(
    conn: Connection,
    conditions: Iterable[Condition],
    values: Json | Callable[[Message], Json],
    now: datetime,
    limit: int = 500,
) -> list[Message]:
    """Changes up to `limit` matching messages. The change must make them stop matching, if the caller repeats."""
    conditions = list(conditions)
    ids = conn.scalars(select(Message.id).where(*conditions).limit(limit)).all()
    if not ids:
        return []
    still_matching = select(Message).where(Message.id.in_(ids), *conditions).order_by(Message.id).with_for_update()
    found = rows(conn, still_matching)
    if not found:
        return change_some(conn, conditions, values, now, limit)
    return apply_changes(conn, (Change(each, values(each) if callable(values) else values) for each in found), now)


def _completed(before: Message, values: Json, now: datetime) -> tuple[Message, Json]:
    fields = vars(before) if isinstance(before, SimpleNamespace) else cast(Any, before)._asdict()
    values = dict(values)
    if "address_key" in values and values["address_key"] is not None:
        values["domain"] = domain_of(values["address_key"])
    status = values.get("status", before.status)
    if status != before.status and (status == "sending" or before.status == "waiting"):
        values.setdefault("dated_at", now)
    after = cast(Message, SimpleNamespace(**{**fields, **values}))
    is_news = (after.status, after.reason) != (before.status, before.reason)
    if is_news and status != "sending" and "history" not in values:
        values["history"] = after.history = [*before.history[1 - HISTORY_LENGTH :], _entry(after, now)]
    return after, values


def _entry(message: Message, at: datetime) -> Json:
    entry = {"at": at.isoformat(), "status": message.status, "reason": message.reason, "detail": message.detail}
    if message.status != "skipped":
        entry["provider"] = message.provider
    return {name: value for name, value in entry.items() if value}
