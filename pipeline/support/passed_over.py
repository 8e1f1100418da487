"""Finds an event that might have gone to a person, but whose segment, `where` or left-out topic passed them over."""

from typing import Literal, NamedTuple

from sqlalchemy import Connection, exists, or_, select

from pipeline.base import clock
from pipeline.intake.narrowing import GOES_TO_SEGMENT, IS_NARROWED
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, Topic, TopicMember
from pipeline.recipients.aliases import aliases_of
from pipeline.recipients.membership import members_among
from pipeline.recipients.topics import find_topic
from pipeline.runtime.service import Service
from templates_store.base.orm import row
from templates_store.conditions.matching import holds

EVENTS_READ = 200

Cause = Literal["segment", "left_out", "where"]


class PassedOver(NamedTuple):
    event: Event
    cause: Cause | None
    """What would keep them out today, since nothing records it. None if nothing would."""
    topic: Topic | None = None
    """The segment that they do not fit, or the left-out topic that they are in."""


def last_passed_over(
    conn: Connection, service: Service, person: Recipient, template_key: str, after: str
) -> PassedOver | None:
    """The newest with an id above `after`. One to a topic is sought among the template's newest few events."""
    named = select(Addressee.event_id).where(Addressee.recipient_id.in_([person.id, *aliases_of(conn, person.id)]))
    newest = select(Event.id).filter_by(template_key=template_key).order_by(Event.id.desc()).limit(EVENTS_READ)
    is_member = exists().where(TopicMember.topic_key == Event.topic_key, TopicMember.recipient_id == person.id)
    ended = select(Event).where(
        Event.id > after,
        # The purge may have taken an older one's message.
        Event.created_at > clock.now() - service.settings.retention,
        Event.fanned_out_at >= person.created_at,
        ~exists().where(Message.event_id == Event.id, Message.recipient_id == person.id),
    )
    candidates = (
        # The empty suffix keeps the planner off the template's index, which holds everybody's events.
        ended.where(Event.id.in_(named), Event.template_key.concat("") == template_key),
        ended.where(Event.id.in_(newest), IS_NARROWED, or_(GOES_TO_SEGMENT, is_member)),
    )
    by_name, by_topic = (row(conn, each.order_by(Event.id.desc()).limit(1)) for each in candidates)
    if by_name and not (by_topic and by_topic.id > by_name.id):
        return PassedOver(by_name, None if _fits(person, by_name) else "where")
    return _as_things_stand(conn, person, by_topic) if by_topic else None


def _as_things_stand(conn: Connection, person: Recipient, event: Event) -> PassedOver:
    if event.topic_key and not members_among(conn, event.topic_key, [person.id]):
        return PassedOver(event, "segment", find_topic(conn, event.topic_key))
    if event.except_topic_key and members_among(conn, event.except_topic_key, [person.id]):
        return PassedOver(event, "left_out", find_topic(conn, event.except_topic_key))
    return PassedOver(event, None if _fits(person, event) else "where")


def _fits(person: Recipient, event: Event) -> bool:
    return holds(event.condition, vars(person), event.data, clock.now())
