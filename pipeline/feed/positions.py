"""Gives committed changes their positions, and drops the oldest.

A sequence could not number them as they are written, since PostgreSQL's transactions commit in any order.
"""

import secrets
import zlib
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic_core import from_json
from sqlalchemy import Connection, delete, insert, select, update

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.feed.entries import TYPES
from pipeline.models.feed import FeedBounds, FeedChunk, PendingBatch
from templates_store.base.orm import upsert

REACH = timedelta(days=7)
CHUNK_SIZE = 500
"""A chunk takes whole batches until it has this many changes."""
BATCHES_AT_ONCE = 200
TRIMMED_AT_ONCE = 500

_BITS: dict[str, int] = {name: 1 << place for place, name in enumerate(TYPES)}
_BOUNDS = select(FeedBounds.trimmed, FeedBounds.head)
HAS_PENDING = select(PendingBatch.id).exists()


class Bounds(NamedTuple):
    """The feed holds the positions after `trimmed`, up to `head`. None is left out."""

    trimmed: int = 0
    head: int = 0


def read_bounds(conn: Connection, *, lock: bool = False) -> Bounds:
    return Bounds(*conn.execute(_BOUNDS.with_for_update() if lock else _BOUNDS).first() or ())


def type_bits(types: Iterable[str]) -> int:
    return sum(_BITS[name] for name in set(types))


def place_pending(db: Database) -> bool:
    """Moves the oldest pending batches to the end of the feed. Returns whether more may be waiting."""
    with db.autocommit() as conn:
        if not conn.scalar(select(HAS_PENDING)):
            return False
    with db.write() as conn:
        # This locks the row, so whoever comes second starts from where the first has ended.
        new = upsert(conn, FeedBounds).values(id=1, trimmed=0, head=0)
        locking = new.on_conflict_do_update(index_elements=["id"], set_={"id": 1})
        head = conn.execute(locking.returning(FeedBounds.head)).scalar_one()
        oldest = select(PendingBatch.id, PendingBatch.batch).order_by(PendingBatch.id).limit(BATCHES_AT_ONCE)
        if not (pending := conn.execute(oldest).all()):
            return False
        chunks = _chunks([each.batch for each in pending], head)
        conn.execute(insert(FeedChunk), [vars(chunk) for chunk in chunks])
        # By id and not by range: a lower id may have been committed since.
        conn.execute(delete(PendingBatch).where(PendingBatch.id.in_([each.id for each in pending])))
        conn.execute(update(FeedBounds).values(head=chunks[-1].last))
    return len(pending) == BATCHES_AT_ONCE


def place_all(db: Database) -> None:
    """Afterwards, every change that was committed before the call has a position."""
    while place_pending(db):
        pass


def _chunks(batches: list[str], head: int) -> list[FeedChunk]:
    chunks, first = [], 0
    times: list[datetime] = []
    types: list[str] = []
    for place, batch in enumerate(batches, 1):
        _, at, entries = from_json(batch)
        times.append(datetime.fromisoformat(at))
        types += [entry[0] for entry in entries]
        if len(types) >= CHUNK_SIZE or place == len(batches):
            head += len(types)
            packed = zlib.compress(f"[{','.join(batches[first:place])}]".encode())
            facts = {"size": len(types), "types": type_bits(types), "newest_at": max(times)}
            chunks.append(FeedChunk(last=head, tag=secrets.randbits(31), batches=packed, **facts))
            first, times, types = place, [], []
    return chunks


def expired_through(conn: Connection) -> int | None:
    """The last position of the next chunks to drop, or None if the oldest is still within reach."""
    cutoff, through = clock.now() - REACH, None
    oldest = select(FeedChunk.last, FeedChunk.newest_at).order_by(FeedChunk.last).limit(TRIMMED_AT_ONCE)
    for last, newest_at in conn.execute(oldest).all():
        if newest_at >= cutoff:
            break
        through = last
    return through


def trim(conn: Connection, through: int) -> None:
    conn.execute(update(FeedBounds).where(FeedBounds.trimmed < through).values(trimmed=through))
    conn.execute(delete(FeedChunk).where(FeedChunk.last <= through))
