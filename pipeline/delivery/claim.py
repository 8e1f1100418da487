"""Claims due messages: locks them, runs the rules, and marks those that may go as `sending` under a lease.

It all happens in the transaction that commits just before they are sent. So the rules see the facts of that moment,
a critical message takes the next free place, and a waiting message never belongs to a worker. No lock is waited for:
what another worker holds is left for the next turn.
"""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import NamedTuple, Protocol

from sqlalchemy import Connection, bindparam, select

from pipeline.base import clock
from pipeline.base.claim_barrier import begin_claim
from pipeline.delivery.badges import Badges
from pipeline.delivery.channel_state import ChannelState
from pipeline.delivery.content import render_inputs
from pipeline.delivery.digests import opening
from pipeline.delivery.digests.closing import close_digests
from pipeline.delivery.digests.shrinking import is_large, shrink, skip_some
from pipeline.delivery.digests.unpacking import unpack_refused
from pipeline.delivery.message_tracking import MessageTracking
from pipeline.delivery.outcomes import attempted, not_sent
from pipeline.delivery.pacing import Pacer, gate_of
from pipeline.delivery.provider_choice import ProviderChooser
from pipeline.delivery.rotation import Queued, Rotation
from pipeline.delivery.send import Attempt
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.messages.faults import isolate, put_off
from pipeline.messages.weight import first_within_budget
from pipeline.models.messages import QUEUED, Message
from pipeline.models.recipients import Recipient
from pipeline.models.status import ANY_PRIORITY, becomes
from pipeline.providers.protocol import Provider
from pipeline.rules.context import RuleContext
from pipeline.rules.facts import add_usage, load_contexts
from pipeline.rules.rules import Verdict, decide
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, among
from templates_store.base.prepared import Prepared

_NEXT = (
    select(Message)
    .where(QUEUED, Message.channel == bindparam("channel"), Message.priority == bindparam("priority"))
    .where(Message.due_at > bindparam("after"), Message.due_at <= bindparam("until"))
    .order_by(Message.due_at)
    .limit(bindparam("room"))
    .with_for_update(skip_locked=True)
)
_DUE = Prepared(Message, _NEXT)


class _Id(NamedTuple):
    id: str


class _Place(NamedTuple):
    id: str
    priority: int
    due_at: datetime
    weight: int | None


_DUE_IDS = Prepared(_Place, _NEXT.with_only_columns(Message.id, Message.priority, Message.due_at, Message.weight))
_FREE_PEOPLE = Prepared(
    _Id, select(Recipient.id).where(among(Recipient.id, "ids")).with_for_update(skip_locked=True, key_share=True)
)


def admit_due(
    conn: Connection,
    service: Service,
    channel_state: ChannelState,
    rotation: Rotation,
    room: int,
    now: datetime,
    admit: Callable[[Sequence[Message]], int],
    *,
    isolating: bool,
    weight_in_flight: int = 0,
) -> tuple[int, int]:
    """Locks up to `room` due messages and hands them to `admit`. Returns how many were found and how many moved.

    `isolating` is for the turn after one that raised: the messages at fault are put off, and the rest admitted.
    """
    if not (room and channel_state.due):
        return 0, 0
    begin_claim(conn)
    if not isolating:
        locked = _lock_due(conn, _DUE, channel_state, rotation, room)
        messages = first_within_budget(locked, weight_in_flight)
        count = admit(messages)
        rotation.note(messages[:count], is_backlog=len(locked) == room)
        return len(messages), count
    # Only the ids, since it may be the very reading of a row that raises.
    due = first_within_budget(_lock_due(conn, _DUE_IDS, channel_state, rotation, room), weight_in_flight)
    moved: list[int] = []

    def admit_some(ids: Sequence[str]) -> None:
        # An earlier part of the batch may have changed them.
        locked = lock_messages(conn, ids)
        present = (locked[each] for each in ids if each in locked)
        moved.append(admit([each for each in present if each.status == "waiting" and not each.held]))

    faults = isolate(conn, [message.id for message in due], admit_some, "preparing to send")
    put_off(conn, service.settings, faults, now)
    return len(due), sum(moved) + len(faults)


