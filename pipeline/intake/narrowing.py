"""Narrows an event's audience by its own `where`, and by the topic that a broadcast leaves out."""

from collections.abc import Collection

from sqlalchemy import Connection, or_, select

from pipeline.base import clock
from pipeline.models.events import Event
from pipeline.models.recipients import Topic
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
