"""Computes when quiet hours end and digests close, in the recipient's time zone. Results are in UTC."""

from collections.abc import Iterator
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from templates_store.base.durations import parse_duration
from templates_store.base.orm import Json
from templates_store.documents.document import WEEKDAYS, DigestRule

CHOSEN_DIGESTS = {"daily": DigestRule(at="08:00"), "weekly": DigestRule(at="08:00", weekday="monday")}
"""The schedules between which a person chooses for a category."""


def _occurrences(at: time, zone: ZoneInfo, now: datetime, folds: tuple[int, ...]) -> Iterator[datetime]:
    today = now.astimezone(zone).date()
    for days in range(9):
        for fold in folds:
            yield datetime.combine(today + timedelta(days=days), at.replace(fold=fold), zone)


def digest_closes(rule: DigestRule, zone: ZoneInfo, now: datetime) -> datetime:
    """When a digest that opens now closes.

    A time that the clocks skip comes an hour later; a repeated one comes once.
    """
    if rule.window:
        return now + parse_duration(rule.window)
    times = _occurrences(time.fromisoformat(rule.at or ""), zone, now, (0,))
    on_the_day = (each.astimezone(UTC) for each in times if rule.weekday in (None, WEEKDAYS[each.weekday()]))
    return next(each for each in on_the_day if each > now)


def quiet_until(quiet_hours: Json, zone: ZoneInfo, now: datetime) -> datetime | None:
    """The end of the quiet hours, if they are on now."""
    begin, end = time.fromisoformat(quiet_hours["from"]), time.fromisoformat(quiet_hours["to"])
    local = now.astimezone(zone).time()
    if not (begin <= local < end if begin <= end else local >= begin or local < end):
        return None
    ends = (each.astimezone(UTC) for each in _occurrences(end, zone, now, (0, 1)))
    return next(each for each in ends if each > now)
