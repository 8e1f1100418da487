"""What staff may read about a person."""

from sqlalchemy import Connection, select

from pipeline.delivery.content import masked_content
from pipeline.inbox.reading import list_items
from pipeline.models.messages import Message
from pipeline.models.recipients import TopicMember
from pipeline.service import Service
from templates_store.errors import BrokenTemplate
from templates_store.orm import rows
from templates_store.rendering import Rendered

INBOX_SHOWN = 5
TOPICS_SHOWN = 12


def readable_content(conn: Connection, service: Service, message: Message) -> Rendered | None:
    """Masked, and None if the message was never written out or did not render."""
    try:
        return masked_content(conn, service, message)
    except BrokenTemplate:
        return None


def latest_in_inbox(conn: Connection, service: Service, recipient_id: str) -> list[tuple[Message, Rendered | None]]:
    """Rendered again, because an item's stored text is not masked."""
    ids = [item.message_id for item in list_items(conn, recipient_id, None, INBOX_SHOWN).items]
    messages = sorted(rows(conn, select(Message).where(Message.id.in_(ids))), key=lambda each: ids.index(each.id))
    return [(message, readable_content(conn, service, message)) for message in messages]


def topics_of(conn: Connection, recipient_id: str) -> list[str]:
    """The first few, with an ellipsis last if there are more."""
    keys = conn.scalars(
        select(TopicMember.topic_key).filter_by(recipient_id=recipient_id).limit(TOPICS_SHOWN + 1)
    ).all()
    return sorted(keys[:TOPICS_SHOWN]) + ["…"] * (len(keys) > TOPICS_SHOWN)
