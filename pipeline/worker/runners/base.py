"""The base of both runners: a thread for each job, and a tick that finds due work."""

import gc
import logging
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import partial
from threading import Thread

from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE, mark_as_job
from pipeline.runtime.heartbeats import Heartbeat
from pipeline.runtime.job_types import PeriodicJob, QueueJob
from pipeline.runtime.leases import take_lease
from pipeline.runtime.service import Service
from pipeline.worker.jobs import PERIODIC_JOBS, QUEUE_JOBS, TICK

TICK_SECONDS = 0.5
HEARTBEAT_SECONDS = 1
log = logging.getLogger(__name__)


def _favour_sending() -> None:
    # A sending commit gives up the interpreter some twenty times, and by default would wait 5 ms each time
    # for a thread that is busy, such as the fan-out.
    sys.setswitchinterval(0.001)
    # What is loaded by now lives for ever, and the collector need not stop every thread to look at it again.
    gc.freeze()
    gc.set_threshold(10_000, 20, 20)


def _as_job(loop: Callable[[], None]) -> None:
    mark_as_job()
    loop()


class Runner(ABC):
    def __init__(self, service: Service) -> None:
        self.service = service
        self.stopping = threading.Event()
        self._heartbeat = Heartbeat(service.db)
        self._has_work = {job.name: threading.Event() for job in PERIODIC_JOBS if job.only_when}
        self._threads: list[Thread] = []
        self._database_is_away = False

    @abstractmethod
    def serve_queue(self, job: QueueJob) -> None:
        """Drains the job's queue whenever it is woken, until `stopping` is set."""

    def start(self) -> None:
        _favour_sending()
        loops: list[tuple[str, Callable[[], None]]] = [
            ("tick", partial(self._repeat, self._tick, TICK_SECONDS)),
            ("heartbeat", partial(self._repeat, self._heartbeat.beat, HEARTBEAT_SECONDS)),
            *((job.name, partial(self.serve_queue, job)) for job in QUEUE_JOBS),
            *((job.name, partial(self._serve_periodic, job)) for job in PERIODIC_JOBS),
        ]
        self._threads = [Thread(target=_as_job, args=(loop,), name=name, daemon=True) for name, loop in loops]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        """Takes no new work, and returns when what is in flight is recorded."""
        self.stopping.set()
        for thread in self._threads:
            thread.join()
        with self.logging_failures():
            self._heartbeat.sign_off()

    @contextmanager
    def logging_failures(self) -> Iterator[None]:
        """Logs a job's failure and goes on. The work stays in the database, so the next tick finds it again."""
        try:
            yield
            self._database_is_away = False
        except UNAVAILABLE as error:
            if not self._database_is_away:
                log.warning("Waiting for the database: %s", str(getattr(error, "orig", error)).partition("\n")[0])
            self._database_is_away = True
        except Exception:
            log.exception("A job failed and will be tried again")

    def _repeat(self, job: Callable[[], None], seconds: float) -> None:
        while not self.stopping.is_set():
            with self.logging_failures():
                job()
            self.stopping.wait(seconds)

    def _tick(self) -> None:
        with self.service.db.autocommit() as conn:
            due = TICK.due(conn, clock.now())
        for name in due:
            if name in self._has_work:
                self._has_work[name].set()
            else:
                self.service.wake(name)

    def _serve_periodic(self, job: PeriodicJob) -> None:
        has_work = self._has_work.get(job.name)
        while not self.stopping.is_set():
            if has_work is None or has_work.wait(TICK_SECONDS):
                if has_work:
                    has_work.clear()
                with self.logging_failures():
                    self._do(job)
                self.stopping.wait(job.seconds)

    def _do(self, job: PeriodicJob) -> None:
        if not job.exclusive or take_lease(self.service.db, job.name, timedelta(seconds=job.seconds * 0.9)):
            job.run(self.service)
