"""Reads the fields of a provider's JSON, any of which may be missing or of another type than it should be."""

import json
import re
from datetime import UTC, datetime
from typing import Any

from pipeline.base import clock
from pipeline.base.db import storable
from templates_store.base.orm import Json

ID_FIELD = "zvonek_id"
"""The tag, metadata or variable in which a message's id travels to a provider and back."""
APPLE_PROXY = "Mozilla/5.0"
"""The whole user agent of Apple's privacy proxy, which fetches every image whether or not the mail is read."""


def parse_object(text: str | bytes) -> Json | None:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return parsed if isinstance(parsed, dict) else None


def value_at(parent: Any, *path: str) -> Any:
    for name in path:
        parent = parent.get(name) if isinstance(parent, dict) else None
    return parent


def text_at(parent: Any, *path: str) -> str:
    value = value_at(parent, *path)
    return storable(value, 1000) if isinstance(value, str) else ""


def list_at(parent: Any, *path: str) -> list[Any]:
    value = value_at(parent, *path)
    return value if isinstance(value, list) else []


def event_time(stamp: Any) -> datetime:
    """Reads Unix seconds or ISO 8601. A time that is unreadable or in the future is now."""
    now = clock.now()
    try:
        if isinstance(stamp, str) and ":" in stamp:
            written = datetime.fromisoformat(stamp)
            stamp = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
        return min(datetime.fromtimestamp(max(float(stamp), 0), UTC), now)
    except (TypeError, ValueError, OverflowError, OSError):
        return now


def site_of(link: str) -> str:
    """A clicked link may be a signed one, so only its site is kept."""
    found = re.match(r"\s*(https?://)(?:[^/?#]*@)?([^/?#\s]*)", link, re.IGNORECASE)
    return "".join(found.groups()) if found else ""
