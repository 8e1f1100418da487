"""Finds the events that have yet to make their messages for one person."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, Connection, func, select

from pipeline.base.db import batches
from pipeline.intake.narrowing import GOES_TO_SEGMENT, left_out
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import TopicMember
from pipeline.recipients.membership import members_among
from templates_store.base.orm import rows


def pending_follow_ups_of(recipient_ids: Collection[str]) -> ColumnElement[bool]:
    """Matches the unfinished follow-ups of events that have a message for one of these people."""
    theirs = select(Message.event_id).where(Message.recipient_id.in_(recipient_ids), Message.funnel.is_not(None))
    return Event.parent_id.in_(theirs) & _is_pending()


def waiting_follow_ups_of(recipient_id: str) -> list[ColumnElement[bool]]:
    """Matches the person's messages that a follow-up has made and that have not gone yet."""
    following = select(Event.id).where(Event.id == Message.event_id, Event.parent_id.is_not(None)).correlate(Message)
    # The empty suffix keeps the planner on the person's messages, and off everybody's that wait.
    return [Message.recipient_id == recipient_id, Message.status.concat("") == "waiting", following.exists()]


def events_to_come(conn: Connection, recipient_id: str) -> list[Event]:
    """The events and follow-ups whose fan-out will reach the person, earliest first. Cancelled ones are left out."""
    named = select(Addressee.event_id).where(Addressee.recipient_id == recipient_id)
    topics = select(TopicMember.topic_key).where(TopicMember.recipient_id == recipient_id)
    firsts = [
        *_ahead(conn, recipient_id, Event.id.in_(named) & _is_pending()),
        *_ahead(conn, recipient_id, Event.topic_key.in_(topics) & Event.fanned_out_at.is_(None)),
    ]
    to_segments = _ahead(conn, recipient_id, GOES_TO_SEGMENT & Event.fanned_out_at.is_(None))
    fitted = {key for key in {each.topic_key for each in to_segments} if members_among(conn, key or "", [recipient_id])}
    firsts += [each for each in to_segments if each.topic_key in fitted]
    firsts = [each for each in firsts if not left_out(conn, each, [recipient_id])]
    later = _ahead(conn, recipient_id, pending_follow_ups_of([recipient_id]))
    for ids in batches(each.id for each in firsts if each.has_follow_ups):
        later += _ahead(conn, recipient_id, Event.parent_id.in_(ids) & _is_pending())
    return sorted({each.id: each for each in (*firsts, *later)}.values(), key=lambda each: (each.send_at, each.id))


def _is_pending() -> ColumnElement[bool]:
    """Spelled so that the index of pending events, which holds everybody's follow-ups, cannot be chosen."""
    return func.coalesce(Event.fanned_out_at, None).is_(None)


def _ahead(conn: Connection, recipient_id: str, which: ColumnElement[bool]) -> list[Event]:
    excluding = select(Addressee.event_id).where(Addressee.recipient_id == recipient_id, Addressee.excluded)
    ahead = (Event.cursor < recipient_id, Event.cancelled_at.is_(None), Event.id.not_in(excluding))
    return rows(conn, select(Event).where(which, *ahead))
