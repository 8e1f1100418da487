"""Reads changes by position, and looks up whom they are about."""

import zlib
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import Connection, select, union_all

from pipeline.feed.positions import type_bits
from pipeline.models.feed import FeedChunk
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientAlias
from pipeline.models.tracking import Suppression
from templates_store.base.orm import Json, among, row, rows

# Chunks are as small as one change while somebody reads along, and large otherwise.
FIRST_CHUNKS, MOST_CHUNKS = 2, 64

_RECIPIENTS = select(Message.id, Message.recipient_id).where(among(Message.id, "ids"))
_HOLDERS = union_all(
    select(Recipient.handle, Recipient.id).where(among(Recipient.handle, "handles")),
    select(RecipientAlias.handle, RecipientAlias.recipient_id).where(among(RecipientAlias.handle, "handles")),
)


class Change(NamedTuple):
    position: int
    id: str
    type: str
    timestamp: datetime
    data: Json

    def item(self) -> Json:
        """As the API lists it and a webhook posts it."""
        return {"id": self.id, "type": self.type, "timestamp": self.timestamp, "data": self.data}


class _Stored(NamedTuple):
    position: int
    id: str
    at: datetime
    type: str
    values: list[Any]


def changes_after(
    conn: Connection, position: int, head: int, types: Collection[str] | None, limit: int
) -> tuple[list[Change], int]:
    """The first `limit` changes of these types after a position, up to `head`, and the position to go on from."""
    query = select(FeedChunk).where(FeedChunk.last <= head).order_by(FeedChunk.last)
    if types:
        query = query.where(FeedChunk.types.bitwise_and(type_bits(types)) != 0)
    found: list[_Stored] = []
    at_once = FIRST_CHUNKS
    while position < head and (chunks := rows(conn, query.where(FeedChunk.last > position).limit(at_once))):
        for chunk in chunks:
            found += [
                each for each in _unpacked(chunk) if each.position > position and (not types or each.type in types)
            ]
            if len(found) >= limit:
                return _described(conn, found[:limit]), found[limit - 1].position
        position, at_once = chunks[-1].last, min(at_once * 4, MOST_CHUNKS)
    return _described(conn, found), max(position, head)


def changes_at(conn: Connection, positions: Collection[int]) -> list[Change]:
    """Leaves out the positions that the feed has dropped."""
    wanted, found, through = set(positions), list[_Stored](), 0
    for position in sorted(wanted):
        if position > through and (chunk := _chunk_from(conn, position)):
            found += [each for each in _unpacked(chunk) if each.position in wanted]
            through = chunk.last
    return _described(conn, found)


def position_before(conn: Connection, moment: datetime) -> int | None:
    """The position from which reading gives every change since a time, or None if there has been none."""
    chunk = row(conn, select(FeedChunk).where(FeedChunk.newest_at >= moment).order_by(FeedChunk.last).limit(1))
    return next(each.position - 1 for each in _unpacked(chunk) if each.at >= moment) if chunk else None


def time_at(conn: Connection, position: int) -> datetime | None:
    """The time of the change at a position, or of the oldest one if the feed has dropped that."""
    chunk = _chunk_from(conn, position)
    return next(each.at for each in _unpacked(chunk) if each.position >= position) if chunk else None


def _chunk_from(conn: Connection, position: int) -> FeedChunk | None:
    return row(conn, select(FeedChunk).where(FeedChunk.last >= position).order_by(FeedChunk.last).limit(1))


def _unpacked(chunk: FeedChunk) -> Iterator[_Stored]:
    position = chunk.last - chunk.size
    for key, written_at, entries in from_json(zlib.decompress(chunk.batches)):
        at = datetime.fromisoformat(written_at)
        for number, entry in enumerate(entries):
            position += 1
            yield _Stored(position, f"chg_{key}{number:04x}", at, entry[0], entry[1:])


def _described(conn: Connection, found: Sequence[_Stored]) -> list[Change]:
    def subjects(*prefixes: str) -> set[Any]:
        return {each.values[0] for each in found if each.type.startswith(prefixes)} - {None}

    # Message ids and handles cannot be mistaken for each other.
    people: dict[str, str | None] = {}
    suppressions: dict[int, Json] = {}
    if ids := subjects("message."):
        people |= {each.id: each.recipient_id for each in conn.execute(_RECIPIENTS, {"ids": ids})}
    if handles := subjects("preferences.", "device."):
        people |= {each.handle: each.id for each in conn.execute(_HOLDERS, {"handles": handles})}
    if ids := subjects("suppression."):
        held = select(Suppression.id, Suppression.address, Suppression.reason).where(Suppression.id.in_(ids))
        suppressions = {each.id: {"address": each.address, "reason": each.reason} for each in conn.execute(held)}
    return [Change(each.position, each.id, each.type, each.at, _data(each, people, suppressions)) for each in found]


def _data(stored: _Stored, people: dict[str, str | None], suppressions: dict[int, Json]) -> Json:
    match stored.type.partition(".")[0], *stored.values:
        case "message", message, event, template, channel, reason:
            about = {"message": message, "event": event, "template": template}
            return about | {"recipient": people.get(message), "channel": channel, "reason": reason}
        case "suppression", suppression:
            return suppressions[int(suppression)]
        case "preferences", handle:
            return {"recipient": people.get(handle)}
        case "device", handle, device, reason:
            return {"recipient": people.get(handle), "device": device if handle in people else None, "reason": reason}
        case "template", template, version:
            return {"template": template, "version": version}
    raise ValueError(f"the feed holds a change of the unknown type {stored.type}")
