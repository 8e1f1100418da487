"""A message's changes of status, as its row holds them.

PostgreSQL writes the whole row again at each change, so an entry is a short list: the microseconds since the message
was made, and then `_FIELDS` without the empty ones at the end. 0.1.0 wrote objects, which are read as they are.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from templates_store.base.orm import Json

_FIELDS = ("status", "provider", "reason", "detail")
_MICROSECOND = timedelta(microseconds=1)


def stored_entry(
    created_at: datetime,
    at: datetime,
    status: str,
    provider: str | None = None,
    reason: str | None = None,
    detail: str | None = None,
) -> list[Any]:
    entry = [(at - created_at) // _MICROSECOND, status, provider or "", reason or "", detail or ""]
    while not entry[-1]:
        entry.pop()
    return entry


def read_history(created_at: datetime, stored: Iterable[Any]) -> list[Json]:
    """Oldest first. Each entry has `at`, and those of `_FIELDS` that are not empty."""
    return [_read_entry(created_at, entry) for entry in stored]


def without_details(created_at: datetime, stored: Iterable[Any]) -> list[Any]:
    return [
        stored_entry(created_at, entry["at"], entry["status"], entry.get("provider"), entry.get("reason"))
        for entry in read_history(created_at, stored)
    ]


def _read_entry(created_at: datetime, entry: Any) -> Json:
    if isinstance(entry, dict):
        return entry | {"at": datetime.fromisoformat(entry["at"])}
    fields = zip(_FIELDS, entry[1:], strict=False)
    return {"at": created_at + entry[0] * _MICROSECOND} | {name: value for name, value in fields if value}
