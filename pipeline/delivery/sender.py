"""The sending loop of one worker on one channel.

One commit records the finished attempts and claims the next ones, so at most one window is in doubt after a crash.
"""

import logging
import threading
import time
from contextlib import closing
from itertools import cycle
from weakref import WeakKeyDictionary

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE
from pipeline.delivery import early_claim
from pipeline.delivery.attachments import AttachmentCache
from pipeline.delivery.channel_state import read_channel_state
from pipeline.delivery.claim import Claim, claim
from pipeline.delivery.pacing import gate_of
from pipeline.delivery.rate_wait import RateWait
from pipeline.delivery.record import record
from pipeline.delivery.rotation import Rotation
from pipeline.delivery.send import Attempt, SendPool
from pipeline.delivery.unrecorded import record_isolating
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.messages.faults import is_outage
from pipeline.runtime.service import Service
from pipeline.runtime.trickle import Trickle

# How soon a free place notices new work while other sends are still in flight.
POLL_SECONDS = 0.03
# A commit costs as much as a dozen messages, so the first answer waits this long for a third of the window.
LINGER_SECONDS = 0.008
# With early claims (see `early_claim.py`), the window is refilled in this many groups.
GROUPS = 3
# With a provider that can answer this quickly, such as a relay close by, the processor is the limit and not the window.
# A commit then waits up to the second time for all the answers, and fills the whole window.
QUICK_SECONDS, QUICK_LINGER_SECONDS = 0.015, 0.05
PAUSE_AFTER_ERROR = 0.5
log = logging.getLogger(__name__)
# By channel. They outlast a job, which under a slow rate may end after one message, always that at the head.
_rotations: WeakKeyDictionary[Service, dict[str, Rotation]] = WeakKeyDictionary()


def send_due(channel: str, service: Service, stop: threading.Event) -> None:
    """Sends until nothing is due or `stop` is set. Returns only when every attempt in flight is recorded."""
    with closing(SendPool(channel, service.settings.send_window, AttachmentCache(service.db))) as pool:
        _Window(service, pool, stop).run()


