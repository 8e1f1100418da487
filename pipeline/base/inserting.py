"""Inserts many rows at once. PostgreSQL gets them as one JSON document, since binding each value costs far more."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, column, text
from sqlalchemy.orm import InstrumentedAttribute

from templates_store.base.orm import Base, Json, upsert
from templates_store.base.prepared import Prepared


def insert_missing(
    conn: Connection, model: type[Base], rows: Sequence[Json], returning: InstrumentedAttribute[Any]
) -> list[str]:
    """Inserts in order those that conflict with no stored row, and returns one text column of them.

    All rows name the same columns, among them every one with a default in Python. Times must be in UTC.
    """
    if not rows:
        return []
    if conn.dialect.name != "postgresql":
        return list(conn.scalars(upsert(conn, model).on_conflict_do_nothing().returning(returning), rows))
    statement = _statement(model.__tablename__, ", ".join(sorted(rows[0])), returning.key)
    return statement.run(conn, {"rows": to_json(rows).decode()})


@cache
def _statement(table: str, names: str, returning: str) -> Prepared[str]:
    given = f"SELECT {names} FROM json_populate_recordset(NULL::{table}, CAST(:rows AS json))"
    sql = f"INSERT INTO {table} ({names}) {given} ON CONFLICT DO NOTHING RETURNING {returning} AS value"
    return Prepared(lambda value: str(value), text(sql).columns(column("value")))
