"""Pages of the feed, and the cursors between them."""

import re
import struct
import zlib
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import Connection, select

from pipeline.base.db import Database
from pipeline.feed.positions import REACH, place_pending, read_bounds
from pipeline.feed.reading import Change, changes_after
from pipeline.models.feed import FeedChunk
from templates_store.base.errors import Invalid, UserError

_START_AGAIN = (
    "Leave out `cursor` to read from the oldest change that is kept, and skip the ids that you have handled. "
    "GET /messages and GET /suppressions give the present state."
)
_DAMAGED = "use the value of `next` from the page before, or leave it out to read from the oldest change"


class CursorExpired(UserError):
    pass


class ChangePage(NamedTuple):
    changes: list[Change]
    next: str


class _Cursor(NamedTuple):
    position: int
    tag: int

    def encode(self) -> str:
        packed = struct.pack(">qI", *self)
        return f"{packed.hex()}{zlib.crc32(packed):08x}"

    @classmethod
    def decode(cls, text: str) -> "_Cursor":
        if re.fullmatch("[0-7][0-9a-f]{31}", text):
            cursor = cls(*struct.unpack(">qI", bytes.fromhex(text[:24])))
            if cursor.encode() == text:
                return cursor
        raise Invalid.field("cursor", _DAMAGED)


def read_page(db: Database, cursor: str | None, types: Collection[str] | None, limit: int) -> ChangePage:
    """A page is shorter than `limit` only if it holds every change that was committed before the call."""
    start = _Cursor.decode(cursor) if cursor else None
    changes: list[Change] = []
    may_have_more = True
    while may_have_more and len(changes) < limit:
        may_have_more = place_pending(db)
        with db.read() as conn:
            trimmed, head = read_bounds(conn)
            found, position = changes_after(
                conn, start.position if start else trimmed, head, types, limit - len(changes)
            )
            following = _Cursor(position, _tag_at(conn, position) or 0)
            # Last, since the purge may have dropped chunks while they were being read.
            if start:
                _check(conn, start)
        changes, start = changes + found, following
    assert start
    return ChangePage(changes, start.encode())


def _tag_at(conn: Connection, position: int) -> int | None:
    return conn.scalar(select(FeedChunk.tag).where(FeedChunk.last >= position).order_by(FeedChunk.last).limit(1))


def _check(conn: Connection, cursor: _Cursor) -> None:
    tag, trimmed = _tag_at(conn, cursor.position), read_bounds(conn).trimmed
    if cursor.position < trimmed:
        raise CursorExpired(
            f"The feed keeps {REACH.days} days, and has dropped changes after this cursor. {_START_AGAIN}"
        )
    if cursor.position > trimmed and tag != cursor.tag:
        raise CursorExpired(f"This cursor is from another database, or from before a restore. {_START_AGAIN}")
