"""Resends one message or digest, or sends a digest early, when a person asks support for it."""

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.delivery.digests import opening
from pipeline.delivery.resend import queue_copy
from pipeline.messages.changes import lock_messages
from pipeline.messages.lookup import get_message
from pipeline.models.events import Event
from pipeline.models.messages import Message, original_digest
from pipeline.models.status import UNFINISHED
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict
from templates_store.base.orm import rows
from templates_store.store.drafts import get_template

OBSTACLES = {
    "erased": "The person has been erased.",
    "unfinished": "It has not gone yet.",
    "never_closed": "This digest ended before it was put together. Each message that waited for it can be sent again.",
    "purged": "Some of what this digest said is no longer kept.",
    "secret": "It holds a secret, such as a log-in link, which must be made anew.",
    "expired": "It has expired, and would be out of date.",
    "cancelled": "Its event, or one that it holds, was cancelled.",
    "not_needed": "They had already done what it asks for, so it was left out on purpose.",
    "under_way": "It is already being sent again.",
}


def copies_of(conn: Connection, message: Message) -> list[Message]:
    """The original and each resend of it, oldest first."""
    if not message.recipient_id:
        return [message]
    same = select(Message).filter_by(recipient_id=message.recipient_id).order_by(Message.copy)
    if not message.event_id:
        return rows(conn, same.where(original_digest(Message) == (message.digest or {}).get("original", message.id)))
    return rows(conn, same.filter_by(event_id=message.event_id, channel=message.channel, device_id=message.device_id))


def obstacle_to_resending(conn: Connection, message: Message) -> str | None:
    """The first of `OBSTACLES` that applies."""
    facts = message.digest or {}
    carried = [*facts["listed"], facts["newest"]] if "count" in facts else []
    ids = {message.event_id} if message.event_id else {each["event"] for each in carried}
    events = conn.execute(select(Event.template_key, Event.cancelled_at).where(Event.id.in_(ids))).all()
    applies = {
        "erased": not message.recipient_id,
        "unfinished": message.status in UNFINISHED,
        "never_closed": not ids,
        "purged": len(events) < len(ids),
        "secret": any(get_template(conn, key).secret_fields for key in {key for key, _ in events}),
        "expired": message.reason == "expired" or message.expires_at <= clock.now(),
        "cancelled": any(cancelled_at for _, cancelled_at in events),
        "not_needed": message.reason in ("engaged", "goal_reached"),
        "under_way": any(each.status in UNFINISHED for each in copies_of(conn, message)),
    }
    return next((name for name in OBSTACLES if applies[name]), None)


def resend(service: Service, message_id: str, copies_seen: int, note: str, actor: str) -> str:
    """Queues a copy and returns its id. `copies_seen` is how many the page listed, so a second click sends nothing."""
    with service.db.write() as conn:
        ids = {message_id, *(each.id for each in copies_of(conn, get_message(conn, message_id)))}
        message = lock_messages(conn, ids)[message_id]
        if obstacle := obstacle_to_resending(conn, message):
            raise Conflict(f"This message cannot be sent again. {OBSTACLES[obstacle]}")
        if len(copies_of(conn, message)) != copies_seen:
            raise Conflict("It has just been sent again, so no further copy was made.")
        copy_id = queue_copy(conn, message)
        audit.record(conn, actor, Action.MESSAGE_RESENT, message.recipient_id or "", note)
    service.wake(message.channel)
    return copy_id


def is_collecting(message: Message) -> bool:
    return message.digest_key is not None and message.reason == "digest"


def send_digest_now(service: Service, digest_id: str, note: str, actor: str) -> Message:
    with service.db.write() as conn:
        digest = lock_messages(conn, [digest_id]).get(digest_id)
        if not (digest and is_collecting(digest)):
            raise Conflict("This digest is no longer waiting.")
        opening.send_now(conn, digest_id)
        audit.record(conn, actor, Action.DIGEST_SENT_EARLY, digest.recipient_id or "", note, message_id=digest.id)
    service.wake(digest.channel)
    return digest
