"""Adds and changes messages. Nothing else may, so that history, rollups and the feed always agree with the rows."""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, TextClause, delete, select, update

from pipeline.base import clock
from pipeline.base.addresses import domain_of
from pipeline.feed.entries import Entry, encode_batch, message_entries
from pipeline.messages.bulk import insert_messages, update_messages
from pipeline.messages.consequences import consequences
from pipeline.messages.history import stored_entry
from pipeline.messages.rollups import Deltas
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from templates_store.base.orm import Json, among, rows
from templates_store.base.prepared import Prepared

HISTORY_LENGTH = 40
Condition = ColumnElement[bool] | TextClause

# Always in the order of ids, so that two transactions cannot each hold what the other wants.
_LOCK = Prepared(Message, select(Message).where(among(Message.id, "ids")).order_by(Message.id).with_for_update())
_LOCK_FREE = Prepared(Message, select(Message).where(among(Message.id, "ids")).with_for_update(skip_locked=True))


class MessageChange(NamedTuple):
    message: Message
    """As it was read, under a lock, in this transaction."""
    values: Json


def lock_messages(conn: Connection, ids: Collection[str]) -> dict[str, Message]:
    return {message.id: message for message in _LOCK.run(conn, {"ids": ids})} if ids else {}


def lock_free_messages(conn: Connection, ids: Collection[str]) -> dict[str, Message]:
    """Locks and returns the messages, skipping those that another transaction has locked."""
    return {message.id: message for message in _LOCK_FREE.run(conn, {"ids": ids})} if ids else {}


def add_messages(conn: Connection, messages: Sequence[Message]) -> None:
    if not messages:
        return
    deltas = Deltas()
    for message in messages:
        message.dated_at = message.dated_at or message.created_at
        message.domain = domain_of(message.address_key)
        message.history = message.history or [_entry(message, message.created_at)]
        deltas.add_new(message)
    entries = [entry for message in messages for entry in message_entries(None, message)]
    insert_messages(conn, messages, deltas.rows(), encode_batch(entries, clock.now()))


def remove_messages(conn: Connection, messages: Sequence[Message]) -> None:
    """Deletes digests that turned out not to be needed. Unlike a purge, it takes them out of the rollups too."""
    deltas = Deltas()
    for message in messages:
        deltas.move(message, None)
    conn.execute(delete(Message).where(Message.id.in_([message.id for message in messages])))
    deltas.write(conn)


def apply_changes(conn: Connection, changes: Iterable[tuple[Message, Json]], now: datetime) -> list[Message]:
    """Writes the changes, at most one for each message, and all that follows from them for other messages.

    Returns the changed messages as they now are.
    """
    deltas, written, moved, entries = Deltas(), [], [], list[Entry]()
    with_gaps = set()
    for before, values in changes:
        after, names = _completed(before, values, now)
        deltas.move(before, after)
        written.append((after, names))
        entries += message_entries(before, after)
        if after.status != before.status:
            moved.append(after)
            if before.reason == "cap" and before.status == "waiting" and not before.held and after.status == "skipped":
                with_gaps.add(before.recipient_id)
    if written:
        update_messages(conn, written, deltas.rows(), encode_batch(entries, now))
    if with_gaps:
        _mark_for_rejudging(conn, with_gaps, now)
    for following in consequences(conn, moved, now):
        apply_changes(conn, following, now)
    return [after for after, _ in written]


def _mark_for_rejudging(conn: Connection, recipient_ids: Collection[str | None], now: datetime) -> None:
    """So that what waits behind a skipped message moves up. That is not worth waiting for another's lock."""
    free = select(Recipient.id).where(Recipient.id.in_(recipient_ids)).with_for_update(skip_locked=True, key_share=True)
    conn.execute(update(Recipient).where(Recipient.id.in_(free)).values(rejudge_since=now))


def change_some(
    conn: Connection,
    conditions: Iterable[Condition],
    values: Json | Callable[[Message], Json],
    now: datetime,
    limit: int = 500,
) -> list[Message]:
    """Changes up to `limit` matching messages. If it is called in a loop, the change must make them stop matching."""
    conditions = list(conditions)
    ids = conn.scalars(select(Message.id).where(*conditions).limit(limit)).all()
    if not ids:
        return []
    still_matching = select(Message).where(Message.id.in_(ids), *conditions).order_by(Message.id).with_for_update()
    found = rows(conn, still_matching)
    if not found:
        return change_some(conn, conditions, values, now, limit)
    return apply_changes(
        conn, (MessageChange(each, values(each) if callable(values) else values) for each in found), now
    )


def _completed(before: Message, values: Json, now: datetime) -> tuple[Message, tuple[str, ...]]:
    """Returns the message after the change, and the columns to write."""
    values = dict(values)
    if values.get("address_key"):
        values["domain"] = domain_of(values["address_key"])
    status = values.get("status", before.status)
    if status != before.status and (status == "sending" or before.status == "waiting"):
        values.setdefault("dated_at", now)
    if status != "waiting" and before.digest_key:
        values["digest_key"] = None
    after = before.with_values(values)
    is_news = (after.status, after.reason) != (before.status, before.reason)
    if is_news and status != "sending" and "history" not in values:
        values["history"] = after.history = [*before.history[1 - HISTORY_LENGTH :], _entry(after, now)]
    return after, tuple(values)


def _entry(message: Message, at: datetime) -> list[Any]:
    provider = None if message.status == "skipped" else message.provider
    return stored_entry(message.created_at, at, message.status, provider, message.reason, message.detail)
