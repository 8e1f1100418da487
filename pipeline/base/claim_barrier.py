"""Puts a refusal in force before it is answered.

A claim reads a person's refusals and marks their message `sending` in one transaction. On PostgreSQL a refusal can
commit between the two. So every claim holds a lock of its own, and a transaction that has written a refusal waits,
after its commit, for the claims that are open. Whatever is marked `sending` later was judged with the refusal in sight.

A claim never waits here, and the one who does wait holds no rows, so this cannot deadlock or hold up sending.
SQLite needs none of it, since it has one writer at a time.
"""

from types import NoneType
from typing import Any

from sqlalchemy import Connection, Engine, event, text

from templates_store.base.prepared import Prepared

# Any write to these may be a refusal. A test holds the list to the tables that the rules read.
REFUSAL_TABLES = frozenset({"suppressions", "address_opt_outs", "opt_out_exemptions", "reached_goals"})

_LOCK_CLASS = 0x7A76636C
_HOLD = Prepared(
    NoneType, text(f"SELECT pg_advisory_xact_lock({_LOCK_CLASS}, CAST(floor(random() * 2147483647) AS int))")
)
_AWAIT = text(
    f"""SELECT pg_advisory_xact_lock_shared({_LOCK_CLASS}, CAST(objid AS int)) FROM pg_locks
    WHERE locktype = 'advisory' AND classid = {_LOCK_CLASS} AND mode = 'ExclusiveLock' AND granted
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""
)
_MUST_WAIT = "waits_for_claims"


def begin_claim(conn: Connection) -> None:
    """Call it before reading the facts that the rules judge by."""
    if conn.dialect.name == "postgresql":
        _HOLD.run(conn, {})
        # A bounce that a sender records is answered to nobody, and its claimed messages should go at once.
        conn.info[_MUST_WAIT] = False


def await_open_claims(conn: Connection) -> None:
    """Returns when the claims that are open now have ended. The connection must hold no locks."""
    if conn.dialect.name == "postgresql":
        conn.execute(_AWAIT)


def note_refusal(conn: Connection) -> None:
    """Makes this transaction's caller wait for the open claims. Writing to a table of refusals does so by itself."""
    conn.info.setdefault(_MUST_WAIT, True)


def take_note(conn: Connection) -> bool:
    """Whether a refusal was noted on this connection. The note is cleared."""
    return bool(conn.info.pop(_MUST_WAIT, False))


def watch_for_refusals(engine: Engine) -> None:
    """Judges by the statement, so that no way of storing a refusal can forget to wait."""

    @event.listens_for(engine, "after_cursor_execute")
    def watch(conn: Connection, cursor: Any, sql: str, values: Any, context: Any, many: bool) -> None:
        if context.is_crud:
            table = context.compiled.statement.table.name
            # Of a recipient's row only erasure and the choices count. An app may write the rest with every event.
            is_choice = table == "recipients" and (context.isdelete or (context.isupdate and "preferences=" in sql))
            if is_choice or (table == "devices" and context.isdelete) or table in REFUSAL_TABLES:
                note_refusal(conn)