def _lock_due(
    conn: Connection, query: Prepared[Queued], channel_state: ChannelState, rotation: Rotation, room: int
) -> list[Queued]:
    def lock(priority: int, after: datetime, until: datetime, most: int) -> list[Queued]:
        place = {"channel": channel_state.channel, "priority": priority, "after": after, "until": until}
        return query.run(conn, place | {"room": most})

    due: list[Queued] = []
    for priority, newest in channel_state.due.items():
        if len(due) < room:
            due += rotation.take(partial(lock, priority), priority, newest, room - len(due))
    return due


class Destination(Protocol):
    """Where the messages that pass the rules go: to a provider, or into the inbox."""

    def reserve(self, context: RuleContext) -> bool | Json:
        """Returns True if the message can go now, False to leave it queued, or the values that make it wait."""

    def start(self, contexts: list[RuleContext]) -> list[tuple[Message, Json]]:
        """Returns the changes that send these messages."""


@dataclass
class Admission:
    """Runs the rules on a batch of locked messages, and writes what they decide."""

    conn: Connection
    service: Service
    channel_state: ChannelState
    now: datetime
    destination: Destination
    moved: int = 0

    def run(self, messages: Sequence[Message]) -> int:
        """Judges these locked messages, and returns how many of them it sent, skipped or made wait."""
        self._judge([message for message in messages if message.event_id])
        # Digests come second, and are read again, because a member may just have joined one and put it off.
        again = lock_messages(self.conn, [message.id for message in messages if not message.event_id])
        self._judge([digest for digest in again.values() if digest.due_at <= self.now])
        return self.moved

    def _judge(self, messages: Sequence[Message]) -> None:
        if not messages:
            return
        contexts = self._alone_with(load_contexts(self.conn, self.service, messages, self.channel_state.pauses))
        judged = len(contexts)
        contexts = unpack_refused(self.conn, self.service, contexts, self.now)
        self.moved += judged - len(contexts)
        add_usage(self.conn, contexts, self.channel_state.caps, self.now)
        going, joining, changes, shrinking, skipping = [], [], [], [], []
        for context in contexts:
            verdict = decide(context, self.now)
            if context.usage:
                context.usage.line.pop(context.place, None)
                if verdict.reason == "cap" and verdict.until and not verdict.joins:
                    context.usage.line[context.place] = verdict.until
            if verdict.joins:
                joining.append((context, verdict))
            elif verdict.action == "skip" and is_large(context.message):
                skipping.append((context.message, not_sent(context, verdict)))
            elif verdict.action != "send":
                changes.append((context.message, not_sent(context, verdict)))
            elif is_large(context.message):
                shrinking.append(context)
            elif (placed := self.destination.reserve(context)) is True:
                going.append(context)
                if context.usage:
                    context.usage.sent.append(self.now)
            elif placed:
                changes.append((context.message, placed))
        self._commit(going, joining, changes)
        self.moved += shrink(self.conn, self.service, shrinking, self.now) + skip_some(self.conn, skipping, self.now)

    def _alone_with(self, contexts: list[RuleContext]) -> list[RuleContext]:
        """Caps and digests look at a person's other messages, so only one worker at a time may decide for them."""
        contested = {
            context.message.recipient_id
            for context in contexts
            if context.recipient
            and not context.is_critical
            and (self.channel_state.caps or context.chosen_digest or (context.rule and context.rule.digest))
        }
        if not contested or self.service.db.embedded:
            return contexts
        taken = contested - {each.id for each in _FREE_PEOPLE.run(self.conn, {"ids": contested})}
        return [context for context in contexts if context.is_critical or context.message.recipient_id not in taken]

    def _commit(
        self, going: list[RuleContext], joining: list[tuple[RuleContext, Verdict]], changes: list[tuple[Message, Json]]
    ) -> None:
        changes += opening.join(self.conn, joining, self.now)
        self.moved += len(changes) + len(going)
        going = close_digests(self.conn, self.service, going, self.now)
        apply_changes(self.conn, [*changes, *self.destination.start(going)], self.now)


