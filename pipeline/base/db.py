"""Connections and transactions, on PostgreSQL or one SQLite file."""

import json
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from itertools import islice
from typing import Any, TypeVar

from pydantic_core import from_json
from sqlalchemy import URL, Connection, Engine, create_engine, event, exc, make_url

from pipeline.base import claim_barrier, postgresql
from pipeline.base.fifo_lock import FifoLock
from pipeline.base.grouping import Grouper
from pipeline.base.settings import Settings
from templates_store.base.errors import UserError

# What callers catch to mean "the database is not answering just now".
UNAVAILABLE = (exc.OperationalError, exc.InterfaceError, exc.TimeoutError)
BUSY_SECONDS = 30
# The first with RETURNING.
OLDEST_SQLITE = (3, 35)
Item = TypeVar("Item")
Result = TypeVar("Result")

_COMMON: dict[str, Any] = {
    "json_serializer": partial(json.dumps, ensure_ascii=False, separators=(",", ":")),
    "json_deserializer": from_json,
    # Statement values include event data, which may hold secrets and must not reach a log.
    "hide_parameters": True,
    "pool_timeout": BUSY_SECONDS,
    "pool_use_lifo": True,
}


class _Thread(threading.local):
    is_job = False
    holds_place = False


_THREAD = _Thread()


def mark_as_job() -> None:
    """Lets this thread pass the line in which callers wait, so that under load they slow down before sending does."""
    _THREAD.is_job = True


class Database:
    def __init__(self, settings: Settings) -> None:
        self.embedded = settings.database_url is None
        self.testing = settings.testing
        self._writers: AbstractContextManager[None] = FifoLock(1, BUSY_SECONDS) if self.embedded else nullcontext()
        # On SQLite callers queue for writing, so a job waits for one of them at most. On PostgreSQL they queue for
        # connections, and leave a quarter of them to jobs and to callers that need a second one.
        self._callers = FifoLock(1 if self.embedded else settings.database_connections * 3 // 4, BUSY_SECONDS)
        if settings.database_url:
            url, size = make_url(settings.database_url.get_secret_value()), settings.database_connections
            self.engine = postgresql.make_engine(url, pool_size=size, max_overflow=0, **_COMMON)
            claim_barrier.watch_for_refusals(self.engine)
        else:
            self.engine = _sqlite(URL.create("sqlite", database=str(settings.data_file("zvonek.db"))))
        # On SQLite, only `write` ever begins one.
        autocommit = {} if self.embedded else {"isolation_level": "AUTOCOMMIT"}
        self._outside_transactions = self.engine.execution_options(**autocommit)
        self._groupers: dict[object, Grouper[Any, Any]] = {}

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._turn(writes=False), self.engine.connect() as conn:
            if not self.embedded:
                postgresql.configure_transaction(conn)
            yield conn

    @contextmanager
    def autocommit(self) -> Iterator[Connection]:
        """A connection for single queries, which saves the two round trips of a transaction."""
        with self._turn(writes=False), self._outside_transactions.connect() as conn:
            yield conn

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, durable when the block ends. Never nest it, and never call a provider inside it.

        If it stored a refusal, the block ends only when no sender can still be judging without it.
        """
        with self._turn(writes=True), self._writers, self.engine.begin() as conn:
            if self.embedded:
                # Takes the write lock now, so that what the block reads stays true until it commits.
                conn.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                postgresql.configure_transaction(conn)
            # The connection's last transaction may have been rolled back with a note on it.
            claim_barrier.take_note(conn)
            yield conn
            has_refusal = claim_barrier.take_note(conn)
        if has_refusal:
            with self.autocommit() as conn:
                claim_barrier.await_open_claims(conn)

    def write_one(self) -> AbstractContextManager[Connection]:
        """For statements that each stand alone and store no refusal. On PostgreSQL each commits by itself."""
        return self.write() if self.embedded else self.autocommit()

    def together(self, work: Callable[[list[Item]], Sequence[Result]], item: Item) -> Result:
        """Does the work for this item, along with those that other threads give it meanwhile. Hold no connection.

        On SQLite each goes alone: callers share the interpreter with sending there, and in groups would outrun it.
        """
        if self.embedded:
            return work([item])[0]
        grouper: Grouper[Item, Result] = self._groupers.get(work) or self._groupers.setdefault(work, Grouper(work))
        return grouper(item)

    @contextmanager
    def _turn(self, *, writes: bool) -> Iterator[None]:
        # A thread's second connection must not wait behind callers, who may be waiting for its first.
        if _THREAD.is_job or _THREAD.holds_place or (self.embedded and not writes):
            yield
            return
        with self._callers:
            _THREAD.holds_place = True
            try:
                yield
            finally:
                _THREAD.holds_place = False

    def empty_log(self) -> None:
        """Empties SQLite's write-ahead log, which holds former versions of rows. A long reader may prevent it."""
        if self.embedded:
            with self._writers, self.engine.connect() as conn:
                # Writers wait for as long as this waits for readers.
                conn.exec_driver_sql("PRAGMA busy_timeout=500")
                try:
                    conn.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
                finally:
                    conn.exec_driver_sql(f"PRAGMA busy_timeout={BUSY_SECONDS * 1000}")

    def close(self) -> None:
        self.engine.dispose()


def _sqlite(url: URL) -> Engine:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        raise UserError(
            f"Zvonek needs SQLite {needed} or newer, and this Python uses {sqlite3.sqlite_version}. "
            "Install a newer SQLite, or set ZVONEK_DATABASE_URL to use PostgreSQL."
        )
    arguments = {"timeout": BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=arguments, pool_size=20, max_overflow=20, **_COMMON)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for pragma in ("synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def batches(items: Iterable[Item], size: int = 500) -> Iterator[list[Item]]:
    """Splits items into lists short enough for an IN clause on both databases."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def storable(text: str, longest: int) -> str:
    """Truncates another system's text, and removes what PostgreSQL refuses: NUL and lone surrogates."""
    return text[:longest].replace("\0", "").encode(errors="replace").decode()
