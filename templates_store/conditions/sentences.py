"""Reads a condition back in words. The builder in the browser does the same, and one file of examples tests both."""

import re
from typing import Any

from templates_store.base.orm import Json
from templates_store.conditions.schema import ATTRIBUTES, DATA

VALUES_NAMED = 6
_LABELS = {
    "recipient.id": "id",
    "recipient.email": "e-mail address",
    "recipient.phone": "phone number",
    "recipient.name": "name",
    "recipient.locale": "language",
    "recipient.timezone": "time zone",
    "recipient.created_at": "date added",
}
_VERBS = {
    "is": "is",
    "is_not": "is not",
    "in": "is",
    "contains": "contains",
    "more_than": "is more than",
    "less_than": "is less than",
    "before": "is before",
    "after": "is after",
    "within_last": "is within the last",
    "exists": "is filled in",
    "missing": "is empty",
}
_UNITS = {"s": "second", "m": "minute", "h": "hour", "d": "day"}
_MONTHS = "January February March April May June July August September October November December"


def describe(condition: list[Json]) -> str:
    """A clause to follow "if" or "whose": `plan is “pro” and orders is more than 9`."""
    return _clause(condition, is_inner=False)


def field_label(field: str) -> str:
    words = re.sub(r"[._]+", " ", field.removeprefix(DATA if field.startswith(DATA) else ATTRIBUTES)).strip()
    return _LABELS.get(field) or (f"the event’s {words}" if field.startswith(DATA) else words)


def _clause(part: Any, *, is_inner: bool) -> str:
    if isinstance(part, dict) and "any" not in part:
        return " ".join(filter(None, (field_label(part["field"]), _VERBS[part["op"]], _operand(part))))
    parts, joint = (part, " and ") if isinstance(part, list) else (part["any"], " or ")
    if len(parts) == 1:
        return _clause(parts[0], is_inner=is_inner)
    joined = joint.join(_clause(each, is_inner=True) for each in parts)
    return f"({joined})" if is_inner else joined


def _operand(comparison: Json) -> str:
    op, value = comparison["op"], comparison.get("value")
    if value is None:
        return ""
    if op == "within_last":
        amount, unit = value.strip()[:-1].strip(), _UNITS[value.strip()[-1].lower()]
        return unit if amount == "1" else f"{amount} {unit}s"
    if op != "in":
        return _shown(value, is_quoted=op in ("is", "is_not", "contains"))
    named = [_shown(each, is_quoted=True) for each in value]
    if len(named) > VALUES_NAMED:
        named[VALUES_NAMED - 1 :] = [f"one of {len(named) - VALUES_NAMED + 1} more"]
    return " or ".join(filter(None, (", ".join(named[:-1]), named[-1])))


def _shown(value: Any, *, is_quoted: bool) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return str(value).removesuffix(".0")
    if day := re.fullmatch(r"([0-9]{4})-(0[1-9]|1[0-2])-([0-9]{2})", value):
        return f"{int(day[3])} {_MONTHS.split()[int(day[2]) - 1]} {day[1]}"
    return f"“{value}”" if is_quoted else value
