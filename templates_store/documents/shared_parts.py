"""Stores layouts, blocks and phrases."""

from typing import Literal

from pydantic import BaseModel
from sqlalchemy import Connection, delete, select

from templates_store.base import clock
from templates_store.base.models import SharedPart
from templates_store.base.orm import Json, upsert

Kind = Literal["layout", "phrase", "block", "block sources", "import mark"]


def read_parts(conn: Connection, kind: Kind) -> dict[str, Json]:
    stored = conn.execute(select(SharedPart.key, SharedPart.value).where(SharedPart.kind == kind))
    return {part.key: part.value for part in stored}


def write_part(conn: Connection, kind: Kind, key: str, part: BaseModel | None, author: str) -> None:
    """Saves a part. None deletes it, which brings back the built-in part with that key."""
    if part is None:
        conn.execute(delete(SharedPart).where(SharedPart.kind == kind, SharedPart.key == key))
        return
    edit = {"value": part.model_dump(mode="json"), "edited_at": clock.now(), "edited_by": author}
    new = upsert(conn, SharedPart).values(kind=kind, key=key, **edit)
    conn.execute(new.on_conflict_do_update(index_elements=["kind", "key"], set_=edit))
