"""Reads a channel's pauses, circuits, caps and due work. It is one query, because every sending commit needs it."""

import json
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, column, text

from pipeline.models.messages import QUEUED
from pipeline.models.status import PRIORITIES
from pipeline.rules.caps import Cap, parse_caps
from templates_store.base.orm import UtcDateTime
from templates_store.base.prepared import Prepared

_NEWEST = f"""SELECT 'due', '{{0}}', '', due_at FROM (SELECT due_at FROM messages WHERE {QUEUED.text}
    AND channel = :channel AND priority = {{0}} AND due_at <= :now ORDER BY due_at DESC LIMIT 1) AS due{{0}}"""
_PARTS = (
    *map(_NEWEST.format, PRIORITIES.values()),
    "SELECT 'pause', scope, '', NULL FROM pauses",
    """SELECT 'circuit', provider, state, NULL FROM circuits
        WHERE channel = :channel AND (failures > 0 OR doubted_at IS NOT NULL)""",
    "SELECT 'caps', '', CAST(value AS text), NULL FROM policies WHERE name = 'caps'",
)


class _Fact(NamedTuple):
    kind: str
    name: str
    value: str
    due_at: datetime


_ALL = Prepared(
    _Fact,
    text(" UNION ALL ".join(_PARTS))
    .bindparams(bindparam("now", type_=UtcDateTime))
    .columns(column("kind"), column("name"), column("value"), column("due_at", UtcDateTime)),
)


@dataclass
class ChannelState:
    channel: str
    due: dict[int, datetime] = field(compare=False)
    """The priorities at which something is due, most urgent first, each with its latest due time."""
    pauses: frozenset[str]
    circuits: dict[str, str]
    """The state of each provider that has failed lately, whose circuit must therefore see every answer."""
    caps: list[Cap]


def read_channel_state(conn: Connection, channel: str, now: datetime) -> ChannelState:
    found: dict[str, dict[str, str]] = {"due": {}, "pause": {}, "circuit": {}, "caps": {}}
    facts = _ALL.run(conn, {"channel": channel, "now": now})
    for each in facts:
        found[each.kind][each.name] = each.value
    caps = _caps(found["caps"].get("", "{}")).get(channel, [])
    due = dict(sorted((int(each.name), each.due_at) for each in facts if each.kind == "due"))
    return ChannelState(channel, due, frozenset(found["pause"]), found["circuit"], caps)


@lru_cache(maxsize=4)
def _caps(stored: str) -> dict[str, list[Cap]]:
    return parse_caps(json.loads(stored))
