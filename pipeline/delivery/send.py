"""Renders claimed messages and hands them to their providers, in a pool of threads."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from queue import SimpleQueue
from threading import Condition, Thread

from pipeline.base import clock
from pipeline.base.addresses import wire_email
from pipeline.base.db import UNAVAILABLE, mark_as_job, storable
from pipeline.base.links import mask_links
from pipeline.delivery.attachments import AttachmentCache, AttachmentGone, over_limit
from pipeline.delivery.content import RenderInput
from pipeline.delivery.experiments import SENT_BY_THE_LIVE_VERSION, fault_of_new_version, require_subject
from pipeline.delivery.message_tracking import MessageTracking
from pipeline.delivery.pacing import gate_of
from pipeline.messages.weight import total_weight
from pipeline.models.status import PRIORITIES, becomes
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult
from pipeline.rules.context import RuleContext
from templates_store.base.errors import BrokenTemplate
from templates_store.base.orm import Json
from templates_store.engine.masking import scrub

# A paced device is somebody else's server. An attempt that it keeps this long gives up its place in the window.
SLOW = timedelta(seconds=1)
MOST_SLOW = 256
log = logging.getLogger(__name__)


@dataclass(eq=False)
class Attempt:
    context: RuleContext
    provider: Provider
    number: int
    """The message's `attempts` once this one is counted."""
    render_input: RenderInput
    lease_ends: float
    """On this process's monotonic clock, and never later than in the database."""
    tracking: MessageTracking
    badge: int | None = None
    outbound: OutboundMessage | None = None
    claimed_at: datetime = field(default_factory=clock.now)


@dataclass(frozen=True)
class CompletedAttempt:
    """What came of an attempt. With neither a result nor a failure, nothing was sent and it is queued again."""

    attempt: Attempt
    result: SendResult | None = None
    failure: Json | None = None
    """The message's new values, if it failed before the provider was called."""
    seconds: float = 0
    """How long the provider took."""
    withdrawn_for: str | None = None
    """Where an experiment's new version failed to render. The message is then queued again, for the live one."""


def render_early(attempt: Attempt) -> None:
    # `send_attempt` will meet the same error, and report it.
    with suppress(Exception):
        attempt.outbound = _outbound_message(attempt)


def send_attempt(attempt: Attempt, cache: AttachmentCache) -> CompletedAttempt:
    try:
        outbound = attempt.outbound or _outbound_message(attempt)
    except Exception as error:
        if place := fault_of_new_version(attempt.context, attempt.render_input, error):
            return CompletedAttempt(attempt, failure=SENT_BY_THE_LIVE_VERSION, withdrawn_for=place)
        if not isinstance(error, BrokenTemplate):
            raise
        return _failed(attempt, "render_error", _safe(attempt, error.message))
    if not (attachments := attempt.context.attachments):
        return _hand_over(attempt, outbound)
    if why := over_limit(attempt.provider.name, outbound.fields, attachments):
        return _failed(attempt, "rejected", why)
    try:
        with cache.holding(attempt.context.message.event_id or "", attachments) as files:
            return _hand_over(attempt, replace(outbound, attachments=files))
    except AttachmentGone:
        return _failed(attempt, "expired", "Its attachments are no longer kept.")
    except UNAVAILABLE:
        return CompletedAttempt(attempt)


def _failed(attempt: Attempt, reason: str, detail: str) -> CompletedAttempt:
    return CompletedAttempt(attempt, failure=becomes("failed", reason, detail, provider=None))


def _hand_over(attempt: Attempt, outbound: OutboundMessage) -> CompletedAttempt:
    # After a freeze the message may already belong to another worker.
    if (began := time.monotonic()) >= attempt.lease_ends:
        return CompletedAttempt(attempt)
    try:
        result = attempt.provider.send(outbound)
    except Exception as error:
        # Only the kind of error: its text could quote the message or our credentials.
        log.error("%s raised %s", attempt.provider.name, type(error).__name__, extra={"message_id": outbound.id})
        result = SendResult("unknown", f"Zvonek failed while sending ({type(error).__name__})", about="unclear")
    result = replace(result, detail=_safe(attempt, result.detail)) if result.detail else result
    return CompletedAttempt(attempt, result, seconds=time.monotonic() - began)


