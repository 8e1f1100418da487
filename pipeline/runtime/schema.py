"""Migrates the database, and refuses to run against the schema of another release.

Alembic is slow to import, and so is loaded only when there is something to migrate.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, inspect

from pipeline.base.db import UNAVAILABLE, Database
from pipeline.runtime import upgrade_locks
from pipeline.runtime.testing_mark import require_mode, save_mark
from templates_store.base.errors import UserError

if TYPE_CHECKING:
    from alembic.config import Config

_HERE = Path(__file__).parents[1]
# A wheel carries the migrations inside `pipeline`; a checkout keeps them at its root.
MIGRATIONS = _HERE / "_migrations" if (_HERE / "_migrations").is_dir() else _HERE.parent / "migrations"
log = logging.getLogger(__name__)
Report = Callable[[str], None]


class WrongSchema(UserError):
    pass


def alembic_config(conn: Connection | None = None) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": conn})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def migrate(db: Database, report: Report = log.info) -> None:
    """One transaction, so a kill changes nothing. A second run at once waits for the first and finds nothing to do."""
    with _alone(db, report) as conn:
        if found := _revision(conn):
            require_mode(conn, testing=db.testing)
        if found == _head():
            return
        if found:
            _upgrade(conn, found, report)
        else:
            from alembic import command

            command.upgrade(alembic_config(conn), "head")
            if db.testing:
                save_mark(conn, timedelta())
        if db.embedded:
            _describe_indexes(conn)
    if found:
        # The log has grown by all that the upgrade wrote, and would keep that size while this process runs.
        db.empty_log()


def require_current(db: Database) -> None:
    """Sets up an empty database, but never upgrades one that older processes may be using."""
    with db.read() as conn:
        if found := _revision(conn):
            require_mode(conn, testing=db.testing)
    if found is None:
        migrate(db)
    elif found != _head():
        raise WrongSchema(f"The database is at schema {found} and this release needs {_head()}. Run `zvonek migrate`.")


def _upgrade(conn: Connection, found: str, report: Report) -> None:
    from alembic import command
    from alembic.script import ScriptDirectory

    steps = list(ScriptDirectory.from_config(alembic_config()).iterate_revisions("head", found))[::-1]
    lines = (f"Step {number} of {len(steps)}: {step.doc}" for number, step in enumerate(steps, 1))
    config = alembic_config(conn)
    config.attributes["after_step"] = lambda **_: report(next(lines, "Saving the upgrade."))
    report(f"Upgrading the database from schema {found} to {_head()}. If this is stopped, nothing has changed.")
    try:
        if conn.dialect.name == "postgresql":
            upgrade_locks.lock_tables(conn)
        report(next(lines))
        command.upgrade(config, "head")
        if conn.dialect.name == "postgresql":
            # The planner knows nothing of the new columns, and autovacuum may not look for days.
            conn.exec_driver_sql("ANALYZE events, messages, receipts, recipients, suppressions")
    except UNAVAILABLE as error:
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise UserError(f"The upgrade failed, and has changed nothing: {cause}") from None


def _describe_indexes(conn: Connection) -> None:
    """Tells SQLite's planner that many messages share a status or a template, which it would not assume.

    Fixed figures, since a real ANALYZE of a small table would have it scan that table after a large fan-out.
    """
    conn.exec_driver_sql("ANALYZE sqlite_master")
    for index in ("ix_messages_status_dated_at", "ix_messages_template_key_dated_at"):
        conn.exec_driver_sql("DELETE FROM sqlite_stat1 WHERE idx = ?", (index,))
        conn.exec_driver_sql("INSERT INTO sqlite_stat1 VALUES ('messages', ?, '1000000 20000 1')", (index,))
    conn.exec_driver_sql("ANALYZE sqlite_master")


def known_revisions() -> list[str]:
    """Oldest first. A migration's file is named after its revision."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def _head() -> str:
    return known_revisions()[-1]


def _revision(conn: Connection) -> str | None:
    if not inspect(conn).has_table("alembic_version"):
        return None
    found: str | None = conn.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if found and found not in known_revisions():
        raise WrongSchema(f"The database is at schema {found}, made by a newer release than this one. Upgrade Zvonek.")
    return found


@contextmanager
def _alone(db: Database, report: Report) -> Iterator[Connection]:
    """A transaction beside which nobody else migrates, and no worker of an older release runs."""

    def require_stopped(conn: Connection) -> None:
        if _revision(conn) not in (None, _head()):
            upgrade_locks.require_no_workers(conn)

    def say_waiting() -> None:
        report("Waiting for another process, which is checking or upgrading the database.")

    if not db.embedded:
        with db.write() as conn:
            upgrade_locks.lift_time_limits(conn)
            upgrade_locks.take_advisory_lock(conn, say_waiting)
            require_stopped(conn)
            yield conn
        return
    # Switching to WAL fails at once, without waiting, while another process does the same.
    with upgrade_locks.file_lock(f"{db.engine.url.database}.lock", say_waiting):
        with db.read() as conn:
            conn.exec_driver_sql("PRAGMA journal_mode=WAL")
            # Before the transaction, which would hold the heartbeats up.
            require_stopped(conn)
        with db.write() as conn:
            yield conn
