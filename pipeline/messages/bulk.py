"""Inserts and updates many message rows at once, together with their rollup deltas and their batch for the feed.

PostgreSQL gets one statement with the rows as a JSON document, which is several times cheaper than binding each value.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC
from functools import lru_cache
from types import NoneType

from pydantic_core import to_json
from sqlalchemy import Connection, bindparam, insert, text, update

from pipeline.feed.entries import write_batch
from pipeline.models.messages import Message
from pipeline.models.tracking import RollupDelta
from templates_store.base.orm import Json, text_array, time_names
from templates_store.base.prepared import Prepared

_MESSAGES = Message.metadata.tables["messages"]
_TIMES = set(time_names(_MESSAGES.columns))
_UPDATE = update(_MESSAGES).where(_MESSAGES.c.id == bindparam("message_id"))
_DELTAS = insert(RollupDelta.metadata.tables["rollup_deltas"])

_DELTA_COLUMNS = "bucket, template_key, brand, channel, provider, version, cohort, domain, measure, count"
_WITH_DELTAS = f"""WITH counted AS (INSERT INTO rollup_deltas ({_DELTA_COLUMNS})
    SELECT {_DELTA_COLUMNS} FROM json_populate_recordset(NULL::rollup_deltas, CAST(:deltas AS json))),
    told AS (INSERT INTO feed_pending (batch) SELECT CAST(:batch AS text) WHERE CAST(:batch AS text) IS NOT NULL)"""
_GIVEN = "json_populate_recordset(NULL::messages, CAST(:rows AS json))"
_INSERT_GIVEN = Prepared(NoneType, text(f"{_WITH_DELTAS} INSERT INTO messages SELECT * FROM {_GIVEN}"))


def insert_messages(conn: Connection, messages: Sequence[Message], deltas: list[Json], batch: str | None) -> None:
    # Columns that are empty in every row stay out, which halves the cost.
    names = [name for name in _MESSAGES.c.keys() if any(getattr(each, name) is not None for each in messages)]  # noqa: SIM118
    if conn.dialect.name == "postgresql":
        _INSERT_GIVEN.run(conn, _documents(messages, names, deltas) | {"batch": batch})
        return
    conn.execute(insert(_MESSAGES), [{name: getattr(message, name) for name in names} for message in messages])
    conn.execute(_DELTAS, deltas)
    write_batch(conn, batch)


def update_messages(
    conn: Connection, written: Sequence[tuple[Message, tuple[str, ...]]], deltas: list[Json], batch: str | None
) -> None:
    """Updates messages. Each comes as it should be afterwards, with the names of the columns that changed."""
    if conn.dialect.name == "postgresql":
        names = tuple(sorted({name for _, changed in written for name in changed}))
        if names:
            messages = [message for message, _ in written]
            ids = text_array(message.id for message in messages)
            _update_given(names).run(conn, _documents(messages, ("id", *names), deltas) | {"ids": ids, "batch": batch})
        return
    groups: dict[tuple[str, ...], list[Json]] = defaultdict(list)
    for message, names in written:
        groups[names].append({"message_id": message.id, **{name: getattr(message, name) for name in names}})
    for names, group in groups.items():
        if names:
            conn.execute(_UPDATE, group)
    if deltas:
        conn.execute(_DELTAS, deltas)
    write_batch(conn, batch)


@lru_cache(maxsize=256)
def _update_given(names: tuple[str, ...]) -> Prepared[None]:
    assignments = ", ".join(f'"{_MESSAGES.c[name].name}" = given."{name}"' for name in names)
    # The ids once more, since the planner cannot see how few rows the document holds.
    these = "messages.id = given.id AND messages.id = ANY(CAST(:ids AS text[]))"
    return Prepared(
        NoneType, text(f"{_WITH_DELTAS} UPDATE messages SET {assignments} FROM {_GIVEN} AS given WHERE {these}")
    )


def _documents(messages: Sequence[Message], names: Sequence[str], deltas: list[Json]) -> dict[str, str]:
    # The columns have no zone, and PostgreSQL would drop an offset without applying it.
    times = _TIMES.intersection(names)
    rows = [{name: fields[name] for name in names} for fields in map(vars, messages)]
    for row in (*rows, *deltas):
        for name in times if "id" in row else ("bucket",):
            if (moment := row[name]) and moment.tzinfo is not UTC:
                row[name] = moment.astimezone(UTC)
    return {"rows": to_json(rows).decode(), "deltas": to_json(deltas).decode()}
