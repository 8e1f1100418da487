"""Decides whether a condition holds. It is pure, and no stored value makes it raise."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping
from datetime import date, datetime, timedelta
from typing import Any, Literal, NamedTuple

from templates_store.base.durations import parse_duration
from templates_store.base.orm import Json
from templates_store.conditions.schema import TEXT_FIELDS, comparisons
from templates_store.conditions.values import LONGEST_READ, is_missing, read_date, read_number, read_text, read_yes_no

# An app's clock may run a little ahead of ours.
CLOCK_SKEW = timedelta(minutes=1)
MOST_REMEMBERED = 1000

Kind = Literal["number", "date", "yes_no"]
Test = Callable[[Any], bool]
READERS: dict[Kind, Callable[[object], Any]] = {"number": read_number, "date": read_date, "yes_no": read_yes_no}
# A postcode is not a number, and Norway (NO) is not Niger (NE).
_CODE = re.compile(r"0[0-9]+|\+[0-9 ]{7,}|N[OE]|JA")


class Unreadable(NamedTuple):
    field: str
    kind: Kind


def holds(condition: list[Json] | None, recipient: Mapping[str, Any], data: Json | None, now: datetime) -> bool:
    """Takes a valid condition, and the recipient's columns: `vars(recipient)`. An empty condition holds."""
    return not condition or Matcher(condition, now).holds({"recipient": recipient, "data": data})


class Matcher:
    """A condition made ready for many people. Their `facts` are `{"recipient": …, "data": …}`."""

    def __init__(self, condition: list[Json], now: datetime) -> None:
        self.holds = _test(condition, now)
        asked = ((each["field"], _kind_asked(each)) for each in comparisons(condition))
        self._asked = {Unreadable(field, kind): field.split(".") for field, kind in asked if kind}

    def unreadable(self, facts: Json) -> Iterator[Unreadable]:
        """The fields that have a value, but none that reads as the number, date or yes/no asked for."""
        for asked, path in self._asked.items():
            if not is_missing(value := value_at(facts, path)) and READERS[asked.kind](value) is None:
                yield asked


def value_at(facts: Any, path: list[str]) -> Any:
    for name in path:
        if not isinstance(facts, dict):
            return None
        facts = facts.get(name)
    return facts


def _test(part: Any, now: datetime) -> Test:
    if isinstance(part, list):
        return _group([_test(each, now) for each in part], decisive=False)
    if "any" in part:
        return _group([_test(each, now) for each in part["any"]], decisive=True)
    path, if_missing, test = part["field"].split("."), part["op"] in ("is_not", "missing"), _value_test(part, now)
    # Many people share a text, and reading it costs far more than looking its answer up.
    answers: dict[str, bool] = {}

    def compare(facts: Json) -> bool:
        value = value_at(facts, path)
        if isinstance(value, str) and value in answers:
            return answers[value]
        answer = if_missing if is_missing(value) else test(value)
        if isinstance(value, str) and len(value) <= LONGEST_READ and len(answers) < MOST_REMEMBERED:
            answers[value] = answer
        return answer

    return compare


def _group(tests: list[Test], *, decisive: bool) -> Test:
    """The first test that gives the `decisive` answer ends it. A plain loop, since this runs for every recipient."""

    def judge(facts: Json) -> bool:
        for test in tests:
            if test(facts) == decisive:
                return decisive
        return not decisive

    return tests[0] if len(tests) == 1 else judge


def _value_test(comparison: Json, now: datetime) -> Test:
    op, wanted, is_text = comparison["op"], comparison.get("value", ""), comparison["field"] in TEXT_FIELDS
    compare = operator.gt if op in ("more_than", "after") else operator.lt
    if comparison["field"] == "recipient.locale" and op in ("is", "is_not", "in"):
        speaks = _speaks(wanted if op == "in" else [wanted])
        return lambda value: speaks(value) != (op == "is_not")
    match op:
        case "is" | "in":
            return _one_of(wanted if op == "in" else [wanted], is_text)
        case "is_not":
            equals = _one_of([wanted], is_text)
            return lambda value: not equals(value)
        case "contains":
            equals, text = _one_of([wanted], is_text), read_text(wanted) or ""
            return lambda value: (
                any(map(equals, value)) if isinstance(value, list) else text in (read_text(value) or "")
            )
        case "more_than" | "less_than":
            limit = read_number(wanted) or 0
            return lambda value: (number := read_number(value)) is not None and compare(number, limit)
        case "before" | "after":
            bound = read_date(wanted) or now
            return lambda value: (when := read_date(value)) is not None and compare(*_alike(when, bound))
        case "within_last":
            start, end = now - parse_duration(wanted), now + CLOCK_SKEW
            return lambda value: (
                (when := read_date(value)) is not None
                and operator.ge(*_alike(when, start))
                and operator.le(*_alike(when, end))
            )
    return lambda value: bool(op == "exists")


def _speaks(wanted: list[Any]) -> Test:
    """A language covers its regions, so `de` holds for `de-AT`. A region covers only itself."""

    def spelled(locale: Any) -> str:
        return f"{read_text(locale)}-".replace("_", "-")

    starts = tuple(map(spelled, wanted))
    return lambda value: spelled(value).startswith(starts)


def _one_of(wanted: list[Any], is_text: bool) -> Test:
    texts = set(map(read_text, wanted))
    readings: dict[Kind, set[Any]] = {}
    for each in () if is_text else wanted:
        if kind := _kind_of(each):
            readings.setdefault(kind, set()).add(READERS[kind](each))
    # As text, 1.125 would equal "1.125", which may as well mean 1125.
    texts -= {read_text(each) for each in wanted if isinstance(each, float) and not is_text}

    def equals(value: Any) -> bool:
        if read_text(value) in texts:
            return True
        for kind, among in readings.items():
            read = READERS[kind](value)
            if read in among or (isinstance(read, datetime) and read.date() in among):
                return True
        return False

    return equals


def _kind_of(wanted: Any) -> Kind | None:
    """What a value in a condition reads as, other than text."""
    if isinstance(wanted, str) and _CODE.fullmatch(wanted):
        return None
    return next((kind for kind, read in READERS.items() if read(wanted) is not None), None)


def _kind_asked(comparison: Json) -> Kind | None:
    op, wanted = comparison["op"], comparison.get("value")
    if op in ("more_than", "less_than"):
        return "number"
    if op in ("before", "after", "within_last"):
        return "date"
    if op not in ("is", "is_not", "in") or comparison["field"] in TEXT_FIELDS:
        return None
    # Text that merely looks like a number, such as the size "42" beside "XL", asks for nothing.
    values = wanted if isinstance(wanted, list) else [wanted]
    kinds = {kind if (kind := _kind_of(each)) == "date" or not isinstance(each, str) else None for each in values}
    return kinds.pop() if len(kinds) == 1 else None


def _alike(one: date, other: date) -> tuple[date, date]:
    """Two moments as they are. If either is only a day, the two days."""
    if isinstance(one, datetime) and isinstance(other, datetime):
        return one, other
    return date(one.year, one.month, one.day), date(other.year, other.month, other.day)
