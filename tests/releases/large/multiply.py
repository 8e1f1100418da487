"""Makes a large database of release 0.1.0 from copies of the rows that `seed` had it write."""

import hashlib
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import psycopg
from alembic import command

from pipeline.base.ids import new_id
from pipeline.runtime.schema import alembic_config
from tests.site import Site

MESSAGES_IN_A_COPY = 100
PAST, WAITING = datetime(2026, 1, 2, 12, tzinfo=UTC), datetime(2026, 1, 3, 12, tzinfo=UTC)
HISTORY, BUCKET_SECONDS = timedelta(days=25), 300
NOT_MULTIPLIED = ("backlog_samples", "bookmarks", "callback_tallies", "circuits", "pauses")
HASHES = ("handle", "provider_id", "provider_key", "digest_key")


def create_schema(revision, **settings):
    site = Site(**settings)
    with closing(site.service), site.db.write() as conn:
        command.upgrade(alembic_config(conn), revision)


def make_sqlite(folder, messages, waiting_copies):
    """The finished messages cover 25 days, and the waiting work was left two hours ago."""
    create_schema("0001", data_dir=folder)
    stopped, copies = datetime.now(UTC) - timedelta(hours=2), messages // MESSAGES_IN_A_COPY
    periods = {
        "past": (PAST, [stopped - HISTORY * (1 - number / copies) for number in range(copies)]),
        "waiting": (WAITING, [stopped] * waiting_copies),
    }
    with closing(sqlite3.connect(Path(folder, "zvonek.db"), isolation_level=None)) as db:
        db.create_function("sha256", 1, lambda text: hashlib.sha256(text.encode()).hexdigest())
        db.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF; PRAGMA cache_size=-500000")
        seed = Path(__file__).with_name("0.1.0.sql").read_text()
        db.executescript(seed.replace('CREATE TABLE "', 'CREATE TEMP TABLE "'))
        seeded = [name for (name,) in db.execute("SELECT name FROM sqlite_temp_master ORDER BY rowid")]
        db.execute("BEGIN")
        for period, (origin, moments) in periods.items():
            db.execute(f"CREATE TEMP TABLE {period} (tag, shift, old_id, new_id, old_time, new_time)")
            values = (_copy(f"{period[0]}{number:06}", origin, at, number) for number, at in enumerate(moments))
            db.executemany(f"INSERT INTO {period} VALUES (?, ?, ?, ?, ?, ?)", values)
        for name in seeded:
            period, table = name.split(".")
            if period == "set_up" or table in NOT_MULTIPLIED:
                db.execute(f'INSERT OR REPLACE INTO {table} SELECT * FROM "{name}"')
                continue
            columns = db.execute(f"SELECT name, type FROM pragma_table_info('{table}')").fetchall()
            values = ", ".join(_copied(table, *column) for column in columns)
            summed = "ON CONFLICT DO UPDATE SET count = count + excluded.count" if table.endswith("rollups") else ""
            db.execute(f'INSERT INTO {table} SELECT {values} FROM {period} CROSS JOIN "{name}" s WHERE true {summed}')
        db.execute("COMMIT")
        db.execute("PRAGMA journal_mode=WAL")


def _copy(tag, origin, moment, number):
    """A copy moves by whole buckets of the rollups. An id's first ten letters give its time to 64 microseconds."""
    shift = timedelta(seconds=(moment - origin).total_seconds() // BUCKET_SECONDS * BUCKET_SECONDS)
    ids = (new_id("", at)[:11] for at in (origin, origin + shift + timedelta(microseconds=128 * number)))
    return tag, f"{shift.total_seconds():+.0f} seconds", *ids, origin.isoformat(), (origin + shift).isoformat()


def _copied(table, name, kind):
    """The SQL for a column's value in a copy."""
    value = f's."{name}"'
    if kind == "DATETIME":
        day = ", 'start of day'" if table == "daily_domain_rollups" else ""
        return f"datetime({value}, shift{day}) || '.000000'"
    if kind in ("INTEGER", "BIGINT", "BOOLEAN"):
        return "NULL" if name == "id" else value
    if name == "address_hash":
        return "sha256(replace(s.address, 'seedtag', tag))" if table == "suppressions" else f"sha256({value} || tag)"
    if name in HASHES or (table, name) == ("receipts", "id"):
        return f"{value} || tag"
    if name == "id" or name.endswith("_id"):
        value = f"replace({value}, old_id, new_id)"
    elif kind == "JSON":
        value = f"replace(replace({value}, old_id, new_id), old_time, new_time)"
    return f"replace({value}, 'seedtag', tag)"


def copy_to_postgresql(folder, url):
    """Copies a database as it is, at its own schema."""
    with closing(sqlite3.connect(Path(folder, "zvonek.db"))) as source, psycopg.connect(url) as target:
        create_schema(*source.execute("SELECT version_num FROM alembic_version").fetchone(), database_url=url)
        # Spares the checks of foreign keys, and so the tables need no order.
        target.execute("SET session_replication_role = replica")
        indexes = target.execute("SELECT indexname, indexdef FROM pg_indexes WHERE indexname ~ '^ix_'").fetchall()
        target.execute(f"DROP INDEX {', '.join(name for name, _ in indexes)}")
        tables = "SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'alembic_version'"
        for (table,) in target.execute(tables).fetchall():
            rows = source.execute(f"SELECT * FROM {table}")
            columns = ", ".join(f'"{name}"' for name, *_ in rows.description)
            with target.cursor().copy(f"COPY {table} ({columns}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        for _, definition in indexes:
            target.execute(definition)
        serials = "SELECT table_name, column_name FROM information_schema.columns WHERE column_default ~ '^nextval'"
        for table, name in target.execute(serials).fetchall():
            target.execute(f"SELECT setval(pg_get_serial_sequence('{table}', '{name}'), max({name})) FROM {table}")
