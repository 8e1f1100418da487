"""The unit of a fan-out's work."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from pipeline.models.events import Event
from pipeline.models.messages import Message
from templates_store.base.orm import Json, among

# `|| ''` keeps the planner off the event's index. It takes a new event to have no messages, and would read them all.
_REACHED = select(Message.recipient_id).where(
    among(Message.recipient_id, "ids"), Message.event_id.concat("") == bindparam("event_id")
)


@dataclass(frozen=True)
class Chunk:
    """The next part of an event's audience."""

    event: Event
    pinned: dict[str, Json]
    """For each recipient id, the addresses that the call gave."""
    cursor: str
    last: bool
    judged: int = 0
    """How many recipients were read to find those who fit a segment."""


def already_reached(conn: Connection, event_id: str, ids: Collection[str]) -> set[str]:
    """Those of the recipients who have a message of this event. It reads each one's history, so ask about few."""
    return {each for each in conn.scalars(_REACHED, {"event_id": event_id, "ids": ids}) if each} if ids else set()
