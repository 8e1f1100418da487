"""Loads what stops a step of a timeline: a goal, and what the person did with the first event's messages."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import aliased

from pipeline.messages.timelines import goal_that_stops, goals_of
from pipeline.models.messages import Message
from pipeline.models.status import ON_ITS_WAY
from pipeline.recipients.goals import find_reached
from pipeline.rules.context import RuleContext
from templates_store.base.orm import among

_Digest = aliased(Message)
_FIRST_MESSAGES = (
    select(
        Message.event_id,
        Message.recipient_id,
        Message.status,
        Message.reason,
        _Digest.reason.label("digest_reason"),
        *(
            func.coalesce(getattr(Message, name), getattr(_Digest, name)).label(name)
            for name in ("opened_at", "clicked_at", "read_at")
        ),
    )
    .outerjoin(_Digest, _Digest.id == Message.digest_id)
    .where(among(Message.event_id, "events"), among(Message.recipient_id, "recipients"))
)


def add_timeline_facts(conn: Connection, contexts: Sequence[RuleContext]) -> None:
    """It runs no query for messages that have neither a goal nor a parent. A copy that staff asked for is spared."""
    judged = [(each, each.event) for each in contexts if each.event and each.recipient and each.message.copy <= 0]
    reached = find_reached(conn, {each.message.recipient_id or "" for each, event in judged if goals_of(event)})
    for context, event in judged if reached else ():
        context.reached_goal = goal_that_stops(event, context.message.recipient_id, reached)
    following = defaultdict[tuple[str | None, str | None], list[RuleContext]](list)
    for context, event in judged:
        if event.parent_id:
            following[event.parent_id, context.message.recipient_id].append(context)
    if following:
        _add_first_messages(conn, following)


def _add_first_messages(conn: Connection, following: dict[tuple[str | None, str | None], list[RuleContext]]) -> None:
    wanted = {"events": {event for event, _ in following}, "recipients": {recipient for _, recipient in following}}
    done, statuses, reasons = (defaultdict[tuple[str, str], set[str]](set) for _ in range(3))
    for first in conn.execute(_FIRST_MESSAGES, wanted):
        # Whoever clicked has opened it, although their mail program may have loaded no images.
        marks = {"opened": first.opened_at or first.clicked_at, "clicked": first.clicked_at, "read": first.read_at}
        pair = first.event_id, first.recipient_id
        done[pair].update(name for name, at in marks.items() if at)
        statuses[pair].add(first.status)
        reasons[pair].update(filter(None, (first.reason, first.digest_reason)))
    for pair in done:
        # A channel on which they could not be reached anyway says nothing about the others.
        none_went = statuses[pair].isdisjoint(ON_ITS_WAY)
        for context in following.get(pair, ()):
            context.engagement = frozenset(done[pair])
            context.follows_cancelled = none_went and "waiting" not in statuses[pair] and "cancelled" in reasons[pair]
            context.follows_held = none_went and not reasons[pair].isdisjoint(("paused", "storm"))
