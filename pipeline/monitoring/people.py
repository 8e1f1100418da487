"""Counts the people behind messages and events, each of them once."""

from sqlalchemy import Connection, Select, func, select, union_all

from pipeline.messages.changes import Condition
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import TopicMember
from pipeline.models.status import PRIORITIES
from pipeline.monitoring.queues import EVENTS, MOST_COUNTED, Queue


def count_people(conn: Connection, *conditions: Condition) -> int:
    """Counts the recipients of the matching messages. It reads at most `MOST_COUNTED` messages."""
    return _count_distinct(conn, [_recipients(*conditions)])


def count_people_in(conn: Connection, queues: list[Queue]) -> int:
    """Counts the people who wait in these queues. An event that is not fanned out yet counts by its audience.

    Finding a segment's members takes too long for a check, so they count once their messages are made.
    """
    queries: list[Select[str]] = []
    for queue in queues:
        if queue.name == EVENTS:
            named = select(Addressee.recipient_id).join(Event, Event.id == Addressee.event_id)
            members = select(TopicMember.recipient_id).join(Event, Event.topic_key == TopicMember.topic_key)
            is_excluded = Addressee.event_id == Event.id, Addressee.recipient_id == TopicMember.recipient_id
            members = members.where(~select(Addressee).where(*is_excluded, Addressee.excluded).exists())
            queries += [named.where(~Addressee.excluded, *queue.conditions), members.where(*queue.conditions)]
        else:
            queries.append(_recipients(*queue.conditions, Message.priority.in_(PRIORITIES.values())))
    return _count_distinct(conn, queries)


def _recipients(*conditions: Condition) -> Select[str]:
    # An erased person's message no longer says whose it was, so it counts as one person.
    return select(func.coalesce(Message.recipient_id, Message.id).label("recipient_id")).where(*conditions)


def _count_distinct(conn: Connection, queries: list[Select[str]]) -> int:
    people = union_all(*(select(query.limit(MOST_COUNTED).subquery()) for query in queries)).subquery()
    return conn.scalar(select(func.count(people.c.recipient_id.distinct()))) or 0
