"""Keyset pagination, so that a page costs the same however deep it lies."""

import json
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic

from pydantic import TypeAdapter
from sqlalchemy import Connection, Select, literal, tuple_
from sqlalchemy.orm import InstrumentedAttribute

from pipeline.base.clock import Moment
from pipeline.base.db import storable
from templates_store.base.errors import Invalid
from templates_store.base.orm import Model, UtcDateTime, rows

_MOMENT: TypeAdapter[datetime] = TypeAdapter(Moment)


@dataclass(frozen=True)
class Page(Generic[Model]):
    items: list[Model]
    next: str | None


def page(
    conn: Connection,
    query: Select[Model],
    keys: Sequence[InstrumentedAttribute[Any]],
    cursor: str | None = None,
    limit: int = 50,
    *,
    descending: bool = True,
) -> Page[Model]:
    """Reads one page. `keys` together must be unique, and should be the last columns of an index."""
    if cursor:
        position = decode_cursor(cursor, keys)
        last = tuple_(*(literal(value, key.type) for key, value in zip(keys, position, strict=True)))
        query = query.where(tuple_(*keys) < last if descending else tuple_(*keys) > last)
    found = rows(conn, query.order_by(*(key.desc() if descending else key for key in keys)).limit(limit + 1))
    if len(found) <= limit:
        return Page(found, None)
    return Page(found[:limit], encode_cursor([getattr(found[limit - 1], key.key) for key in keys]))


def encode_cursor(position: Sequence[object]) -> str:
    return urlsafe_b64encode(json.dumps([str(each) for each in position]).encode()).decode().rstrip("=")


def decode_cursor(cursor: str, keys: Sequence[InstrumentedAttribute[Any]]) -> list[Any]:
    try:
        texts = json.loads(urlsafe_b64decode(cursor[:4000] + "=="))
        return [_value(key, text) for key, text in zip(keys, texts, strict=True)]
    except (ValueError, TypeError, AttributeError, RecursionError):
        raise Invalid.field("cursor", "use the value of `next` from the page before") from None


def _value(key: InstrumentedAttribute[Any], text: str) -> Any:
    if isinstance(key.type, UtcDateTime):
        return _MOMENT.validate_python(text)
    return int(text[:18]) if key.type.python_type is int else storable(text, 320)
