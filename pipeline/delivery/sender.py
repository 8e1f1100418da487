"""The sending window of one worker on one channel.

One commit records the finished sends and marks the next ones, so at most one window is in doubt after a crash.
"""

import logging
import time
from contextlib import closing
from threading import Event as Flag

from sqlalchemy import Connection

from pipeline import clock
from pipeline.changes import apply_changes, lock_messages
from pipeline.db import UNAVAILABLE
from pipeline.delivery.claim import Claim, claim
from pipeline.delivery.conditions import read_conditions
from pipeline.delivery.couriers import Couriers
from pipeline.delivery.parcel import Parcel, Result
from pipeline.delivery.record import record
from pipeline.service import Service

# How soon a free place notices new work while other sends are still in flight.
POLL_SECONDS = 0.03
# A commit costs as much as a dozen messages, so the first answer waits this long for a third of the window.
LINGER_SECONDS = 0.008
PAUSE_AFTER_ERROR = 0.5
log = logging.getLogger(__name__)


def send_due(channel: str, service: Service, stop: Flag) -> None:
    """Sends until nothing is due or `stop` is set, and returns only when what is in flight is recorded."""
    with closing(Couriers(channel)) as couriers:
        _Window(service, channel, couriers, stop).run()


class _Window:
    def __init__(self, service: Service, channel: str, couriers: Couriers, stop: Flag) -> None:
        self._service, self._channel, self._couriers, self._stop = service, channel, couriers, stop
        self._size, self._lease = service.settings.send_window, service.settings.lease
        self._unrecorded: list[Result] = []
        self._failing_since: float | None = None
        self._asked_for_help = False

    def run(self) -> None:
        while True:
            claimed = self._turn()
            if claimed is None:
                if self._gives_up():
                    return
                time.sleep(PAUSE_AFTER_ERROR)
            elif not self._couriers.out and not claimed.found:
                return
            # Messages that were skipped or made to wait have left their places free.
            is_urgent = claimed is None or claimed.moved > len(claimed.parcels)
            self._unrecorded += self._couriers.wait(0 if is_urgent else POLL_SECONDS, self._size // 3, LINGER_SECONDS)

    def _turn(self) -> Claim | None:
        """None if the commit failed. The answers are then kept for the next try, so nothing is sent again."""
        out, started, lease = self._couriers.out, time.monotonic(), self._lease.total_seconds()
        # If it is the claim that keeps failing, it must not take the answers with it.
        only_record = self._stop.is_set() or (self._failing_since and self._unrecorded)
        room = 0 if only_record else self._size - len(out)
        lapsing = [parcel for parcel in out if parcel.lease_ends - started < lease / 2]
        if not (room or self._unrecorded or lapsing):
            return Claim()
        try:
            with self._service.db.write() as conn:
                now = clock.now()
                conditions = read_conditions(conn, self._channel, now)
                record(conn, self._service, conditions, self._unrecorded, now)
                renewed = self._renew(conn, lapsing)
                claimed = claim(conn, self._service, conditions, room, {each.provider.name for each in out}, now)
        except Exception as error:
            self._note_failure(error)
            return None
        self._unrecorded, self._failing_since = [], None
        for parcel in renewed:
            parcel.lease_ends = started + lease
        self._couriers.send(claimed.parcels)
        if len(self._couriers.out) == self._size and not self._asked_for_help:
            self._asked_for_help = True
            self._service.wake(self._channel)
        return claimed

    def _renew(self, conn: Connection, parcels: list[Parcel]) -> list[Parcel]:
        """Only leases that are still ours; a message taken over is no longer `sending` in this attempt."""
        messages, now = lock_messages(conn, [parcel.case.message.id for parcel in parcels]), clock.now()
        ours = [
            parcel
            for parcel in parcels
            if (message := messages.get(parcel.case.message.id))
            and (message.status, message.attempts) == ("sending", parcel.attempt)
        ]
        apply_changes(
            conn, ((messages[each.case.message.id], {"lease_until": now + self._lease}) for each in ours), now
        )
        return ours

    def _note_failure(self, error: Exception) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()
            trace = None if isinstance(error, UNAVAILABLE) else error
            log.error("Sending %s waits: %s", self._channel, type(error).__name__, exc_info=trace)

    def _gives_up(self) -> bool:
        """Answers are worth holding on to: without them, their messages become `unknown`."""
        if self._couriers.out:
            return False
        failing_for = time.monotonic() - (self._failing_since or 0)
        return not self._unrecorded or (self._stop.is_set() and failing_for > self._lease.total_seconds())
