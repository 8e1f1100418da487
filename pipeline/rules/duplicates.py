"""Finds the messages that somebody already gets under another id: in a broadcast, or after a merge."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.messages.changes import lock_free_messages
from pipeline.models.messages import Message
from pipeline.models.status import ON_ITS_WAY
from pipeline.rules.context import RuleContext
from pipeline.rules.rules import FOR_MEMBERS, decide
from templates_store.base.orm import among
from templates_store.base.prepared import Prepared


class _MessageToAddress(NamedTuple):
    id: str
    event_id: str | None
    address_key: str
    status: str


_TO_ADDRESSES = Prepared(
    _MessageToAddress,
    select(Message.id, Message.event_id, Message.address_key, Message.status).where(
        among(Message.address_key, "keys"),
        Message.dated_at >= bindparam("since"),
        # The empty suffix keeps the planner on the index of addresses, and off the whole broadcast's messages.
        among(Message.event_id.concat(""), "events"),
    ),
)


def add_duplicates(conn: Connection, contexts: Sequence[RuleContext]) -> None:
    """Takes the cases of broadcasts, and marks them so that only one goes to each address.

    It is decided at sending, so that a member who is skipped or who waits does not cost the others their message.
    """
    groups: dict[tuple[str | None, str | None], list[RuleContext]] = defaultdict(list)
    for context in contexts:
        groups[context.message.event_id, context.address_key].append(context)
    if not groups:
        return
    since, ours = (
        min(context.event.created_at for context in contexts if context.event),
        {context.message.id for context in contexts},
    )
    wanted = {"events": {event for event, _ in groups}, "keys": {key for _, key in groups}, "since": since}
    others = [each for each in _TO_ADDRESSES.run(conn, wanted) if each.id not in ours]
    # While we hold the waiting ones, no other worker can send them.
    locked = lock_free_messages(conn, [each.id for each in others if each.status == "waiting"])
    for other in others:
        for context in groups.get((other.event_id, other.address_key), ()):
            context.is_duplicate |= locked.get(other.id, other).status in ON_ITS_WAY
            # Another worker is deciding on it just now. The lower id goes first, so that one of the two always does.
            is_contested = other.status == "waiting" and other.id not in locked
            context.awaits_twin |= is_contested and other.id < context.message.id
    for group in (each for each in groups.values() if len(each) > 1):
        now = clock.now()
        passing = [context for context in group if decide(context, now, FOR_MEMBERS).action == "send"]
        for context in sorted(passing, key=lambda each: each.message.id)[1:]:
            context.awaits_twin = True


def add_merged_duplicates(conn: Connection, contexts: Sequence[RuleContext]) -> None:
    """Takes messages that a merge has moved beside a twin, and marks those whose twin goes or has gone.

    The merge skips what waits. One that was in flight or in a closed digest just then can come back for a retry.
    """
    if not contexts:
        return
    twin, place = aliased(Message), ("event_id", "recipient_id", "channel", "device_id")
    twins = select(twin.id).where(*(getattr(twin, name) == getattr(Message, name) for name in place))
    is_covered = twins.where(twin.copy > Message.copy, twin.status.concat("").in_(("waiting", *ON_ITS_WAY))).exists()
    ours = Message.id.in_([context.message.id for context in contexts])
    covered = set(conn.scalars(select(Message.id).where(ours, is_covered)))
    for context in contexts:
        context.is_duplicate |= context.message.id in covered