@dataclass
class Claim:
    attempts: list[Attempt] = field(default_factory=list)
    found: int = 0
    """How many due messages it looked at."""
    moved: int = 0
    """How many of them it sent, skipped or made wait."""
    next_place: datetime | None = None
    """If a provider's rate kept all of them back: when the first of them can go."""
    is_all: bool = False
    """Whether it left nothing due."""


def due_on(channel: str) -> DueWork:
    due = select(Message.priority).where(QUEUED, Message.channel == channel, ANY_PRIORITY, Message.due_at <= NOW)
    return DueWork(due.order_by(Message.priority, Message.due_at))


def claim(
    conn: Connection,
    service: Service,
    channel_state: ChannelState,
    room: int,
    busy: Collection[str],
    now: datetime,
    *,
    rotation: Rotation | None = None,
    isolating: bool = False,
    weight_in_flight: int = 0,
) -> Claim:
    attempts: list[Attempt] = []
    places: list[datetime] = []

    def admit(messages: Sequence[Message]) -> int:
        in_use = {*busy, *(attempt.provider.name for attempt in attempts)}
        chooser = ProviderChooser(conn, service, channel_state, in_use, now)
        pacer = Pacer(conn, now, busy)
        destination = _ToProviders(conn, service, chooser, pacer, Badges(conn, messages, now))
        moved = Admission(conn, service, channel_state, now, destination).run(messages)
        chooser.save()
        pacer.save()
        attempts.extend(destination.attempts)
        places.extend(chooser.next_places)
        return moved

    rotation = rotation or Rotation()
    found, moved = admit_due(
        conn, service, channel_state, rotation, room, now, admit, isolating=isolating, weight_in_flight=weight_in_flight
    )
    is_all = moved == found < room and not (weight_in_flight or any(each.context.message.weight for each in attempts))
    return Claim(attempts, found, moved, min(places) if len(places) == found > 0 else None, is_all)


class _ToProviders:
    """The destination that chooses each message's provider, and marks the message `sending` under a lease."""

    def __init__(
        self, conn: Connection, service: Service, chooser: ProviderChooser, pacer: Pacer, badges: Badges
    ) -> None:
        self._conn, self._service, self._chooser, self._pacer = conn, service, chooser, pacer
        self._badges = badges
        self._chosen: dict[str, Provider] = {}
        self.attempts: list[Attempt] = []

    def reserve(self, context: RuleContext) -> bool | Json:
        if waiting := self._badges.wait(context):
            return waiting
        provider = self._chooser.choose(context)
        if isinstance(provider, Provider):
            if (gate := gate_of(context, provider)) and (waiting := self._pacer.wait(gate, context)):
                return waiting
            self._chosen[context.message.id] = provider
        elif provider == "down":
            waits_for = context.device.provider if context.device else context.message.provider
            return becomes("waiting", "provider_down", context.message.detail, held=True, provider=waits_for)
        return provider != "later"

    def start(self, contexts: list[RuleContext]) -> list[tuple[Message, Json]]:
        # The lease counts from this moment, not from the claim's start: closing a large digest takes a while.
        lease, changes = self._service.settings.lease, []
        lease_ends, sending = (
            time.monotonic() + lease.total_seconds(),
            becomes("sending", lease_until=clock.now() + lease),
        )
        for context, render_input in zip(contexts, render_inputs(self._conn, self._service, contexts), strict=True):
            message, provider = context.message, self._chosen[context.message.id]
            tracking = MessageTracking(self._service, context)
            values = attempted(context) | tracking.columns(provider, render_input) | {"provider": provider.name}
            changes.append((message, sending | values))
            number, badge = message.attempts + 1, self._badges.count(context)
            self.attempts.append(Attempt(context, provider, number, render_input, lease_ends, tracking, badge))
        return changes
