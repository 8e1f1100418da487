"""Moves the clock forward. It jumps from one piece of due work to the next, so skipped time itself costs nothing."""

import threading
from datetime import datetime, timedelta

from sqlalchemy import Connection, update

from pipeline.base import clock
from pipeline.models.operations import Worker
from pipeline.monitoring.rounds import run_round
from pipeline.runtime.job_types import PeriodicJob, QueueJob
from pipeline.runtime.service import Service
from pipeline.runtime.testing_mark import save_mark
from pipeline.testing.runner import JOBS_LOCK
from pipeline.worker.jobs import PERIODIC_JOBS, QUEUE_JOBS, TICK
from templates_store.base.errors import Conflict, Invalid

FURTHEST = timedelta(days=36500)
PRECISION = timedelta(milliseconds=1)
MOST_ROUNDS = 1000
BETWEEN_TIDYINGS = timedelta(hours=6)


def advance(service: Service, by: timedelta) -> None:
    """Does in order all that falls due in that time, and returns when nothing more is due."""
    with JOBS_LOCK.exclusive():
        final_offset = clock.offset() + by
        if final_offset > FURTHEST:
            raise Invalid.field("by", "would take the clock over 100 years ahead; a reset puts it back")
        done_until = tidied_at = _do_due_work(service, tidy=True)
        while left := final_offset - clock.offset():
            now = clock.now()
            with service.db.read() as conn:
                due_at = _next_due(conn, done_until, now + left)
            _skip(service, min(max(due_at - now, PRECISION), left))
            tidy = clock.offset() == final_offset or clock.now() - tidied_at >= BETWEEN_TIDYINGS
            done_until = _do_due_work(service, tidy=tidy)
            tidied_at = done_until if tidy else tidied_at
        if by:
            # Otherwise the last round would look as old as the time skipped.
            run_round(service)


def _do_due_work(service: Service, *, tidy: bool) -> datetime:
    """Returns a time up to which all is done. The clock keeps running, so that is a little before now.

    Periodic jobs that cannot say whether they have work run only with `tidy`, since they cost most of a stop.
    """
    for _ in range(MOST_ROUNDS):
        began = clock.now()
        with service.db.read() as conn:
            names = TICK.due(conn, began)
            wanted = [each for each in PERIODIC_JOBS if tidy or each.name in names or _has_come(conn, each, began)]
        for periodic in wanted:
            periodic.run(service)
        with service.db.read() as conn:
            names = TICK.due(conn, clock.now())
        # A periodic job may still say that it has work after its run, such as for messages that a pause holds.
        if not (due := set(names) - {periodic.name for periodic in wanted}):
            return began
        for job in QUEUE_JOBS:
            if job.name in due:
                job.drain(service, threading.Event())
    raise Conflict(f"Work keeps coming for the job {min(due)}, so the clock stopped at {clock.now().isoformat()}.")


def _has_come(conn: Connection, periodic: PeriodicJob, now: datetime) -> bool:
    due_at = periodic.next_due(conn) if periodic.next_due else None
    return due_at is not None and due_at <= now


def _next_due(conn: Connection, done_until: datetime, latest: datetime) -> datetime:
    """When the next work falls due, or `latest` if none does before."""
    for periodic in PERIODIC_JOBS:
        if periodic.next_due and (due_at := periodic.next_due(conn)) and due_at > done_until:
            latest = min(latest, due_at)
    for job in QUEUE_JOBS:
        if job.is_due(conn, latest):
            latest = _first_due(conn, job, done_until, latest)
    return latest


def _first_due(conn: Connection, job: QueueJob, earliest: datetime, latest: datetime) -> datetime:
    """Bisects the job's own test, so that there is no second account of when its work is due."""
    while latest - earliest > PRECISION:
        middle = earliest + (latest - earliest) / 2
        earliest, latest = (earliest, middle) if job.is_due(conn, middle) else (middle, latest)
    return latest


def _skip(service: Service, duration: timedelta) -> None:
    offset = clock.offset() + duration
    with service.db.write() as conn:
        save_mark(conn, offset)
        # The only worker is this process, and it has not fallen silent.
        conn.execute(update(Worker).values(seen_at=clock.real_now() + offset))
    clock.set_offset(offset)
