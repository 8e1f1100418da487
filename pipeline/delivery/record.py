"""Records the results of attempts: the messages' new statuses, the circuits, and dead devices."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from sqlalchemy import Connection

from pipeline.base.settings import Settings
from pipeline.delivery import circuits
from pipeline.delivery.channel_state import ChannelState
from pipeline.delivery.experiments import stop_experiments
from pipeline.delivery.pacing import Pacer, gate_of
from pipeline.delivery.send import Attempt, CompletedAttempt
from pipeline.messages.changes import MessageChange, apply_changes, lock_messages
from pipeline.models.messages import Message
from pipeline.models.status import SENT, State, becomes, settled
from pipeline.providers.protocol import SendResult
from pipeline.recipients.devices import retire_devices
from pipeline.runtime.service import Service
from pipeline.tracking.receipts import apply_receipts
from templates_store.base.orm import Json

JITTER = 0.2


def record(
    conn: Connection,
    service: Service,
    channel_state: ChannelState,
    completed: Sequence[CompletedAttempt],
    now: datetime,
    locked: dict[str, Message] | None = None,
) -> None:
    """Safe to repeat, as it is when a commit's own outcome is unknown. Keeps `channel_state.circuits` current."""
    if not completed:
        return
    messages = locked or lock_messages(conn, [done.attempt.context.message.id for done in completed])
    results = _weigh(conn, service, channel_state, completed, now)
    down = {name for name, state in channel_state.circuits.items() if state == "open"}
    changes = {}
    for done in completed:
        message, provider = messages.get(done.attempt.context.message.id), done.attempt.provider.name
        result = results[provider].get(done.attempt)
        if message and (values := _outcome(message, done, result, provider in down, service.settings, now)):
            # A provider's words may quote the address of somebody erased in the meantime.
            changes[message.id] = MessageChange(message, values if message.recipient_id else values | {"detail": None})
    changed = apply_changes(conn, changes.values(), now)
    faults = ((done.attempt.context.live, done.withdrawn_for) for done in completed if done.withdrawn_for)
    stop_experiments(conn, faults, now)
    if dead := [message.device_id for message in changed if message.reason == "dead_device"]:
        retire_devices(conn, dead, "dead_device")
    for provider, given in results.items():
        apply_receipts(conn, provider, [receipt for result in given.values() for receipt in result.receipts])
    _rest_paced_devices(conn, completed, now + service.settings.retry_delays[0], now)


def _rest_paced_devices(
    conn: Connection, completed: Sequence[CompletedAttempt], usual: datetime, now: datetime
) -> None:
    """The messages behind one that was put off must not use up their own retries on the same trouble."""
    pacer = Pacer(conn, now)
    for done in completed:
        is_put_off = done.result and done.result.outcome in ("retry", "unknown")
        if done.result and is_put_off and (gate := gate_of(done.attempt.context, done.attempt.provider)):
            pacer.shut(gate, done.result.not_before or usual)
    pacer.save()


def _weigh(
    conn: Connection,
    service: Service,
    channel_state: ChannelState,
    completed: Sequence[CompletedAttempt],
    now: datetime,
) -> dict[str, dict[Attempt, SendResult]]:
    """Shows the answers to their circuits, and returns them by provider as they are to be recorded."""
    results: dict[str, dict[Attempt, SendResult]] = defaultdict(dict)
    for done in completed:
        if done.result:
            results[done.attempt.provider.name][done.attempt] = done.result
    for name, given in sorted(results.items()):
        # In the usual case the circuit's row is neither locked nor written.
        if name in channel_state.circuits or any(map(circuits.is_failure, given.values())):
            channel_state.circuits[name], judged = circuits.observe(
                conn, service, channel_state.channel, name, given, now
            )
            results[name] = {
                attempt: replace(result, outcome="retry", receipts=()) if result.is_unclear_refusal else result
                for attempt, result in judged.items()
            }
    return results


def _outcome(
    message: Message,
    done: CompletedAttempt,
    result: SendResult | None,
    is_down: bool,
    settings: Settings,
    now: datetime,
) -> Json | None:
    """The message's new values, if any. `result` is the attempt's, with its fault as the circuit settled it."""
    if result and result.outcome == "accepted":
        return _accepted(message, result, done.attempt.provider.name)
    # A receipt, a resend or a person may have moved the message on since this attempt began.
    if message.attempts != done.attempt.number or message.status not in ("sending", "unknown"):
        return None
    if result is None:
        return done.failure or becomes("waiting", "queued", due_at=now)
    if result.outcome == "unknown":
        return becomes("unknown", "no_answer", result.detail, due_at=now + settings.resend_after)
    if result.outcome in ("denied", "retry"):
        is_in_doubt = done.result and done.result.fault == "unclear" and circuits.is_failure(result)
        noted = {"refused_at": now} if is_in_doubt else {}
        if is_down and circuits.is_failure(result):
            return becomes("waiting", "provider_down", result.detail, due_at=_due(message, now, result), **noted)
        return _retry(message, result, settings, now) | noted
    # A bounce is recorded by its receipt.
    return None if result.outcome == "bounced" else becomes("failed", result.outcome, result.detail)


def _accepted(message: Message, result: SendResult, provider: str) -> Json:
    present = State(message.status, message.reason)
    state = settled(present, SENT)
    return {
        **(becomes(*state) if state != present else {}),
        "provider": provider,
        "provider_id": result.provider_id,
        "provider_key": result.provider_id and result.provider_id.lower()[:320],
        "segments": result.segments,
        "sent_at": message.sent_at or message.dated_at,
    }


def _retry(message: Message, result: SendResult, settings: Settings, now: datetime) -> Json:
    if message.retries >= len(settings.retry_delays):
        return becomes("failed", "retries_exhausted", result.detail)
    delay = settings.retry_delays[message.retries] * random.uniform(1, 1 + JITTER)
    due_at = _due(message, now + delay, result)
    return becomes("waiting", "retry", result.detail, due_at=due_at, retries=message.retries + 1)


def _due(message: Message, wanted: datetime, result: SendResult) -> datetime:
    """When to retry: never before the time the provider asked for, and at expiry at the latest, to fail the message."""
    return min(max(wanted, result.not_before or wanted), message.expires_at)
