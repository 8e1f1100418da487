"""Reads a person's message content, inbox and topics for staff, with secrets masked."""

from sqlalchemy import Connection, select

from pipeline.delivery.content import masked_content, revealed_content
from pipeline.inbox.reading import list_items
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import TopicMember
from pipeline.rules.context import topic_of
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate
from templates_store.base.orm import row, rows
from templates_store.rendering.renderer import Rendered

INBOX_SHOWN = 5
TOPICS_SHOWN = 12
SUBJECT_SHOWN = 120


def readable_content(conn: Connection, service: Service, message: Message, *, reveal: bool = False) -> Rendered | None:
    """A message's content with secrets masked, or None if it was never rendered or does not render."""
    try:
        return (revealed_content if reveal else masked_content)(conn, service, message)
    except BrokenTemplate:
        return None


def subject_of(conn: Connection, service: Service, message: Message) -> str | None:
    """A message's subject or title, or the text of an SMS, on one line and with secrets masked."""
    fields = content.fields if (content := readable_content(conn, service, message)) else {}
    subject = " ".join((fields.get("subject") or fields.get("title") or fields.get("body", "")).split())
    return (subject if len(subject) <= SUBJECT_SHOWN else f"{subject[: SUBJECT_SHOWN - 1]}…") or None


def topic_of_message(conn: Connection, message: Message) -> str | None:
    event = row(conn, select(Event).where(Event.id == message.event_id))
    return topic_of(event) if event else None


def latest_in_inbox(conn: Connection, service: Service, recipient_id: str) -> list[tuple[Message, Rendered | None]]:
    """The latest in-app messages. They are rendered again, because an item's stored text is not masked."""
    ids = [item.message_id for item in list_items(conn, recipient_id, None, INBOX_SHOWN).items]
    messages = sorted(rows(conn, select(Message).where(Message.id.in_(ids))), key=lambda each: ids.index(each.id))
    return [(message, readable_content(conn, service, message)) for message in messages]


def topics_of(conn: Connection, recipient_id: str) -> list[str]:
    """The keys of the person's first few topics, followed by an ellipsis if there are more."""
    keys = conn.scalars(
        select(TopicMember.topic_key).filter_by(recipient_id=recipient_id).limit(TOPICS_SHOWN + 1)
    ).all()
    return sorted(keys[:TOPICS_SHOWN]) + ["…"] * (len(keys) > TOPICS_SHOWN)
