"""Narrows an event's audience by its own `where`, and by the topic that a broadcast leaves out."""

from collections.abc import Collection

from sqlalchemy import Connection, delete, exists, func, or_, select, update

from pipeline.base import clock
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import RecipientAlias, Topic
from pipeline.recipients.aliases import resolve_aliases
from pipeline.recipients.membership import members_among
from pipeline.recipients.profiles import find_recipients
from pipeline.recipients.segments import IS_SEGMENT
from templates_store.conditions.matching import Matcher

GOES_TO_SEGMENT = Event.topic_key.in_(select(Topic.key).where(IS_SEGMENT))
IS_NARROWED = or_(Event.condition.is_not(None), Event.except_topic_key.is_not(None), GOES_TO_SEGMENT)
"""Matches the events whose audience SQL alone cannot tell."""


def left_out(conn: Connection, event: Event, recipient_ids: Collection[str]) -> set[str]:
    """Those of the ids that get no message of this event. A merged id is judged as the person it now names."""
    if not (event.condition or event.except_topic_key):
        return set()
    aliases = resolve_aliases(conn, recipient_ids)
    people = {aliases.get(each, each) for each in recipient_ids}
    if event.except_topic_key:
        people -= members_among(conn, event.except_topic_key, people)
    if event.condition:
        matcher, found = Matcher(event.condition, clock.now()), find_recipients(conn, people).values()
        people = {each.id for each in found if matcher.holds({"recipient": vars(each), "data": event.data})}
    return {each for each in recipient_ids if aliases.get(each, each) not in people}


def keep_only_unfitting(conn: Connection, event_ids: Collection[str]) -> None:
    """Of the addressees of these finished events, keeps those whom `where` left without a message.

    Nothing else ties the event to them, for support to explain and for an erasure to empty.
    """
    if not event_ids:
        return
    theirs = Addressee.event_id.in_(event_ids)
    merged_into = select(RecipientAlias.recipient_id).where(RecipientAlias.id == Addressee.recipient_id)
    person = func.coalesce(merged_into.correlate(Addressee).scalar_subquery(), Addressee.recipient_id)
    is_reached = exists().where(Message.event_id == Addressee.event_id, Message.recipient_id == person)
    conn.execute(delete(Addressee).where(theirs, Addressee.excluded | is_reached))
    conn.execute(update(Addressee).where(theirs).values(pinned={}))
