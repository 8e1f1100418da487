"""Writes events with their addressees and references, and their fan-out's progress.

On PostgreSQL each is one statement.
"""

from collections.abc import Collection
from datetime import UTC
from types import NoneType

from pydantic_core import to_json
from sqlalchemy import Connection, bindparam, delete, insert, text, update

from pipeline.messages.weight import weight_of
from pipeline.models.events import Addressee, Event
from templates_store.base.orm import Json, text_array, time_names
from templates_store.base.prepared import Prepared

_TABLES = [Event.metadata.tables[name] for name in ("events", "addressees", "event_references")]
_TIMES = time_names(_TABLES[0].columns)
_INSERTS = [
    f"INSERT INTO {table.name} SELECT * FROM json_populate_recordset(NULL::{table.name}, CAST(:{table.name} AS json))"
    for table in _TABLES
]
_ALL = Prepared(NoneType, text("WITH event AS ({}), named AS ({}) {}".format(*_INSERTS)))
_PROGRESS = ("cursor", "audience", "message_count", "due_at", "fanned_out_at")
# The ids once more, since the planner cannot see how few rows the document holds.
_SAVE_PROGRESS = Prepared(
    NoneType,
    text(f"""WITH finished AS (DELETE FROM addressees WHERE event_id = ANY(CAST(:finished AS text[])))
    UPDATE events SET {", ".join(f"{name} = given.{name}" for name in _PROGRESS)}
    FROM json_populate_recordset(NULL::events, CAST(:rows AS json)) AS given
    WHERE events.id = given.id AND events.id = ANY(CAST(:ids AS text[]))"""),
)
_UPDATE = update(_TABLES[0]).where(_TABLES[0].c.id == bindparam("event_id"))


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


def save_progress(conn: Connection, progress: list[Json], sparing: Collection[str] = ()) -> None:
    """Each has an `event_id` and the columns of `_PROGRESS`, in UTC.

    A finished event's addressees are removed, unless its id is in `sparing`.
    """
    finished = [each["event_id"] for each in progress if each["fanned_out_at"] and each["event_id"] not in sparing]
    if conn.dialect.name == "postgresql":
        rows = to_json([each | {"id": each["event_id"]} for each in progress]).decode()
        ids = text_array(each["event_id"] for each in progress)
        _SAVE_PROGRESS.run(conn, {"rows": rows, "ids": ids, "finished": text_array(finished)})
        return
    conn.execute(_UPDATE, progress)
    if finished:
        conn.execute(delete(Addressee).where(Addressee.event_id.in_(finished)))


def _whole(event: Json) -> Json:
    # The columns have no zone, and PostgreSQL would drop an offset without applying it.
    in_utc = {name: event[name].astimezone(UTC) for name in _TIMES if event.get(name)}
    return vars(Event(**event | in_utc | {"weight": weight_of(len(to_json(event["data"])))}))
