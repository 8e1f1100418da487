"""The sending window of one worker on one channel.

One commit records the finished sends and marks the next ones, so at most one window is in doubt after a crash.
"""

import logging
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event as Flag

from sqlalchemy import Connection

from pipeline import clock
from pipeline.changes import Change, apply_changes, lock_messages
from pipeline.db import UNAVAILABLE
from pipeline.delivery.claim import Claim, claim
from pipeline.delivery.conditions import read_conditions
from pipeline.delivery.parcel import Parcel, Result, hand_over
from pipeline.delivery.record import record
from pipeline.service import Service

# How soon a free place notices new work while other sends are still in flight.
POLL_SECONDS = 0.03
PAUSE_AFTER_ERROR = 0.5
log = logging.getLogger(__name__)


def send_due(channel: str, service: Service, stop: Flag) -> None:
    """Sends until nothing is due or `stop` is set, and returns only when what is in flight is recorded."""
    with ThreadPoolExecutor(service.settings.send_window, thread_name_prefix=f"send-{channel}") as threads:
        _Window(service, channel, threads, stop).run()


class _Window:
    def __init__(self, service: Service, channel: str, threads: ThreadPoolExecutor, stop: Flag) -> None:
        self._service, self._channel, self._threads, self._stop = service, channel, threads, stop
        self._lease: timedelta = service.settings.lease
        self._arrivals: SimpleQueue[Result] = SimpleQueue()
        self._in_flight: dict[int, Parcel] = {}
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
                self._collect(0)
            elif not self._in_flight and not claimed.found:
                return
            else:
                more_at_once = claimed.moved > len(claimed.parcels)
                self._collect(0 if more_at_once else POLL_SECONDS)

    def _turn(self) -> Claim | None:
        """None if the commit failed. The answers are then kept for the next try, so nothing is sent again."""
        window = self._service.settings.send_window
        room = 0 if self._stop.is_set() else window - len(self._in_flight)
        if self._failing_since and self._unrecorded:
            # If it is the claim that keeps failing, it must not take the answers with it.
            room = 0
        started = time.monotonic()
        lapsing = [
            each for each in self._in_flight.values() if each.lease_ends - started < self._lease.total_seconds() / 2
        ]
        if not (room or self._unrecorded or lapsing):
            return Claim()
        try:
            with self._service.db.write() as conn:
                now = clock.now()
                conditions = read_conditions(conn, self._channel, now)
                record(conn, self._service, conditions, self._unrecorded, now)
                renewed = self._renew(conn, lapsing)
                busy = {parcel.provider.name for parcel in self._in_flight.values()}
                claimed = claim(conn, self._service, conditions, room, busy, now)
        except Exception as error:
            self._note_failure(error)
            return None
        self._unrecorded, self._failing_since = [], None
        for parcel in renewed:
            parcel.lease_ends = started + self._lease.total_seconds()
        self._start(claimed.parcels)
        if len(self._in_flight) == window and not self._asked_for_help:
            self._asked_for_help = True
            self._service.wake(self._channel)
        return claimed

    def _renew(self, conn: Connection, parcels: list[Parcel]) -> list[Parcel]:
        """Only leases that are still ours; a message taken over is no longer `sending` in this attempt."""
        messages, now = lock_messages(conn, [parcel.case.message.id for parcel in parcels]), clock.now()
        ours = {
            parcel.case.message.id: parcel
            for parcel in parcels
            if (message := messages.get(parcel.case.message.id))
            and (message.status, message.attempts) == ("sending", parcel.attempt)
        }
        values = {"lease_until": now + self._lease}
        apply_changes(conn, (Change(messages[message_id], values) for message_id in ours), now)
        return list(ours.values())

    def _start(self, parcels: list[Parcel]) -> None:
        for parcel in parcels:
            self._in_flight[id(parcel)] = parcel
            self._threads.submit(hand_over, parcel).add_done_callback(partial(self._arrive, parcel))

    def _arrive(self, parcel: Parcel, done: Future[Result]) -> None:
        error = done.exception()
        self._arrivals.put(Result(parcel, render_error=type(error).__name__) if error else done.result())

    def _collect(self, seconds: float) -> None:
        with suppress(Empty):
            while True:
                result = self._arrivals.get(timeout=seconds) if seconds else self._arrivals.get_nowait()
                seconds = 0
                del self._in_flight[id(result.parcel)]
                self._unrecorded.append(result)

    def _note_failure(self, error: Exception) -> None:
        if self._failing_since is None:
            self._failing_since = time.monotonic()
            trace = None if isinstance(error, UNAVAILABLE) else error
            log.error("Sending %s waits: %s", self._channel, type(error).__name__, exc_info=trace)

    def _gives_up(self) -> bool:
        """Answers are worth holding on to: without them, their messages become `unknown`."""
        if self._in_flight:
            return False
        failing_for = time.monotonic() - (self._failing_since or 0)
        return not self._unrecorded or (self._stop.is_set() and failing_for > self._lease.total_seconds())
