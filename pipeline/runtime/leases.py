"""Leases, by which one process at a time takes a turn at shared work."""

from datetime import timedelta

from sqlalchemy import delete

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.models.operations import Lease
from templates_store.base.orm import upsert


def take_lease(db: Database, name: str, duration: timedelta) -> bool:
    """Returns True to one caller in each `duration`, across all processes."""
    now = clock.now()
    with db.write_one() as conn:
        new = upsert(conn, Lease).values(name=name, until=now + duration)
        taking = new.on_conflict_do_update(
            index_elements=["name"], set_={"until": now + duration}, where=Lease.until <= now
        )
        return conn.execute(taking.returning(Lease.name)).first() is not None


def forget_lapsed(db: Database) -> None:
    with db.write() as conn:
        conn.execute(delete(Lease).where(Lease.until < clock.now() - timedelta(hours=1)))