class _Window:
    def __init__(self, service: Service, pool: SendPool, stop: threading.Event) -> None:
        self._service, self._channel, self._pool, self._stop = service, pool.channel, pool, stop
        self._lease = service.settings.lease
        # They add up to the window, so that each group takes the places of one before it.
        self._groups = cycle(len(range(first, pool.places, GROUPS)) for first in range(min(GROUPS, pool.places)))
        self._rotation = _rotations.setdefault(service, {}).setdefault(pool.channel, Rotation())
        self._trickle = Trickle()
        self._rate_wait: RateWait | None = None
        self._may_go_ahead = self._is_quick = False
        self._failing_since: float | None = None
        self._asked_for_help = False

    def run(self) -> None:
        while True:
            self._trickle.begin_turn()
            try:
                claimed = self._turn_past_faults()
            except Exception as error:
                # The results are kept for the next try, so nothing is sent again.
                self._note_failure(error)
                if self._gives_up():
                    return
                time.sleep(PAUSE_AFTER_ERROR)
                self._pool.collect()
                continue
            self._trickle.end_turn(found=bool(claimed.found), emptied=claimed.is_all)
            if self._trickle.goes_on:
                self._trickle.gather()
                self._pool.collect()
            elif not (self._pool.out or claimed.found or self._rate_wait):
                return
            elif self._is_quick and claimed.attempts:
                self._pool.collect(self._pool.expected, QUICK_LINGER_SECONDS)
            # Messages that were skipped or made to wait have left their places free.
            elif self._may_go_ahead or claimed.moved > len(claimed.attempts):
                self._pool.collect()
            elif came := self._pool.collect(1, POLL_SECONDS):
                self._pool.collect(min(self._pool.places // 3 - came, len(self._pool.out)), LINGER_SECONDS)

    def _turn_past_faults(self) -> Claim:
        """Savepoints cost round trips, so the rows at fault are looked for only after a turn has raised."""
        try:
            return self._turn(isolating=False)
        except Exception as error:
            if is_outage(error):
                raise
        return self._turn(isolating=True)

    def _turn(self, *, isolating: bool) -> Claim:
        pool, started = self._pool, time.monotonic()
        lapsing = [attempt for attempt in pool.out if attempt.lease_ends - started < self._lease.total_seconds() / 2]
        if self._rate_wait and (self._stop.is_set() or self._rate_wait.is_over()):
            self._rate_wait = None
        # If it is the claim that keeps failing, it must not take the answers with it.
        only_record = self._stop.is_set() or self._rate_wait or (self._failing_since and pool.completed)
        goes_ahead, self._may_go_ahead = self._may_go_ahead and not only_record and not lapsing, False
        if goes_ahead and pool.free < (room := next(self._groups)):
            with self._service.db.write() as conn:
                claimed = early_claim.claim_early(conn, self._service, pool, self._rotation, room)
            if claimed:
                return self._committed(claimed, room)
        room = 0 if only_record else pool.free
        if not (room or pool.completed or lapsing):
            return Claim()
        return self._committed(self._commit(room, lapsing, isolating), room)

    def _commit(self, room: int, lapsing: list[Attempt], isolating: bool) -> Claim:
        busy = {each.provider.name for each in self._pool.out}
        busy.update(gate for each in self._pool.out if (gate := gate_of(each.context, each.provider)))
        lease_ends = time.monotonic() + self._lease.total_seconds()
        with self._service.db.write() as conn:
            now = clock.now()
            channel_state = read_channel_state(conn, self._channel, now)
            (record_isolating if isolating else record)(conn, self._service, channel_state, self._pool.completed, now)
            renewed = self._renew(conn, lapsing)
            claimed = claim(
                conn,
                self._service,
                channel_state,
                room,
                busy,
                now,
                rotation=self._rotation,
                weight_in_flight=self._pool.weight,
                isolating=isolating,
            )
        if claimed.next_place:
            self._rate_wait = RateWait(self._service.db, channel_state, claimed.next_place)
        for attempt in renewed:
            attempt.lease_ends = lease_ends
        return claimed

    def _committed(self, claimed: Claim, room: int) -> Claim:
        self._pool.send(claimed.attempts)
        self._may_go_ahead = claimed.moved >= room and early_claim.is_worthwhile(self._pool.completed, self._service)
        if answered := [done.seconds for done in self._pool.completed if done.result]:
            self._is_quick = min(answered) < QUICK_SECONDS
        self._pool.completed, self._failing_since = [], None
        if not self._pool.free and not self._asked_for_help:
            self._asked_for_help = True
            self._service.wake(self._channel)
        return claimed

    def _renew(self, conn: Connection, attempts: list[Attempt]) -> list[Attempt]:
        """Renews the leases that are still ours: those of messages that are still `sending` in the same attempt."""
        messages, now = lock_messages(conn, [attempt.context.message.id for attempt in attempts]), clock.now()
        ours = [
            attempt
            for attempt in attempts
            if (message := messages.get(attempt.context.message.id))
            and (message.status, message.attempts) == ("sending", attempt.number)
        ]
        apply_changes(
            conn, ((messages[each.context.message.id], {"lease_until": now + self._lease}) for each in ours), now
        )
        return ours

    def _note_failure(self, error: Exception) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()
            trace = None if isinstance(error, UNAVAILABLE) else error
            log.error("Sending %s waits: %s", self._channel, type(error).__name__, exc_info=trace)

    def _gives_up(self) -> bool:
        """Whether to stop retrying the commit.

        Unrecorded results are kept, or their messages would become `unknown`.
        """
        if self._pool.out:
            return False
        failing_for = time.monotonic() - (self._failing_since or 0)
        return not self._pool.completed or (self._stop.is_set() and failing_for > self._lease.total_seconds())
