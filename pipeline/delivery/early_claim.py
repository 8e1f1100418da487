"""A sending commit made ready while the window is still full, so that a freed place waits only for the commit itself.

The next messages are judged, marked and rendered in an open transaction. If the answers that make room for them are
late or out of the ordinary, it is rolled back, and the ordinary commit deals with them.
"""

import statistics
import time
from collections.abc import Sequence

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.delivery.channel_state import ChannelState, read_channel_state
from pipeline.delivery.claim import Claim, claim
from pipeline.delivery.pacing import gate_of
from pipeline.delivery.record import record
from pipeline.delivery.rotation import Rotation
from pipeline.delivery.send import CompletedAttempt, SendPool, render_early
from pipeline.messages.changes import lock_free_messages
from pipeline.runtime.service import Service

# How long the transaction may wait, and so how long `claim_barrier` may keep the answer to a refusal waiting.
# A slower provider would gain little.
PATIENCE_SECONDS = 0.1


def is_worthwhile(completed: Sequence[CompletedAttempt], service: Service) -> bool:
    # On SQLite the open transaction would keep out every other writer; under a rate, every other worker.
    return (
        bool(completed)
        and not service.db.embedded
        and not any(map(service.settings.rates.get, {done.attempt.provider.name for done in completed}))
        and not any(gate_of(done.attempt.context, done.attempt.provider) for done in completed)
        and all(map(_is_ordinary, completed))
        and statistics.median(done.seconds for done in completed) < PATIENCE_SECONDS
    )


def claim_early(conn: Connection, service: Service, pool: SendPool, rotation: Rotation, room: int) -> Claim | None:
    """Claims up to `room` messages and records the answers that make room for them. None if it rolled back."""
    now, deadline = clock.now(), time.monotonic() + PATIENCE_SECONDS
    channel_state = read_channel_state(conn, pool.channel, now)
    if not channel_state.circuits:
        claimed = claim(conn, service, channel_state, room, (), now, rotation=rotation, weight_in_flight=pool.weight)
        if _await_room(pool, claimed, deadline) and _record(conn, service, channel_state, pool.completed):
            return claimed
    conn.rollback()
    return None


def _await_room(pool: SendPool, claimed: Claim, deadline: float) -> bool:
    missing = len(claimed.attempts) - pool.free
    for attempt in claimed.attempts:
        if pool.arrived < missing and time.monotonic() < deadline:
            render_early(attempt)
    pool.collect(missing, deadline - time.monotonic())
    return pool.free >= len(claimed.attempts)


def _record(
    conn: Connection, service: Service, judged_under: ChannelState, completed: Sequence[CompletedAttempt]
) -> bool:
    now = clock.now()
    channel_state = read_channel_state(conn, judged_under.channel, now)
    if channel_state != judged_under or not all(map(_is_ordinary, completed)):
        return False
    # Waiting for a row could deadlock, now that this transaction holds the claimed ones.
    messages = lock_free_messages(conn, ids := {done.attempt.context.message.id for done in completed})
    if len(messages) < len(ids):
        return False
    record(conn, service, channel_state, completed, now, messages)
    return True


def _is_ordinary(done: CompletedAttempt) -> bool:
    """Recording it moves no circuit and touches no other row."""
    result, message = done.result, done.attempt.context.message
    is_alone = message.step is None and not message.digest
    return is_alone and result is not None and result.outcome == "accepted" and not result.receipts
