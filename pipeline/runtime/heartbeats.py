"""Workers' heartbeats, which show which of them are alive."""

import os
import socket
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, select

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.base.ids import new_id
from pipeline.models.operations import Worker
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict
from templates_store.base.orm import rows, upsert

# A worker writes its heartbeat every second, also while it is busy.
SILENT_AFTER = timedelta(seconds=20)
FORGOTTEN_AFTER = timedelta(days=1)


class Heartbeat:
    def __init__(self, db: Database) -> None:
        self._db, self._next_clearing = db, clock.now()
        self._row = {
            "id": new_id("worker"),
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "started_at": clock.now(),
        }

    def beat(self) -> None:
        now = clock.now()
        with self._db.write_one() as conn:
            new = upsert(conn, Worker).values(seen_at=now, **self._row)
            conn.execute(new.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now}))
            if now >= self._next_clearing:
                conn.execute(delete(Worker).where(Worker.seen_at < now - FORGOTTEN_AFTER))
                self._next_clearing = now + timedelta(minutes=10)

    def sign_off(self) -> None:
        with self._db.write() as conn:
            conn.execute(delete(Worker).where(Worker.id == self._row["id"]))


def list_workers(conn: Connection) -> list[Worker]:
    return rows(conn, select(Worker).order_by(Worker.seen_at.desc()))


def is_alive(worker: Worker, now: datetime) -> bool:
    return now - worker.seen_at < SILENT_AFTER


def missing_workers(workers: list[Worker], now: datetime) -> list[Worker]:
    """Returns the workers that fell silent without signing off, unless another has started since to replace each."""
    missing, newcomers = [], sorted(workers, key=lambda worker: worker.started_at)
    for worker in sorted(workers, key=lambda worker: worker.seen_at):
        if not is_alive(worker, now):
            if successor := next((each for each in newcomers if each.started_at > worker.seen_at), None):
                newcomers.remove(successor)
            else:
                missing.append(worker)
    return missing


def forget_worker(conn: Connection, worker_id: str, actor: str) -> None:
    """Takes a silent worker off the list, for when it is not meant to come back."""
    silent = delete(Worker).where(Worker.id == worker_id, Worker.seen_at <= clock.now() - SILENT_AFTER)
    forgotten = conn.execute(silent.returning(Worker.host, Worker.pid)).first()
    if forgotten is None:
        raise Conflict("This worker is running again, or has already been forgotten.")
    audit.record(conn, actor, Action.WORKER_FORGOTTEN, forgotten.host, pid=str(forgotten.pid))
