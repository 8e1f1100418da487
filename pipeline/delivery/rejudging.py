"""Brings waiting messages forward when the cap, quiet hours, digest or time zone that they wait for has changed.

A change leaves a mark in its own transaction: `Recipient.rejudge_since`, which every update of the row sets, or the
policy `caps_changed`. These sweeps follow the marks, and clear one only if no newer change has replaced it.
A message that is skipped out of a person's line under a cap marks them too, so that those behind it move up.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, delete, func, select, update

from pipeline.base import clock
from pipeline.base.claim_barrier import await_open_claims
from pipeline.delivery.outcomes import times_from
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.messages.faults import isolate
from pipeline.models.events import Event
from pipeline.models.messages import QUEUED, Message
from pipeline.models.operations import Policy
from pipeline.models.recipients import Recipient
from pipeline.rules.caps import CAPS_CHANGED, get_caps
from pipeline.rules.context import Place, RuleContext
from pipeline.rules.facts import add_usage, contexts_in_parts, load_contexts
from pipeline.rules.rules import FOR_MEMBERS, decide, earliest_turns, quiet_hours
from pipeline.rules.schedule import digest_closes
from pipeline.runtime.due_work import DueWork
from pipeline.runtime.policies import get_policy
from pipeline.runtime.service import Service
from templates_store.base.orm import among, row
from templates_store.documents.channels import CHANNELS

AT_ONCE = 500
_MARKED = select(Recipient.id, Recipient.rejudge_since).where(Recipient.rejudge_since.is_not(None))
ANY_MARKED = DueWork(_MARKED.order_by(Recipient.rejudge_since))
HAVE_CAPS_CHANGED = DueWork(select(Policy.name).where(Policy.name == CAPS_CHANGED))
_BY_THEIR_CLOCK = ("quiet_hours", "digest")
_WAITING_FOR_A_TIME = select(Message.id, Message.reason).where(
    among(Message.recipient_id, "ids"),
    Message.reason.in_((*_BY_THEIR_CLOCK, "cap")),
    # Spelled so that no index on status is chosen.
    Message.status.concat("") == "waiting",
    ~Message.held,
)

NewTimes = Iterator[tuple[RuleContext, datetime]]
Timing = Callable[[Connection, Service, list[RuleContext], datetime], NewTimes]
"""Says when the sender should run the rules again for messages of one channel."""


def rejudge_changed_recipients(service: Service) -> None:
    while True:
        with service.db.autocommit() as conn:
            marks = dict(conn.execute(_MARKED.order_by(Recipient.rejudge_since).limit(AT_ONCE)).all())
            if not marks:
                return
            # An open claim may be about to make a message wait by the old values.
            await_open_claims(conn)
            waiting = conn.execute(_WAITING_FOR_A_TIME, {"ids": marks}).all()
        _rejudge(service, [id for id, reason in waiting if reason != "cap"], _BY_THEIR_CLOCK, _by_their_clock)
        _rejudge(service, [id for id, reason in waiting if reason == "cap"], ("cap",), _moving_up)
        with service.db.write() as conn:
            free = _MARKED.where(among(Recipient.id, "ids")).with_for_update(skip_locked=True, key_share=True)
            done = [id for id, since in conn.execute(free, {"ids": marks}) if since == marks[id]]
            conn.execute(update(Recipient).where(Recipient.id.in_(done)).values(rejudge_since=None))
        if len(marks) < AT_ONCE or not done:
            return


def rejudge_changed_caps(service: Service) -> None:
    with service.db.autocommit() as conn:
        if not (mark := get_policy(conn, CAPS_CHANGED)):
            return
        await_open_claims(conn)
    capped = select(Message.id).where(QUEUED, Message.channel.in_(CHANNELS), Message.reason == "cap")
    # Oldest first, since a message's turn follows from the due times of those ahead of it.
    capped = capped.order_by(Message.created_at)
    with service.db.read() as reading:
        for ids in reading.scalars(capped.execution_options(yield_per=AT_ONCE)).partitions():
            _rejudge(service, ids, ("cap",), _at_once)
    with service.db.write() as conn:
        if conn.scalar(select(Policy.value).where(Policy.name == CAPS_CHANGED).with_for_update()) == mark:
            conn.execute(delete(Policy).where(Policy.name == CAPS_CHANGED))


def _rejudge(service: Service, ids: Sequence[str], reasons: Sequence[str], timing: Timing) -> None:
    for start in range(0, len(ids), AT_ONCE):
        with service.db.write() as conn:
            # A message at fault keeps its time, and the sender deals with it then.
            move = partial(_move, conn, service, reasons, timing)
            isolate(conn, sorted(ids[start : start + AT_ONCE]), move, "judging a waiting message again")


def _move(conn: Connection, service: Service, reasons: Sequence[str], timing: Timing, ids: Sequence[str]) -> None:
    locked, now = lock_messages(conn, ids).values(), clock.now()
    waiting = [each for each in locked if each.reason in reasons and not each.held and each.due_at > now]
    changes = []
    for contexts in contexts_in_parts(conn, service, waiting):
        for context, until in timing(conn, service, contexts, now):
            if until != context.message.ready_at:
                changes.append((context.message, times_from(context, until)))
    apply_changes(conn, changes, now)


def _at_once(conn: Connection, service: Service, contexts: list[RuleContext], now: datetime) -> NewTimes:
    return ((context, now) for context in contexts)


def _moving_up(conn: Connection, service: Service, contexts: list[RuleContext], now: datetime) -> NewTimes:
    """Closes the gaps in each person's line, and wakes what they no longer want, so that it leaves the line."""
    caps = get_caps(conn).get(contexts[0].message.channel, [])
    if not any(cap.overflow == "wait" for cap in caps):
        return
    add_usage(conn, contexts, caps, now)
    lines: dict[tuple[str | None, str], dict[Place, datetime]] = {}
    for context in contexts:
        if context.event and decide(context, now, FOR_MEMBERS).action == "skip":
            yield context, now
            continue
        if (whose := (context.message.recipient_id, context.message.device_id)) not in lines:
            lines[whose] = earliest_turns(context, now) if context.usage else {}
        if (turn := lines[whose].get(context.place)) and turn < context.message.due_at:
            yield context, turn


def _by_their_clock(conn: Connection, service: Service, contexts: list[RuleContext], now: datetime) -> NewTimes:
    return ((context, _waits_until(conn, service, context, now)) for context in contexts)


def _waits_until(conn: Connection, service: Service, context: RuleContext, now: datetime) -> datetime:
    message = context.message
    if message.reason == "quiet_hours":
        verdict = quiet_hours(context, now)
        return (verdict and verdict.until) or now
    if context.recipient and (message.digest or {}).get("kind") == "chosen":
        chosen = context.chosen_digest
        closes = digest_closes(chosen, clock.zone(context.recipient.timezone), now) if chosen else now
        # Putting it off must not cost them a message that would be out of date by then.
        first_expiry = select(func.min(Event.expires_at)).join(Message, Message.event_id == Event.id)
        expiry = closes > message.ready_at and conn.scalar(first_expiry.where(Message.digest_id == message.id))
        return message.ready_at if expiry and expiry <= closes else closes
    # A daily or weekly digest closes by the person's clock. Its rule is kept with its members.
    members = select(Message).where(Message.digest_id == message.id).limit(1)
    if context.recipient and not context.is_overflow and (member := row(conn, members)):
        rule = load_contexts(conn, service, [member], frozenset())[0].rule
        if rule and rule.digest and rule.digest.at:
            return digest_closes(rule.digest, clock.zone(context.recipient.timezone), now)
    return message.ready_at
