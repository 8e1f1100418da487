"""Cancels events, and counts exactly how many messages that stopped and how many had already gone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Subquery, case, exists, func, select, union_all, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.db import batches
from pipeline.intake.events import FAN_OUT
from pipeline.intake.fan_out import next_chunk
from pipeline.intake.narrowing import IS_NARROWED
from pipeline.messages.changes import MessageChange, apply_changes, lock_messages
from pipeline.messages.plan import DeliveryPlan
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Device, Recipient, TopicMember
from pipeline.models.status import TAKEN, becomes
from pipeline.recipients.devices import reachable_on
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, rows
from templates_store.documents.channels import DEVICE_CHANNELS

GONE = ("sending", "digested", "unknown", *TAKEN)
AT_ONCE = 500


@dataclass(frozen=True)
class Cancellation:
    """Counts of messages. Those that had already been skipped or had failed are in neither."""

    cancelled: int
    too_late: int


def cancel(service: Service, which: ColumnElement[bool]) -> Cancellation:
    """Cancels the matching events and their follow-ups.

    A repeated call cancels nothing more, and still reports how many had gone.
    """
    with service.db.write() as conn:
        parents = conn.scalars(select(Event.id).where(which, Event.has_follow_ups.is_not(None))).all()
        plans, covered = dict[str, Json](), set[str]()
        for these in (which, *(Event.parent_id.in_(ids) for ids in batches(parents))):
            plans |= _mark(conn, these)
            covered.update(conn.scalars(select(Event.id).where(these, Event.cancelled_at.is_not(None))))
    service.wake(FAN_OUT)
    for ids in batches(covered):
        _skip_waiting(service, ids)
    with service.db.read() as conn:
        return Cancellation(
            sum(_count_stopped(conn, ids, channels) for ids, channels in _by_channels(plans)),
            sum(conn.scalar(select(_stored(ids, Message.status.in_(GONE)))) or 0 for ids in batches(covered)),
        )


def messages_to_come(
    event_ids: Collection[str], channels: Collection[str], uncounted: Collection[str] = ()
) -> ColumnElement[int]:
    """How many messages the fan-out has yet to make of these events, which all use these channels.

    It knows no segment's members and no narrowing. It leaves out whom the `uncounted` events have yet to reach.
    """
    ours = select(Event.id, Event.parent_id, Event.cursor).where(Event.id.in_(event_ids), Event.fanned_out_at.is_(None))
    pending = ours.subquery()
    # A follow-up goes to those whom its parent has reached, and to those whom its parent has yet to reach.
    source = func.coalesce(pending.c.parent_id, pending.c.id)
    reached = (
        select(Message.recipient_id, pending.c.id)
        .join(pending, pending.c.parent_id == Message.event_id)
        .where(Message.recipient_id > pending.c.cursor)
        .distinct()
    )
    ahead = [
        each.join(pending, source == Event.id).where(Event.id.not_in(uncounted)).add_columns(pending.c.id)
        for each in _audience_ahead()
    ]
    everybody = union_all(reached, *ahead).subquery()
    own = aliased(Addressee)
    is_left_out = exists().where(
        own.event_id == everybody.c.id, own.recipient_id == everybody.c.recipient_id, own.excluded
    )
    return _messages_for(select(everybody.c.recipient_id).where(~is_left_out).subquery(), channels)


def _messages_for(people: Subquery, channels: Collection[str]) -> ColumnElement[int]:
    each: Any = len(channels)
    for channel in set(channels).intersection(DEVICE_CHANNELS):
        in_use = (Device.recipient_id == people.c.recipient_id, *reachable_on(channel))
        each += select(case((func.count() > 1, func.count() - 1), else_=0)).where(*in_use).scalar_subquery()
    return select(func.coalesce(func.sum(each), 0).cast(Event.audience.type)).select_from(people).scalar_subquery()


def _audience_ahead() -> list[Select[str]]:
    """Queries for the people whom each event has yet to reach: those it names, and the others in its topic."""
    named = (
        select(Addressee.recipient_id)
        .join(Event, Event.id == Addressee.event_id)
        .join(Recipient, Recipient.id == Addressee.recipient_id)
        .where(Addressee.recipient_id > Event.cursor, ~Addressee.excluded)
    )
    also_named = exists().where(Addressee.event_id == Event.id, Addressee.recipient_id == TopicMember.recipient_id)
    members = (
        select(TopicMember.recipient_id)
        .join(Event, Event.topic_key == TopicMember.topic_key)
        .where(Event.fanned_out_at.is_(None), TopicMember.recipient_id > Event.cursor, ~also_named)
    )
    return [named, members]


def _mark(conn: Connection, which: ColumnElement[bool]) -> dict[str, Json]:
    """Marks the events cancelled and returns their plans. It waits for a chunk that is being fanned out."""
    fresh = select(Event.id, Event.plan).where(which, Event.cancelled_at.is_(None))
    plans = dict(conn.execute(fresh.order_by(Event.id).with_for_update(key_share=True)).all())
    now = clock.now()
    for ids in batches(plans):
        # A scheduled event is fanned out at once, so that its messages are those counted here.
        conn.execute(update(Event).where(Event.id.in_(ids)).values(cancelled_at=now, due_at=now))
    return plans


def _skip_waiting(service: Service, event_ids: list[str]) -> None:
    """Skips the events' waiting messages. They are listed in one pass and changed in short transactions."""
    waiting = select(Message.id).where(Message.event_id.in_(event_ids), Message.status == "waiting")
    with service.db.read() as reading:
        for ids in reading.scalars(waiting.execution_options(yield_per=AT_ONCE)).partitions():
            with service.db.write() as conn:
                still = (each for each in lock_messages(conn, ids).values() if each.status == "waiting")
                apply_changes(
                    conn, [MessageChange(each, becomes("skipped", "cancelled")) for each in still], clock.now()
                )


