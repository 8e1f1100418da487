"""Stops follow-ups for one person, at their request."""

from sqlalchemy import Connection, select, update

from pipeline.base import clock
from pipeline.intake.chunks import Chunk, already_reached
from pipeline.intake.fan_out import messages_of
from pipeline.intake.planned import events_to_come, waiting_follow_ups_of
from pipeline.messages.changes import add_messages, change_some
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.recipients.profiles import get_recipient
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.orm import rows, upsert

STOPPED = becomes("skipped", "cancelled", "Stopped by staff for this person")


def stop_follow_ups(conn: Connection, recipient_id: str, event_id: str | None, actor: str, note: str = "") -> int:
    """Stops one follow-up for the person, or all of theirs. Returns how many it stopped.

    Their messages are made at once, as skipped, and the fan-out then passes over them.
    """
    get_recipient(conn, recipient_id)
    wanted = [each.id for each in events_to_come(conn, recipient_id) if each.parent_id and event_id in (None, each.id)]
    locking = select(Event).where(Event.id.in_(wanted)).order_by(Event.id).with_for_update(key_share=True)
    stopped = {event.id for event in rows(conn, locking) if _pass_over(conn, event, recipient_id)}
    waiting = [*waiting_follow_ups_of(recipient_id), *([Message.event_id == event_id] if event_id else [])]
    while changed := change_some(conn, waiting, STOPPED, clock.now()):
        stopped.update(each.event_id or "" for each in changed)
    if stopped:
        audit.record(conn, actor, Action.FOLLOW_UPS_STOPPED, recipient_id, note, follow_ups=len(stopped))
    return len(stopped)


def _pass_over(conn: Connection, event: Event, recipient_id: str) -> bool:
    if event.fanned_out_at or already_reached(conn, event.id, [recipient_id]):
        return False
    (messages,) = messages_of(conn, [Chunk(event, {recipient_id: {}}, "", True)], clock.now(), to_store=True)
    add_messages(conn, [message.with_values(STOPPED) for message in messages])
    left_out = upsert(conn, Addressee).values(event_id=event.id, recipient_id=recipient_id, excluded=True, pinned={})
    conn.execute(left_out.on_conflict_do_update(index_elements=["event_id", "recipient_id"], set_={"excluded": True}))
    counts = {"audience": Event.audience + min(len(messages), 1), "message_count": Event.message_count + len(messages)}
    conn.execute(update(Event).where(Event.id == event.id).values(counts))
    return bool(messages)
