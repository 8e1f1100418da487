"""Stores the last outcome of each check and each alert route."""

from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import Connection, select

from pipeline.base.db import storable
from pipeline.models.alerts import CheckState
from templates_store.base.orm import Json, rows, upsert

ROUND = "round"


def load_check_states(conn: Connection) -> dict[str, CheckState]:
    return {check_state.name: check_state for check_state in rows(conn, select(CheckState))}


def save_check_state(
    conn: Connection, name: str, at: datetime, error: str | None = None, memory: Json | None = None
) -> bool:
    """Saves an outcome. Returns False, and writes nothing, if another process has saved a newer one."""
    return bool(save_check_states(conn, at, {name: (error, memory or {})}))


def save_check_states(conn: Connection, at: datetime, outcomes: Mapping[str, tuple[str | None, Json]]) -> list[str]:
    """Takes each one's error and memory by name, and returns the names that had no newer outcome."""
    if not outcomes:
        return []
    new = upsert(conn, CheckState).values(
        [
            {"name": name, "ran_at": at, "error": error and storable(error, 500), "memory": memory}
            for name, (error, memory) in outcomes.items()
        ]
    )
    values = {name: new.excluded[name] for name in ("ran_at", "error", "memory")}
    saving = new.on_conflict_do_update(index_elements=["name"], set_=values, where=CheckState.ran_at <= at)
    return list(conn.scalars(saving.returning(CheckState.name)))
