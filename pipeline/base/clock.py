"""The present time, and time zones."""

from datetime import UTC, datetime
from functools import cache
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, AwareDatetime

from templates_store.base.clock import now as now
from templates_store.base.clock import offset as offset
from templates_store.base.clock import real_now as real_now
from templates_store.base.clock import set_offset as set_offset

# Far enough from the ends of the calendar that adding a duration or a zone's offset cannot overflow.
YEARS = range(1970, 3000)


@cache
def zone_names() -> dict[str, str]:
    return {name.lower(): name for name in sorted(available_timezones() - {"localtime", "Factory"})}


def checked_zone(name: str) -> str:
    if found := zone_names().get(name.strip().lower()):
        return found
    raise ValueError(f"{name[:60]!r} is not a time zone; write one like Europe/Prague")


def zone(name: str | None) -> ZoneInfo:
    return ZoneInfo(name or "UTC")


def _in_utc(moment: datetime) -> datetime:
    if moment.year not in YEARS:
        raise ValueError(f"the year must be from {YEARS[0]} to {YEARS[-1]}")
    return moment.astimezone(UTC)


Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]
ZoneName = Annotated[str, AfterValidator(checked_zone)]
