"""Sends a message again at the request of staff. It passes all the rules again."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, func, select

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.messages.changes import Condition, add_messages, apply_changes
from pipeline.messages.history import read_history
from pipeline.models.messages import QUEUED, Message
from pipeline.models.status import becomes
from templates_store.base.orm import Json

_COPIED = ("event_id", "template_key", "recipient_id", "channel", "device_id", "priority", "address", "address_key")
REPLAYED = "Replayed"


def requeue(
    conn: Connection,
    locked_messages: Sequence[Message],
    due_at_of: Callable[[int], datetime],
    replayed_at: datetime | None = None,
) -> None:
    """Puts finished messages back into the queue with all their retries. Their expiry stays as it was.

    Those with the same `replayed_at` keep their distances from each other through a pause.
    """
    now = clock.now()
    fresh = becomes(
        "waiting",
        "queued",
        REPLAYED,
        retries=0,
        resends_left=0,
        replayed_at=replayed_at or now,
        sent_at=None,
        alone=True,
    ) | {"refused_at": None}
    changes = (
        (message, fresh | {"dated_at": now, "ready_at": due_at, "due_at": min(due_at, message.expires_at)})
        for index, message in enumerate(locked_messages)
        for due_at in [due_at_of(index)]
    )
    apply_changes(conn, changes, now)


def back_in_line(conn: Connection, held: Sequence[Condition]) -> Callable[[Message], Json]:
    """The values that release each of these held, replayed messages at its replay's rate.

    Those that missed their turn go behind the ones that are still queued.
    """
    now, delays = clock.now(), dict[datetime | None, timedelta]()
    spans = select(Message.replayed_at, func.count(), func.min(Message.ready_at), func.max(Message.ready_at))
    spans = spans.group_by(Message.replayed_at)
    queued = {at: (count, last) for at, count, _, last in conn.execute(spans.where(QUEUED, Message.detail == REPLAYED))}
    for at, count, first, last in conn.execute(spans.where(*held)):
        more, end = queued.get(at, (0, last))
        interval = (max(end, last) - first) / max(count + more - 1, 1)
        delays[at] = (max(now, end + interval) if more else now) - first

    def values(message: Message) -> Json:
        # One that has since waited for something else, such as quiet hours, has no turn to keep.
        before_hold = read_history(message.created_at, message.history)[-2]
        if before_hold.get("detail") != REPLAYED or message.replayed_at not in delays:
            return becomes("waiting", "queued")
        turn = message.ready_at + delays[message.replayed_at]
        return becomes("waiting", "queued", REPLAYED, ready_at=turn, due_at=min(turn, message.expires_at))

    return values


def queue_copy(conn: Connection, message: Message) -> str:
    """Queues a copy for the person's present address and returns its id. The original's record is unchanged."""
    now = clock.now()
    same = [getattr(Message, name) == getattr(message, name) for name in ("event_id", "recipient_id", "channel")]
    copy = Message(
        **{name: getattr(message, name) for name in (*_COPIED, "brand", "expires_at", "weight")},
        **becomes("waiting", "queued", "Sent again by staff"),
        **dict.fromkeys(("created_at", "ready_at", "due_at"), now),
        id=new_id("msg"),
        digest={"original": message.id} | message.digest if message.digest else None,
        copy=(conn.scalar(select(func.max(Message.copy)).where(*same)) or 0) + 1,
        alone=True,
    )
    add_messages(conn, [copy])
    return copy.id
