"""Runs the pipeline on RQ. An RQ job only says which queue to drain, so losing Redis loses no work."""

import logging
import threading
import time
from contextvars import ContextVar
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

from redis import Redis, RedisError
from rq import Queue, SimpleWorker
from rq.exceptions import StopRequested
from rq.serializers import JSONSerializer
from rq.timeouts import TimerDeathPenalty

from pipeline.base import clock
from pipeline.base.redis import connect
from pipeline.runtime.job_types import QueueJob
from pipeline.runtime.service import Service
from pipeline.worker.runners.base import TICK_SECONDS, Runner

JOB_SECONDS = 120
LISTEN_SECONDS = 1
log = logging.getLogger(__name__)
_serving: ContextVar[tuple["RqRunner", QueueJob]] = ContextVar("serving")


def _queue(redis: Redis, job: str) -> Queue:
    return Queue(f"zvonek-{job}", connection=redis, serializer=JSONSerializer)


class Waker:
    """Enqueues wake-ups from its own thread, so that a slow or absent Redis never delays a request or a send."""

    def __init__(self, service: Service) -> None:
        self._redis = connect(service.settings)
        self._queues: dict[str, Queue] = {}
        self._requests: SimpleQueue[str] = SimpleQueue()
        self._pending: set[str] = set()
        self._lock = Lock()
        self._thread: Thread | None = None

    def __call__(self, job: str) -> None:
        with self._lock:
            # Started on first use, since a thread does not survive a web server's fork.
            if not (self._thread and self._thread.is_alive()):
                self._thread = Thread(target=self._run, name="waker", daemon=True)
                self._thread.start()
            if job not in self._pending:
                self._pending.add(job)
                self._requests.put(job)

    def _run(self) -> None:
        while True:
            jobs = [self._requests.get(), *(self._requests.get() for _ in range(self._requests.qsize()))]
            self._pending.difference_update(jobs)
            try:
                enqueued = [self._enqueue(job) for job in jobs]
            except RedisError:
                time.sleep(TICK_SECONDS)
            else:
                # Calls in this pause share one wake-up. If the last is still waiting, the workers are busy anyway.
                time.sleep(0.01 if any(enqueued) else 0.04)

    def _enqueue(self, job: str) -> bool:
        queue = self._queues[job] = self._queues.get(job) or _queue(self._redis, job)
        # One waiting job is enough: whoever takes it drains all that is due.
        if queue.count:
            return False
        queue.enqueue(drain_queue, job_timeout=-1, result_ttl=0, failure_ttl=3600, description=job)
        return True


def drain_queue() -> None:
    """The function that RQ calls. It stops after `JOB_SECONDS`, and the tick enqueues the next call."""
    runner, job = _serving.get()
    runner.drain(job)


class _Deadline(threading.Event):
    """An event that is set when the runner stops or the job's time is up."""

    def __init__(self, stopping: threading.Event, seconds: float) -> None:
        super().__init__()
        self._stopping, self._ends = stopping, time.monotonic() + seconds

    def is_set(self) -> bool:
        return self._stopping.is_set() or time.monotonic() > self._ends


class _ThreadWorker(SimpleWorker):
    """A non-forking RQ worker in a thread."""

    death_penalty_class = TimerDeathPenalty
    stopping: threading.Event

    def serve(self) -> None:
        """Runs jobs until `heartbeat` raises StopRequested. RQ's `work` needs the main thread, to handle signals."""
        self.bootstrap("CRITICAL")
        try:
            while taken := self.dequeue_job_and_maintain_ttl(LISTEN_SECONDS):
                self.execute_job(*taken)
        finally:
            self.register_death()  # type: ignore[no-untyped-call]

    def subscribe(self) -> None:
        """RQ's remote commands would signal the whole process."""

    def heartbeat(self, *args: Any, **kwargs: Any) -> None:
        # RQ would wait for Redis with growing pauses, deaf to SIGTERM. The runner polls the database instead.
        try:
            super().heartbeat(*args, **kwargs)
        except RedisError:
            raise StopRequested from None
        if self.stopping.is_set() and self.get_state() == "idle":
            raise StopRequested


class RqRunner(Runner):
    def __init__(self, service: Service) -> None:
        super().__init__(service)
        service.wake = Waker(service)

    def drain(self, job: QueueJob) -> None:
        deadline = _Deadline(self.stopping, JOB_SECONDS)
        with self.logging_failures():
            job.drain(self.service, deadline)
        if deadline.is_set():
            self.service.wake(job.name)

    def serve_queue(self, job: QueueJob) -> None:
        _serving.set((self, job))
        redis = connect(self.service.settings)
        while not self.stopping.is_set():
            try:
                worker = _ThreadWorker([_queue(redis, job.name)], connection=redis, serializer=JSONSerializer)
                worker.stopping = self.stopping
                worker.serve()
            except (RedisError, StopRequested):
                log.debug("Redis is away; polling the database for %s", job.name)
            except Exception:
                # Were this thread to end, the queue would stand still under a healthy heartbeat.
                log.exception("RQ failed; polling the database for %s", job.name)
            if not self.stopping.wait(TICK_SECONDS) and self._is_due(job):
                self.drain(job)

    def _is_due(self, job: QueueJob) -> bool:
        with self.logging_failures(), self.service.db.read() as conn:
            return job.is_due(conn, clock.now())
        return False
