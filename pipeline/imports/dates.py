"""Parses the dates in imported lists."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from pipeline.base import clock
from templates_store.conditions.values import read_date

_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def moment(text: str) -> datetime | None:
    """Parses a time, as UTC unless it has a zone, and never later than now. None if it is unreadable or ambiguous."""
    with suppress(ValueError, OverflowError, OSError):
        if (found := _parsed(text[:60])) and found.year in clock.YEARS:
            return min(found if found.tzinfo else found.replace(tzinfo=UTC), clock.now())
    return None


def _parsed(text: str) -> datetime | None:
    if re.fullmatch(r"\d{9,10}", text):
        return datetime.fromtimestamp(int(text), UTC)
    if re.fullmatch(r"\d{5}(\.\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(days=float(text))
    with suppress(ValueError):
        return datetime.fromisoformat(text.removesuffix(" UTC"))
    day = read_date(re.sub(r",? \d\d?:\d\d.*", "", text))
    return datetime(day.year, day.month, day.day, tzinfo=UTC) if day else None
