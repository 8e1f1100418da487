"""Keeps everybody else out of the database while it is upgraded."""

import fcntl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from time import sleep

from sqlalchemy import Connection, exc, func, inspect, select

from pipeline.base import clock
from pipeline.models.operations import Worker
from templates_store.base.errors import Conflict
from templates_store.base.orm import Base

_ADVISORY_LOCK = 0x7A766F6E656B
# A worker writes its heartbeat every second. One that was killed leaves a recent heartbeat, which no longer moves.
LISTEN_SECONDS = 3.0
# Generous, since the worker's machine may have another time.
RECENT = timedelta(minutes=5)
LOCK_TIMEOUT = "10s"
_NO_TIME_LIMITS = """SELECT set_config(name, '0', true) FROM pg_settings
    WHERE name IN ('statement_timeout', 'lock_timeout', 'transaction_timeout')"""


@contextmanager
def file_lock(path: str, before_waiting: Callable[[], None]) -> Iterator[None]:
    with open(path, "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            before_waiting()
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def take_advisory_lock(conn: Connection, before_waiting: Callable[[], None]) -> None:
    if not conn.scalar(select(func.pg_try_advisory_xact_lock(_ADVISORY_LOCK))):
        before_waiting()
        conn.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))


def lift_time_limits(conn: Connection) -> None:
    """For this transaction only. A limit that suits everyday work would end every attempt at the same step."""
    conn.exec_driver_sql(_NO_TIME_LIMITS)


def require_no_workers(conn: Connection) -> None:
    """An older worker would go on sending after the upgrade, blind to the refusals that it moved to new tables."""
    beats = select(Worker.host, Worker.pid, Worker.seen_at).where(Worker.seen_at > clock.real_now() - RECENT)
    if not (before := set(conn.execute(beats))):
        return
    sleep(LISTEN_SECONDS)
    if running := sorted(f"process {each.pid} on {each.host}" for each in set(conn.execute(beats)) - before):
        raise Conflict(
            f"The database needs an upgrade, but an older Zvonek is still working on it: {', '.join(running)}. "
            "Stop every worker and web process, and try again. Nothing has changed."
        )


def lock_tables(conn: Connection) -> None:
    """Takes PostgreSQL's locks first, so that no step waits or deadlocks, and no write slips in between two steps.

    With the schema's version locked too, an older process that starts meanwhile waits, and then refuses to run.
    """
    tables = sorted(set(inspect(conn).get_table_names()) & {"alembic_version", *Base.metadata.tables})
    conn.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_TIMEOUT}'")
    try:
        conn.exec_driver_sql(f"LOCK TABLE {', '.join(tables)}")
    except exc.OperationalError as error:
        # The lock timed out, or met a deadlock.
        if getattr(error.orig, "sqlstate", None) not in ("55P03", "40P01"):
            raise
        raise Conflict(
            "The database needs an upgrade, but another program holds its tables, such as pg_dump or an older Zvonek. "
            "PostgreSQL's pg_stat_activity shows which. Try again when it has ended. Nothing has changed."
        ) from None
    conn.exec_driver_sql("SET LOCAL lock_timeout = 0")
    # Or the server would finish a long step, under these locks, for a process that was killed.
    # PostgreSQL refuses this setting before version 14, and on Windows.
    with suppress(exc.ProgrammingError, exc.DataError), conn.begin_nested():
        conn.exec_driver_sql("SET LOCAL client_connection_check_interval = '1s'")
