"""Long background tasks with progress, such as an import. After a crash, a task resumes from its last step."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial

from sqlalchemy import ColumnElement, Connection, Select, insert, select, update

from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE
from pipeline.base.ids import new_id
from pipeline.models.operations import Task
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.job_types import QueueJob
from pipeline.runtime.service import Service
from templates_store.base.errors import NotFound, UserError
from templates_store.base.orm import Json, row

log = logging.getLogger(__name__)


class _Interrupted(Exception):
    """The task was cancelled or taken over, or this worker is stopping."""


class TaskRun:
    """One worker's turn at a task. Change `state`, `progress` and `total` inside `step()`."""

    def __init__(self, service: Service, task: Task, until: datetime, stop: threading.Event) -> None:
        self.service, self.id, self.actor = service, task.id, task.actor
        self.state, self.progress, self.total = task.state, task.progress, task.total
        self._until, self._stop = until, stop

    @contextmanager
    def step(self) -> Iterator[Connection]:
        """A transaction that also saves the task's state and renews its lease. Open one at least once a lease."""
        if self._stop.is_set():
            self._save(due_at=clock.now())
            raise _Interrupted
        with self.service.db.write() as conn:
            if conn.scalar(select(Task.id).where(*self._ours()).with_for_update()) is None:
                raise _Interrupted
            yield conn
            until = clock.now() + self.service.settings.lease
            place = {"state": self.state, "progress": self.progress, "total": self.total, "due_at": until}
            conn.execute(update(Task).where(Task.id == self.id).values(place))
        self._until = until

    def rest(self, duration: timedelta) -> None:
        """Ends this turn; the handler is called again after the duration."""
        self._save(due_at=clock.now() + duration)
        raise _Interrupted

    def finish(self, error: str | None = None) -> None:
        self._save(status="failed" if error else "done", error=error, finished_at=clock.now())

    def _save(self, **values: object) -> None:
        with self.service.db.write() as conn:
            conn.execute(update(Task).where(*self._ours()).values(values))

    def _ours(self) -> tuple[ColumnElement[bool], ...]:
        return Task.id == self.id, Task.status == "running", Task.due_at == self._until


def start_task(conn: Connection, kind: str, state: Json, actor: str, total: int | None = None) -> str:
    """Creates a task. Call `service.wake(kind)` after the commit to start it without waiting for the tick."""
    task_id, now = new_id("task"), clock.now()
    values = {"kind": kind, "status": "running", "state": state, "progress": 0, "total": total, "actor": actor}
    conn.execute(insert(Task).values(id=task_id, created_at=now, due_at=now, **values))
    return task_id


def get_task(conn: Connection, task_id: str, kind: str) -> Task:
    if task := row(conn, select(Task).where(Task.id == task_id, Task.kind == kind)):
        return task
    raise NotFound("This task does not exist, or has been cleared away.")


def cancel_task(conn: Connection, task_id: str) -> None:
    running = update(Task).where(Task.id == task_id, Task.status == "running")
    conn.execute(running.values(status="cancelled", finished_at=clock.now()))


def task_job(kind: str, handler: Callable[[TaskRun], None]) -> QueueJob:
    """The job that runs tasks of one kind.

    The handler returns when done, or raises UserError with a message for staff.
    """
    return QueueJob(kind, DueWork(_due(kind).with_only_columns(Task.id)), partial(_drain, kind, handler))


def _due(kind: str) -> Select[Task]:
    return select(Task).where(Task.status == "running", Task.kind == kind, Task.due_at <= NOW).order_by(Task.due_at)


def _drain(kind: str, handler: Callable[[TaskRun], None], service: Service, stop: threading.Event) -> None:
    while not stop.is_set():
        with service.db.write() as conn:
            if not (task := row(conn, _due(kind).limit(1).with_for_update(skip_locked=True), {"now": clock.now()})):
                return
            until = clock.now() + service.settings.lease
            conn.execute(update(Task).where(Task.id == task.id).values(due_at=until))
        _work_on(TaskRun(service, task, until, stop), handler)


def _work_on(run: TaskRun, handler: Callable[[TaskRun], None]) -> None:
    try:
        handler(run)
    except _Interrupted:
        return
    except UNAVAILABLE:
        raise
    except UserError as refusal:
        run.finish(refusal.message)
    except Exception:
        log.exception("Task %s failed", run.id)
        run.finish("Zvonek ran into a fault of its own. The worker's log has the details.")
    else:
        run.finish()
