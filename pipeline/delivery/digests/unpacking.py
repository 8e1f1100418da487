"""Takes a closed digest apart if, before it is tried again, the person has refused only some of what it carries.

Its members passed the rules when it was closed, and a retry or a replay may come hours later. Such a digest is skipped,
and its members are queued again. So the refused ones are skipped by the usual rules, and the others are not lost.
"""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, or_, select

from pipeline.delivery.outcomes import not_sent, times_from
from pipeline.messages.changes import apply_changes
from pipeline.messages.consequences import members_of
from pipeline.messages.timelines import has_goal
from pipeline.messages.weight import parts_within_budget
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.recipients.goals import Reached, find_reached
from pipeline.rules import rules
from pipeline.rules.context import RuleContext
from pipeline.rules.facts import load_contexts
from pipeline.rules.rules import Verdict, decide
from pipeline.runtime.service import Service

UNPACKED = "This applies to some of its messages. The others were queued again."


def unpack_refused(
    conn: Connection, service: Service, contexts: Sequence[RuleContext], now: datetime
) -> list[RuleContext]:
    """Returns the contexts that it has left alone. It runs no query unless a closed digest is among them."""
    closed = [each for each in contexts if each.recipient and _has_members(each.message)]
    reached = find_reached(conn, {each.message.recipient_id or "" for each in closed})
    unpacked = set()
    for digest in closed:
        if verdict := _refusal_of_a_part(conn, service, digest, reached, now):
            for members in _members(conn, service, digest, Message.status == "digested"):
                queued = becomes("waiting", "queued", digest_id=None)
                times = [times_from(each, max(digest.message.ready_at, each.message.ready_at)) for each in members]
                apply_changes(conn, [(each.message, queued | at) for each, at in zip(members, times, strict=True)], now)
            apply_changes(conn, [(digest.message, not_sent(digest, verdict._replace(detail=UNPACKED)))], now)
            unpacked.add(digest.message.id)
    return [each for each in contexts if each.message.id not in unpacked]


def _has_members(message: Message) -> bool:
    """They point at the digest that was closed, and not at a copy of it."""
    return message.digest is not None and "count" in message.digest and "original" not in message.digest


def _refusal_of_a_part(
    conn: Connection, service: Service, digest: RuleContext, reached: Reached, now: datetime
) -> Verdict | None:
    if (verdict := decide(digest, now, rules.FOR_MEMBERS)).action == "skip":
        is_by_category = verdict.reason in ("opted_out", "not_opted_in") and len(digest.categories) > 1
        return verdict if is_by_category else None
    for members in _members(conn, service, digest, _may_be_refused(digest, reached)):
        for member in members:
            if (verdict := decide(member, now, (rules.goal_reached, rules.muted, rules.duplicate))).action == "skip":
                return verdict
    return None


def _may_be_refused(digest: RuleContext, reached: Reached) -> ColumnElement[bool]:
    """Spares a large digest from having every member judged at every retry."""
    events = [
        and_(has_goal(goal), Event.created_at <= at)
        for (person, goal), at in reached.items()
        if person == digest.message.recipient_id
    ]
    if muted := list(digest.preferences.get("muted", ())):
        events += [Event.topic_key.in_(muted), Event.follow_up["topic"].as_string().in_(muted)]
    by_event = [select(Event.id).where(Event.id == Message.event_id, or_(*events)).exists()] if events else []
    return or_(Message.copy < 0, *by_event)


def _members(
    conn: Connection, service: Service, digest: RuleContext, wanted: ColumnElement[bool]
) -> Iterator[list[RuleContext]]:
    for members in members_of(conn, digest.message.id, wanted, lock=True):
        for part in parts_within_budget(members):
            yield load_contexts(conn, service, part, digest.pauses)