def _outbound_message(attempt: Attempt) -> OutboundMessage:
    context = attempt.context
    message, tracking = context.message, attempt.tracking
    rendered = tracking.render(attempt.render_input)
    if context.live.fallback:
        require_subject(rendered)
    address = context.address or ""
    return OutboundMessage(
        id=message.id,
        channel=message.channel,
        address=wire_email(address, context.address_key or "") if message.channel == "email" else address,
        fields=rendered.fields,
        expires_at=message.expires_at,
        critical=context.is_critical,
        mandatory=context.is_mandatory,
        bulk=message.priority == PRIORITIES["bulk"],
        sender=rendered.sender,
        reply_to=rendered.reply_to,
        unsubscribe_url=None if context.is_mandatory else attempt.render_input.variables["unsubscribe_url"],
        track_opens=tracking.opens and not tracking.is_own,
        track_clicks=tracking.clicks and not tracking.is_own,
        badge=attempt.badge,
        device=context.device.target if context.device else None,
    )


def _safe(attempt: Attempt, words: str) -> str:
    return storable(
        scrub(mask_links(words), attempt.render_input.variables["data"], attempt.context.live.secret_fields), 1000
    )


class SendPool:
    """Threads that send attempts, one for each in flight. Use it from one thread.

    Unlike an executor, it wakes that thread once for a group of results, not for each result.
    """

    def __init__(self, channel: str, places: int, attachments: AttachmentCache) -> None:
        self.channel, self.places, self._attachments = channel, places, attachments
        self.out: set[Attempt] = set()
        """Sent out, and their results not yet collected."""
        self.completed: list[CompletedAttempt] = []
        """Collected, and kept until the caller has recorded them."""
        self._paced: set[Attempt] = set()
        self._threads = 0
        self._attempts: SimpleQueue[Attempt | None] = SimpleQueue()
        self._arrival = Condition()
        self._arrived: list[CompletedAttempt] = []
        self._awaited = 1

    @property
    def free(self) -> int:
        """How many more attempts may start once `completed` are recorded."""
        slow = sum(clock.now() - attempt.claimed_at >= SLOW for attempt in self._paced)
        return max(self.places - len(self.out) + min(slow, MOST_SLOW), 0)

    @property
    def expected(self) -> int:
        """How many attempts are out, not counting those that have turned out slow."""
        since = clock.now() - SLOW
        return sum(attempt.claimed_at > since for attempt in self.out)

    @property
    def weight(self) -> int:
        return total_weight(attempt.context.message for attempt in self.out)

    @property
    def arrived(self) -> int:
        """How many results wait to be collected."""
        return len(self._arrived)

    def send(self, sends: Iterable[Attempt]) -> None:
        for attempt in sends:
            self.out.add(attempt)
            if gate_of(attempt.context, attempt.provider):
                self._paced.add(attempt)
            self._attempts.put(attempt)
        while self._threads < len(self.out):
            self._threads += 1
            Thread(target=self._work, name=f"send-{self.channel}", daemon=True).start()

    def collect(self, count: int = 0, seconds: float = 0) -> int:
        """Waits up to `seconds` for `count` results, moves all that came to `completed`, and returns how many."""
        with self._arrival:
            self._awaited = count
            self._arrival.wait_for(lambda: len(self._arrived) >= count, seconds)
            arrived, self._arrived = self._arrived, []
        self.out -= {done.attempt for done in arrived}
        self._paced &= self.out
        self.completed += arrived
        return len(arrived)

    def close(self) -> None:
        for _ in range(self._threads):
            self._attempts.put(None)

    def _work(self) -> None:
        # It reads attachments.
        mark_as_job()
        while attempt := self._attempts.get():
            try:
                done = send_attempt(attempt, self._attachments)
            except Exception as error:
                log.error("Rendering raised %s", type(error).__name__, extra={"message_id": attempt.context.message.id})
                done = _failed(attempt, "render_error", f"Zvonek failed while rendering ({type(error).__name__})")
            with self._arrival:
                self._arrived.append(done)
                if len(self._arrived) == self._awaited:
                    self._arrival.notify()