def _by_channels(plans: dict[str, Json]) -> Iterator[tuple[list[str], tuple[str, ...]]]:
    alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for event_id, plan in plans.items():
        alike[tuple(rule.channel for rule in DeliveryPlan.model_validate(plan).channels)].append(event_id)
    for channels, event_ids in alike.items():
        for ids in batches(event_ids):
            yield ids, channels


def _count_stopped(conn: Connection, event_ids: list[str], channels: Collection[str]) -> int:
    """The rows and the fan-outs' cursors are read in one statement, so no chunk is counted twice."""
    pending = select(func.coalesce(Event.parent_id, Event.id)).where(Event.fanned_out_at.is_(None))
    sources = Counter(conn.scalars(pending.where(Event.id.in_(event_ids))))
    unfinished = select(Event).where(Event.id.in_(sources), Event.fanned_out_at.is_(None), IS_NARROWED)
    while True:
        narrowed = rows(conn, unfinished)
        known = messages_to_come(event_ids, channels, [each.id for each in narrowed])
        at = (select(Event.cursor).where(Event.id == each.id).scalar_subquery() for each in narrowed)
        count, *cursors = conn.execute(select(_stored(event_ids, Message.reason == "cancelled") + known, *at)).one()
        for event, cursor in zip(narrowed, cursors, strict=True):
            count += sources[event.id] * _messages_after(conn, event, cursor, channels)
        # A fan-out that has finished meanwhile has dropped its cursor and its addressees, but has all its rows.
        if not narrowed or len(rows(conn, unfinished)) == len(narrowed):
            return int(count)


def _messages_after(conn: Connection, event: Event, cursor: str, channels: Collection[str]) -> int:
    count, is_done = 0, False
    while not is_done:
        chunk = next_chunk(conn, event, cursor)
        people = select(Recipient.id.label("recipient_id")).where(Recipient.id.in_(chunk.pinned)).subquery()
        count += conn.scalar(select(_messages_for(people, channels))) or 0
        cursor, is_done = chunk.cursor, chunk.last
    return count


def _stored(event_ids: list[str], condition: ColumnElement[bool]) -> ColumnElement[int]:
    return select(func.count()).where(Message.event_id.in_(event_ids), condition).scalar_subquery()
