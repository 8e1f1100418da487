"""Loads what stops a step of a timeline: a goal, and what the person did with the first event's messages."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import aliased

from pipeline.messages.timelines import goal_that_stops, goals_of
from pipeline.models.messages import Message
from pipeline.recipients.goals import find_reached
from pipeline.rules.context import RuleContext
from templates_store.base.orm import among

_Digest = aliased(Message)
_FIRST_MESSAGES = (
    select(
        Message.event_id,
        Message.recipient_id,
        Message.reason,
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
    done, reasons = defaultdict[tuple[str, str], set[str]](set), defaultdict[tuple[str, str], set[str | None]](set)
    for first in conn.execute(_FIRST_MESSAGES, wanted):
        # Whoever clicked has opened it, although their mail program may have loaded no images.
        marks = {"opened": first.opened_at or first.clicked_at, "clicked": first.clicked_at, "read": first.read_at}
        done[first.event_id, first.recipient_id].update(name for name, at in marks.items() if at)
        reasons[first.event_id, first.recipient_id].add(first.reason)
    for pair in done:
        for context in following.get(pair, ()):
            context.engagement = frozenset(done[pair])
            context.follows_cancelled = reasons[pair] == {"cancelled"}
