"""Reads a value as a number, a date or yes/no, also from text as people type it. What is ambiguous is not read."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache

LONGEST_READ = 60
YES = frozenset({"yes", "y", "true", "1", "ano", "pravda", "ja", "✓", "✔", "☑", "✅"})
NO = frozenset({"no", "n", "false", "0", "ne", "nepravda", "nein", "☐"})

_CURRENCY = r"(?:kč|czk|€|eur|\$|usd|£|gbp|zł|pln|chf)"
_AMOUNT = re.compile(rf"([+-]?)(?:{_CURRENCY} ?)?([0-9][0-9 '.,]*?)(?:,-)? ?(?:{_CURRENCY}|%)?")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([ '.,])[0-9]{3}(?:\2[0-9]{3})*|[0-9]+)(?:(?!\2)[.,]([0-9]+))?")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_ISO = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_DAY_AND_TIME = re.compile(r"(.*?[0-9])(?:,? ([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?(?: ?([ap])m)?)?")
_DAY_IN_DIGITS = re.compile(r"([0-9]{1,4})([./-]) ?([0-9]{1,2})\2 ?([0-9]{1,4})")
_DAY_FORMS = ("%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_UNIX_TIME = re.compile(r"[1-9][0-9]{8,9}|(?P<milliseconds>1[0-9]{12})")


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip()) or value in ([], {})


def read_text(value: object) -> str | None:
    """Text as it is compared: without case, and with single plain spaces."""
    if isinstance(value, str):
        return " ".join((value if value.isascii() else unicodedata.normalize("NFC", value)).casefold().split())
    return str(value).lower() if isinstance(value, int | float) else None


def read_number(value: object) -> float | None:
    if isinstance(value, str):
        return _number_in(value) if len(value) <= LONGEST_READ else None
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int) and not isinstance(value, bool) else None


def read_yes_no(value: object) -> bool | None:
    text = read_text(value)
    return True if text in YES else False if text in NO else None


def read_date(value: object) -> date | None:
    """A `date` for a day, and an aware `datetime` for a moment. A time without a zone is in UTC."""
    if isinstance(value, datetime):
        return value
    text = str(value) if isinstance(value, int) else value
    return _date_in(text) if isinstance(text, str) and len(text) <= LONGEST_READ else None


@lru_cache(4096)
def _number_in(typed: str) -> float | None:
    amount = _AMOUNT.fullmatch((read_text(typed) or "").replace("\u2212", "-").replace("\u2019", "'"))
    if not amount or _THOUSANDS_OR_DECIMALS.fullmatch(amount[2]) or not (parts := _GROUPED.fullmatch(amount[2])):
        return None
    whole = amount[1] + re.sub("[^0-9]", "", parts[1])
    # A long whole number, such as an id, would lose digits as a float.
    return float(f"{whole}.{parts[3]}") if parts[3] else int(whole)


@lru_cache(4096)
def _date_in(typed: str) -> date | None:
    text = " ".join(typed.split()).removesuffix(" UTC")
    with suppress(ValueError):
        if unix := _UNIX_TIME.fullmatch(text):
            return datetime.fromtimestamp(int(text) / (1000 if unix["milliseconds"] else 1), UTC)
        if _ISO.fullmatch(text):
            return date.fromisoformat(text)
        if _ISO.match(text):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    found = _DAY_AND_TIME.fullmatch(text.lower())
    day = _day_in(found[1]) if found else None
    if not (found and day and found[2]):
        return day
    hour = int(found[2]) % 12 + 12 * (found[5] == "p") if found[5] else int(found[2])
    with suppress(ValueError):
        return datetime.combine(day, time(hour, int(found[3]), int(found[4] or 0)), UTC)
    return None


def _day_in(text: str) -> date | None:
    readings = set()
    if digits := _DAY_IN_DIGITS.fullmatch(text):
        first, mark, second, third = digits.groups()
        orders = [(first, second, third), (third, second, first)]
        # Only with dots does the day come first everywhere.
        orders += [(third, first, second)] if mark != "." else []
        for year, month, day in orders:
            with suppress(ValueError):
                readings |= {date(int(year), int(month), int(day))} if len(year) == 4 else set()
    elif text[-4:].isdigit():
        for form in _DAY_FORMS:
            with suppress(ValueError):
                readings.add(datetime.strptime(text, form).replace(tzinfo=UTC).date())
    return readings.pop() if len(readings) == 1 else None
