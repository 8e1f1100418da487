"""Works out how a message's new status changes other messages: a digest's members, and the next channel in a route."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, select

from pipeline.messages import routing
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from templates_store.base.orm import Json, rows

CHUNK = 500
Changes = list[tuple[Message, Json]]


def consequences(conn: Connection, moved: Sequence[Message], now: datetime) -> Iterator[Changes]:
    """Yields batches of changes. Apply each, in the same transaction, before asking for the next."""
    for digest in (message for message in moved if message.digest):
        facts = digest.digest or {}
        if "count" not in facts and digest.status in ("skipped", "failed"):
            # It ended before it was closed, and nothing else would ever let its members go.
            fate = becomes(digest.status, digest.reason, digest.detail, digest_id=None)
            for members in members_of(conn, digest.id, Message.status.in_(("waiting", "digested")), lock=True):
                yield [(member, fate) for member in members]
        elif facts.get("routed") and digest.status != "sending":
            for members in members_of(conn, digest.id, Message.step.is_not(None), lock=False):
                yield routing.next_steps(conn, members, now)
    if routed := [message for message in moved if message.step is not None and message.status != "sending"]:
        yield routing.next_steps(conn, routed, now)


def members_of(conn: Connection, digest_id: str, wanted: ColumnElement[bool], *, lock: bool) -> Iterator[list[Message]]:
    after = ""
    while True:
        query = select(Message).where(Message.digest_id == digest_id, Message.id > after, wanted)
        query = query.order_by(Message.id).limit(CHUNK)
        if not (members := rows(conn, query.with_for_update() if lock else query)):
            return
        yield members
        after = members[-1].id
