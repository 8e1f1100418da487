"""The progress and results of broadcasts."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import Connection, case, func, select

from pipeline.base import clock
from pipeline.base.paging import Page, page
from pipeline.broadcasts.sending import BroadcastRequest, get_broadcast_event, has_begun, pause_scope
from pipeline.intake.cancelling import messages_to_come
from pipeline.intake.local_time import LocalTime
from pipeline.messages.lookup import MessageFilter, Outcomes, event_outcomes
from pipeline.messages.pauses import list_pauses
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.rollups import FLAGS
from pipeline.models.audience import Broadcast
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN, UNFINISHED
from pipeline.recipients.segments import estimate
from pipeline.recipients.topics import find_topic
from pipeline.tracking.link_clicks import LinkClicks, clicks_by_link
from pipeline.tracking.series import Tally, with_bases
from templates_store.base.orm import rows

Stage = Literal["scheduled", "sending", "paused", "cancelled", "finished"]


@dataclass(frozen=True)
class BroadcastProgress:
    broadcast: Broadcast
    event: Event
    stage: Stage

    @property
    def local_time(self) -> LocalTime | None:
        return LocalTime.of(self.event)


@dataclass(frozen=True)
class BroadcastReport:
    """A broadcast's results, counted in messages."""

    outcomes: Outcomes
    to_come: int
    marks: Tally
    """Of the messages that a provider took."""
    links: list[LinkClicks]
    is_exact: bool = True
    """False while `to_come` is an estimate, or includes people whom the fan-out will leave out."""

    @property
    def total(self) -> int:
        return sum(self.outcomes.by_state.values()) + self.to_come

    @property
    def remaining(self) -> int:
        return self.count(*UNFINISHED) + self.to_come

    @property
    def taken(self) -> int:
        return self.count(*TAKEN)

    def count(self, *statuses: str) -> int:
        return sum(self.outcomes.counts[status] for status in statuses)


@dataclass(frozen=True)
class BroadcastPage:
    items: list[BroadcastProgress]
    next: str | None


def list_broadcasts(conn: Connection, cursor: str | None) -> BroadcastPage:
    found: Page[Broadcast] = page(conn, select(Broadcast), [Broadcast.event_id], cursor, 25)
    return BroadcastPage(_entries(conn, found.items), found.next)


def get_entry(conn: Connection, event_id: str) -> BroadcastProgress:
    this = select(Broadcast).where(Broadcast.event_id == get_broadcast_event(conn, event_id).id)
    return _entries(conn, rows(conn, this))[0]


def unfinished_broadcasts(conn: Connection, template_key: str) -> list[BroadcastProgress]:
    """Those that would take up a version published now, among the template's newest 100."""
    ours = select(Broadcast).join(Event).where(Event.template_key == template_key)
    newest = _entries(conn, rows(conn, ours.order_by(Broadcast.event_id.desc()).limit(100)))
    return [each for each in newest if each.stage not in ("finished", "cancelled")]


def same_lately(conn: Connection, order: BroadcastRequest) -> Event | None:
    """A broadcast of the same template and data, for the same topic, that is yet to go, or went within a day."""
    same = select(Event).join(Broadcast).where(Event.template_key == order.template, Event.topic_key == order.topic)
    lately = same.where(Event.cancelled_at.is_(None), Event.send_at > clock.now() - timedelta(days=1))
    return next((event for event in rows(conn, lately.limit(100)) if event.data == order.data), None)


def report_of(conn: Connection, event: Event, confirming: Collection[str]) -> BroadcastReport:
    channels = [rule.channel for rule in DeliveryPlan.fixed_for(event).channels]
    outcomes = event_outcomes(conn, event)
    to_come = conn.scalar(select(messages_to_come([event.id], channels))) or 0
    is_exact = bool(event.fanned_out_at or not event.except_topic_key)
    topic = None if event.fanned_out_at else find_topic(conn, event.topic_key or "")
    if topic and topic.condition is not None:
        to_come, is_exact = estimate(conn, [topic.condition], event.cursor)[0].fitting * len(channels), False
    counts = {name: func.count(getattr(Message, column)) for name, column in FLAGS.items()} | {
        "taken": func.count(),
        "delivered": func.count(case((Message.status == "delivered", 1))),
        "bounced": func.count(case((Message.status == "bounced", 1))),
    }
    route = Message.channel, Message.provider
    taken = select(*route, *counts.values()).where(Message.event_id == event.id, Message.status.in_(TAKEN))
    parts = {
        (event.id, channel, provider or ""): Counter(dict(zip(counts, values, strict=True)))
        for channel, provider, *values in conn.execute(taken.group_by(*route))
    }
    marks = with_bases(parts, confirming).get(event.id, Counter())
    links = clicks_by_link(conn, event.template_key, event.created_at, MessageFilter(event=event.id))
    return BroadcastReport(outcomes, to_come, marks, links, is_exact)


def _entries(conn: Connection, broadcasts: list[Broadcast]) -> list[BroadcastProgress]:
    ids = [each.event_id for each in broadcasts]
    events = {event.id: event for event in rows(conn, select(Event).where(Event.id.in_(ids)))}
    # The empty suffix keeps the planner on the index of statuses: it reads the backlog, not every finished message.
    unfinished = select(Message.event_id).where(Message.status.in_(UNFINISHED), Message.event_id.concat("").in_(ids))
    busy, paused = set(conn.scalars(unfinished.distinct())), {pause.scope for pause in list_pauses(conn)}
    return [
        BroadcastProgress(each, event, _stage(event, event.id in busy, pause_scope(event.id) in paused))
        for each in broadcasts
        if (event := events.get(each.event_id))
    ]


def _stage(event: Event, busy: bool, paused: bool) -> Stage:
    if event.cancelled_at:
        return "cancelled"
    if event.fanned_out_at and not busy:
        return "finished"
    if paused:
        return "paused"
    return "scheduled" if not has_begun(event) and event.send_at > clock.now() else "sending"
