"""Which worker processes are alive."""

import os
import socket
from datetime import timedelta

from sqlalchemy import Connection, delete, select

from pipeline import clock
from pipeline.db import Database
from pipeline.ids import new_id
from pipeline.models.operations import Worker
from templates_store.orm import rows, upsert

FORGOTTEN_AFTER = timedelta(days=1)


class Heartbeat:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._row = {
            "id": new_id("worker"),
            "host": socket.gethostname(),
            "pid": os.getpid(),
            "started_at": clock.now(),
        }

    def beat(self) -> None:
        now = clock.now()
        with self._db.write() as conn:
            new = upsert(conn, Worker).values(seen_at=now, **self._row)
            conn.execute(new.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now}))
            conn.execute(delete(Worker).where(Worker.seen_at < now - FORGOTTEN_AFTER))

    def sign_off(self) -> None:
        with self._db.write() as conn:
            conn.execute(delete(Worker).where(Worker.id == self._row["id"]))


def list_workers(conn: Connection) -> list[Worker]:
    return rows(conn, select(Worker).order_by(Worker.seen_at.desc()))
