"""What a condition may be. It is kept as the JSON in which it was written.

A condition is a list of parts that must all hold. A part is a comparison, `{"field", "op", "value"}`, or
`{"any": [...]}`, of whose alternatives one must hold. An alternative is a part, or a list of parts that must all hold.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, WithJsonSchema

from templates_store.base.durations import parse_duration
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.base.spelling import did_you_mean
from templates_store.conditions.values import is_missing, read_date, read_number

MOST_PARTS = 50
MOST_LEVELS = 3
MOST_VALUES = 250
LONGEST_TEXT = 500
LONGEST_FIELD = 200

OPS = (
    *("is", "is_not", "in", "contains", "more_than", "less_than"),
    *("before", "after", "within_last", "exists", "missing"),
)
ATTRIBUTES, DATA = "recipient.attributes.", "data."
TEXT_FIELDS = tuple(f"recipient.{name}" for name in ("id", "email", "phone", "name", "locale", "timezone"))
PROFILE_FIELDS = (*TEXT_FIELDS, "recipient.created_at")

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_KEYS = ("field", "op", "value")
_OTHER_NAMES = {
    "is": "= == eq equal equals",
    "is_not": "!= ne neq not not_equal not_equals",
    "in": "one_of any_of",
    "contains": "has includes like",
    "more_than": "> >= gt gte greater greater_than above",
    "less_than": "< <= lt lte below",
    "within_last": "within since",
    "exists": "set is_set present",
    "missing": "empty is_empty not_set",
}


def comparisons(condition: Any) -> Iterator[Json]:
    """Every comparison of a valid condition, in the order in which they are written."""
    if isinstance(condition, list):
        for part in condition:
            yield from comparisons(part)
    elif "any" in condition:
        yield from comparisons(condition["any"])
    else:
        yield condition


def fields_of(condition: list[Json]) -> list[str]:
    return list(dict.fromkeys(each["field"] for each in comparisons(condition)))


def without_data(condition: list[Any]) -> list[Json]:
    """What is left to ask of the recipient if every comparison of `data.` turns out to hold."""
    left = []
    for part in condition:
        if "any" not in part:
            left += [] if part["field"].startswith(DATA) else [part]
        elif all(alternatives := [without_data(each if isinstance(each, list) else [each]) for each in part["any"]]):
            left.append({"any": alternatives})
    return left


def parse_condition(written: Any, name: str, *, with_data: bool = True) -> list[Json]:
    """Validates a condition that no model carries, such as a form's. A refusal names the field `name`."""
    try:
        return _checked(written) if with_data else _about_recipients(_checked(written))
    except ValueError as error:
        raise Invalid.field(name, str(error)) from None


def _checked(written: Any) -> list[Json]:
    if not isinstance(written, list):
        raise ValueError('write a list, such as [{"field": "recipient.attributes.plan", "op": "is", "value": "pro"}]')
    condition = _parts(written, 1)
    if sum(1 for _ in comparisons(condition)) > MOST_PARTS:
        raise ValueError(f"a condition has at most {MOST_PARTS} parts")
    return condition


def _parts(written: list[Any], level: int, *, are_alternatives: bool = False) -> list[Any]:
    if level > MOST_LEVELS:
        raise ValueError(f"a condition has at most {MOST_LEVELS} levels")
    if len(written) > MOST_PARTS:
        raise ValueError(f"a condition has at most {MOST_PARTS} parts")
    if level > 1 and not written:
        raise ValueError("a group needs at least one part")
    return [
        _parts(each, level + 1) if are_alternatives and isinstance(each, list) else _part(each, level)
        for each in written
    ]


def _part(written: Any, level: int) -> Json:
    if not isinstance(written, dict):
        raise ValueError("each part is an object with field, op and value, or with any")
    if "any" in written:
        if len(written) > 1 or not isinstance(written["any"], list):
            raise ValueError("any takes a list of parts, and nothing goes beside it")
        return {"any": _parts(written["any"], level + 1, are_alternatives=True)}
    for key in written:
        if key not in _KEYS:
            hint = did_you_mean(str(key), (*_KEYS, "any")) or "; write field, op and value"
            raise ValueError(f"a part has no `{str(key)[:60]}`{hint}")
    field, op, value = _field(written.get("field")), _op(written.get("op")), written.get("value")
    if op in ("exists", "missing"):
        if value is not None:
            raise ValueError(f"`{op}` on `{field}` takes no value")
        return {"field": field, "op": op}
    try:
        return {"field": field, "op": op, "value": _value(op, value)}
    except ValueError as error:
        raise ValueError(f"`{op}` on `{field}`: {error}") from None


