"""Measures the queues: how much is due, and for how long."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, literal, select, union_all

from pipeline.messages.changes import Condition
from pipeline.models.events import Event
from pipeline.models.messages import HELD, QUEUED, Message
from pipeline.models.status import PRIORITIES
from templates_store.documents.channels import CHANNELS

EVENTS = "events"
MOST_COUNTED = 100_000


class Head(NamedTuple):
    id: str
    due_at: datetime


@dataclass(frozen=True)
class Queue:
    name: str
    """A channel, or `events` for those not yet fanned out."""
    model: type[Event] | type[Message]
    conditions: Sequence[Condition]

    def heads(self, conn: Connection) -> dict[str, Head]:
        """The item that has been due longest at each priority."""
        oldest = select(self.model.id, self.model.due_at).where(*self.conditions).order_by(self.model.due_at).limit(1)
        each = (
            select(literal(name), oldest.where(self.model.priority == number).subquery())
            for name, number in PRIORITIES.items()
        )
        return {priority: Head(*head) for priority, *head in conn.execute(union_all(*each))}

    def size(self, conn: Connection) -> int:
        any_priority = self.model.priority.in_(PRIORITIES.values())
        return count_some(conn, select(self.model.priority).where(*self.conditions, any_priority))


def due_queues(now: datetime, scopes: Sequence[str]) -> list[Queue]:
    """The queues of due work, less what these pauses cover, which stays queued until a worker holds it."""
    queues = [Queue(EVENTS, Event, [Event.fanned_out_at.is_(None), Event.due_at <= now])]
    for channel in CHANNELS:
        if not {"all", f"channel:{channel}"} & set(scopes):
            due: list[Condition] = [QUEUED, Message.channel == channel, Message.due_at <= now]
            queues.append(Queue(channel, Message, [*due, *_not_paused(scopes)]))
    return queues


def _not_paused(scopes: Sequence[str]) -> list[Condition]:
    conditions: list[Condition] = []
    for kind, _, name in (scope.partition(":") for scope in scopes):
        if kind == "template":
            conditions.append(Message.template_key != name)
        elif kind == "event":
            conditions.append(Message.event_id.is_distinct_from(name))
        elif kind == "storm":
            conditions.append((Message.template_key != name) | (Message.priority == PRIORITIES["critical"]))
    return conditions


def count_some(conn: Connection, query: Select[Any]) -> int:
    """Counts up to `MOST_COUNTED` rows, so that a huge backlog does not slow down the page that shows it."""
    return conn.scalar(select(func.count()).select_from(query.limit(MOST_COUNTED).subquery())) or 0


def count_retrying(conn: Connection, *conditions: Condition) -> int:
    return count_some(conn, select(Message.id).where(QUEUED, Message.reason == "retry", *conditions))


def count_held(conn: Connection, reason: str, *conditions: Condition) -> int:
    return count_some(conn, select(Message.reason).where(HELD, Message.reason == reason, *conditions))
