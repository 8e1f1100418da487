"""Writes events with their addressees and references. On PostgreSQL that is one statement."""

from datetime import UTC
from types import NoneType

from pydantic_core import to_json
from sqlalchemy import Connection, insert, text

from pipeline.messages.weight import weight_of
from pipeline.models.events import Event
from templates_store.base.orm import Json, time_names
from templates_store.base.prepared import Prepared

_TABLES = [Event.metadata.tables[name] for name in ("events", "addressees", "event_references")]
_TIMES = time_names(_TABLES[0].columns)
_INSERTS = [
    f"INSERT INTO {table.name} SELECT * FROM json_populate_recordset(NULL::{table.name}, CAST(:{table.name} AS json))"
    for table in _TABLES
]
_ALL = Prepared(NoneType, text("WITH event AS ({}), named AS ({}) {}".format(*_INSERTS)))


def insert_events(conn: Connection, events: list[Json], addressees: list[Json], references: list[Json]) -> None:
    # In the order of the unique key, so that two batches with the same keys cannot wait for each other.
    in_order = sorted(events, key=lambda event: event.get("idempotency_key") or "")
    given = zip(_TABLES, (list(map(_whole, in_order)), addressees, references), strict=True)
    if conn.dialect.name == "postgresql":
        _ALL.run(conn, {table.name: to_json(rows).decode() for table, rows in given})
        return
    for table, rows in given:
        if rows:
            conn.execute(insert(table), rows)


def _whole(event: Json) -> Json:
    # The columns have no zone, and PostgreSQL would drop an offset without applying it.
    in_utc = {name: event[name].astimezone(UTC) for name in _TIMES if event.get(name)}
    return vars(Event(**event | in_utc | {"weight": weight_of(len(to_json(event["data"])))}))