def _field(field: Any) -> str:
    if not isinstance(field, str) or not 0 < len(field) <= LONGEST_FIELD or not field.isprintable():
        raise ValueError(f"each part needs a field of up to {LONGEST_FIELD} characters, such as {ATTRIBUTES}plan")
    names = field.split(".")
    if field in PROFILE_FIELDS or (field.startswith((ATTRIBUTES, DATA)) and all(names)):
        return field
    own = {each.removeprefix("recipient."): each for each in PROFILE_FIELDS}
    if near := did_you_mean(names[-1], own) if len(names) < 3 and names[-1] not in own else "":
        hint = near.replace("`", "`recipient.", 1)
    elif len(names) > 1 and did_you_mean(names[0], ["data"]):
        hint = f": did you mean `{DATA}{'.'.join(names[1:])}`?"
    elif names[-1] in ("", "recipient", "attributes", "data"):
        hint = f"; name one, such as {ATTRIBUTES}plan"
    else:
        hint = f": did you mean `{own.get(names[-1], ATTRIBUTES + names[-1])}`?"
    raise ValueError(f"there is no field `{field}`{hint}")


def _op(op: Any) -> str:
    if op in OPS:
        return str(op)
    if not isinstance(op, str):
        raise ValueError(f"each part needs an op: {', '.join(OPS)}")
    meant = [f": did you mean `{name}`?" for name, others in _OTHER_NAMES.items() if op.lower() in others.split()]
    hint = meant[0] if meant else did_you_mean(op[:60], OPS) or f"; use one of {', '.join(OPS)}"
    raise ValueError(f"there is no op `{op[:60]}`{hint}")


def _value(op: str, written: Any) -> Any:
    if op == "in":
        if not isinstance(written, list) or not 0 < len(written) <= MOST_VALUES:
            raise ValueError(f"give a list of 1 to {MOST_VALUES} values")
        return [_single(each) for each in written]
    value = _single(written)
    if op in ("more_than", "less_than") and read_number(value) is None:
        raise ValueError(f"{value!r} is not clearly a number; write one like 1290.5")
    if op in ("before", "after") and read_date(value) is None:
        raise ValueError(f"{value!r} is not clearly a date; write one like 2026-03-28")
    if op == "within_last" and not parse_duration(str(value)):
        raise ValueError("the time must be longer than zero")
    return value


def _single(value: Any) -> Any:
    if isinstance(value, date):  # TOML has dates of its own.
        return value.isoformat()
    if is_missing(value):
        raise ValueError("give a value, or use the op `missing`")
    if isinstance(value, str):
        if len(value) > LONGEST_TEXT or _UNSTORABLE.search(value):
            raise ValueError(f"a value is plain text of at most {LONGEST_TEXT} characters")
    elif not isinstance(value, bool) and (read_number(value) is None or abs(value) >= 2**63):
        raise ValueError("give one text, number, true or false. For several, use the op `in`")
    return value


def _about_recipients(condition: list[Json]) -> list[Json]:
    for field in fields_of(condition):
        if field.startswith(DATA):
            hint = f"did you mean `{ATTRIBUTES}{field.removeprefix(DATA)}`?"
            raise ValueError(f"a segment has no event, and so no field `{field}`: {hint}")
    return condition


_JSON_SCHEMA = {
    "type": "array",
    "description": "Parts that must all hold. Each has `field`, `op` and mostly `value`, or else only `any`.",
    "maxItems": MOST_PARTS,
    "items": {
        "title": "ConditionPart",
        "type": "object",
        "properties": {
            "field": {"type": "string", "examples": [f"{ATTRIBUTES}plan"]},
            "op": {"type": "string", "enum": list(OPS)},
            "value": {},
            "any": {"type": "array", "items": {}, "description": "Parts, or lists of parts, of which one must hold."},
        },
    },
}

Condition = Annotated[list[Json], BeforeValidator(_checked), WithJsonSchema(_JSON_SCHEMA)]
RecipientCondition = Annotated[Condition, AfterValidator(_about_recipients)]
"""A condition without `data.` fields, as a segment has."""
