"""Migrates the database, and refuses to run against the schema of another release."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, func, select

from pipeline.base.db import Database
from pipeline.runtime.testing_mark import require_mode, save_mark
from templates_store.base.errors import UserError

_HERE = Path(__file__).parents[1]
# A wheel carries the migrations inside `pipeline`; a checkout keeps them at its root.
MIGRATIONS = _HERE / "_migrations" if (_HERE / "_migrations").is_dir() else _HERE.parent / "migrations"
_ADVISORY_LOCK = 0x7A766F6E656B


class WrongSchema(UserError):
    pass


def alembic_config(conn: Connection | None = None) -> Config:
    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(db: Database) -> None:
    """Safe to run twice at once: the second run waits for the first and finds nothing to do."""
    with _alone(db) as conn:
        if found := _revision(conn):
            require_mode(conn, testing=db.testing)
        if found != _head():
            command.upgrade(alembic_config(conn), "head")
            if db.embedded:
                _describe_indexes(conn)
        if db.testing and not found:
            save_mark(conn, timedelta())


def require_current(db: Database) -> None:
    """Sets up an empty database, but never upgrades one that older processes may be using."""
    with db.read() as conn:
        if found := _revision(conn):
            require_mode(conn, testing=db.testing)
    if found is None:
        migrate(db)
    elif found != _head():
        raise WrongSchema(f"The database is at schema {found} and this release needs {_head()}. Run `zvonek migrate`.")


def _describe_indexes(conn: Connection) -> None:
    """Tells SQLite's planner that many messages share a status or a template, which it would not assume.

    Fixed figures, since a real ANALYZE of a small table would have it scan that table after a large fan-out.
    """
    conn.exec_driver_sql("ANALYZE sqlite_master")
    for index in ("ix_messages_status_dated_at", "ix_messages_template_key_dated_at"):
        conn.exec_driver_sql("DELETE FROM sqlite_stat1 WHERE idx = ?", (index,))
        conn.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES ('messages', ?, '1000000 20000 1')", (index,))
    conn.exec_driver_sql("ANALYZE sqlite_master")


def _head() -> str | None:
    return ScriptDirectory.from_config(alembic_config()).get_current_head()


def _revision(conn: Connection) -> str | None:
    found = MigrationContext.configure(conn).get_current_revision()
    known = {script.revision for script in ScriptDirectory.from_config(alembic_config()).walk_revisions()}
    if found and found not in known:
        raise WrongSchema(f"The database is at schema {found}, made by a newer release than this one. Upgrade Zvonek.")
    return found


@contextmanager
def _alone(db: Database) -> Iterator[Connection]:
    if not db.embedded:
        with db.write() as conn:
            conn.execute(select(func.pg_advisory_xact_lock(_ADVISORY_LOCK)))
            yield conn
        return
    # Switching to WAL fails at once, without waiting, while another process does the same.
    with open(f"{db.engine.url.database}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with db.read() as conn:
            conn.exec_driver_sql("PRAGMA journal_mode=WAL")
        with db.write() as conn:
            yield conn
