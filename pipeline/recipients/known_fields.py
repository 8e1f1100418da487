"""Finds the fields that recipients really have, with their types and common values, from a sample of them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from pydantic_core import from_json
from sqlalchemy import Connection, Text, cast, select

from pipeline.base.addresses import search_key
from pipeline.models.recipients import Recipient
from pipeline.recipients.segments import fits_anybody
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.base.spelling import is_slip
from templates_store.conditions.schema import ATTRIBUTES, PROFILE_FIELDS, fields_of
from templates_store.conditions.values import is_missing, read_date, read_number, read_text, read_yes_no

SAMPLE = 2000
MOST_CHARACTERS = 2_000_000
MOST_FIELDS = 300
DEEPEST = 3
SHARED_BY = 20
"""A rarer value could point to a person, and editors may not look people up."""
MOST_SUGGESTED = 12

FieldType = Literal["text", "number", "date", "boolean", "list"]
# Any other key, such as an address in a map by address, is more likely a value than a field's name.
_NAME = re.compile(r"(?:[0-9]{1,4}_)?[^\W\d][\w -]{0,119}")
# Many people share a first name, but it is still a name.
_PERSONAL_FIELD = re.compile(
    r"name|jmeno|prijmeni|osloveni|salutation|greeting|mail|phone|telefon|mobil|add?res|street|ulice"
    r"|anrede|stra(ss|ß)e|naam|prenom|nombre|apellido|cognome|nazwisko|priezvisko|(\b|_)(nome?|meno|imie)(\b|_)"
)
# As in `plan_name` and `billing_address_country`, which only sound personal.
_IMPERSONAL_FIELD = re.compile(r"(\b|_)(country|plan|tier|product|status)[ _.]?(name|code)?$")
_PERSONAL_VALUE = re.compile(r"@|[0-9][0-9 ()-]{6,}")


class KnownField(NamedTuple):
    field: str
    type: FieldType
    values: list[str]
    """The commonest first."""


def known_fields(conn: Connection) -> list[KnownField]:
    """The attributes, by name, and then the fields that every recipient has."""
    people: defaultdict[str, list[Any]] = defaultdict(list)
    for locale, timezone, attributes in _sample(conn):
        own = [("recipient.locale", locale), ("recipient.timezone", timezone)]
        for field, value in (*own, *_leaves(attributes, ATTRIBUTES, DEEPEST)):
            if not is_missing(value) and (field in people or len(people) < MOST_FIELDS):
                people[field].append(value)
    attribute_fields = [
        KnownField(field, kind := _commonest_type(values), _common(field, values) if kind in ("text", "list") else [])
        for field, values in sorted(people.items())
        if field.startswith(ATTRIBUTES)
    ]
    return attribute_fields + [
        KnownField(field, "date" if field == "recipient.created_at" else "text", _common(field, people[field]))
        for field in PROFILE_FIELDS
    ]


def refuse_misspelt(conn: Connection, condition: list[Json]) -> None:
    if problem := next(misspelt_attributes(conn, fields_of(condition)), None):
        raise Invalid.field("where", problem)


def misspelt_attributes(conn: Connection, fields: list[str]) -> Iterator[str]:
    """Names each attribute that nobody has, if it is one slip away from one that people do have.

    Any other is let through, since a condition may be written before the app sends its attribute.
    """
    asked = [field for field in fields if field.startswith(ATTRIBUTES)]
    known = [each.field for each in known_fields(conn)] if asked else []
    for field in (each for each in asked if each not in known):
        name = field.removeprefix(ATTRIBUTES)
        meant = [each for each in known if each.startswith(ATTRIBUTES) and is_slip(name, each.removeprefix(ATTRIBUTES))]
        if meant and not fits_anybody(conn, [{"field": field, "op": "exists"}]):
            yield f"no recipient has `{field}`: did you mean `{meant[0]}`?"


def _sample(conn: Connection) -> Iterator[tuple[str | None, str | None, Json]]:
    """Random people, since handles are random, and the newest, who have what the last import added."""
    columns = select(Recipient.id, Recipient.locale, Recipient.timezone, cast(Recipient.attributes, Text))
    seen = set()
    for order, size in ((Recipient.handle.asc(), SAMPLE), (Recipient.created_at.desc(), SAMPLE // 10)):
        room = MOST_CHARACTERS
        with conn.execute(columns.order_by(order).limit(size).execution_options(yield_per=200)) as found:
            for recipient_id, locale, timezone, attributes in found:
                if (room := room - len(attributes)) < 0:
                    break
                if recipient_id not in seen:
                    seen.add(recipient_id)
                    yield locale, timezone, from_json(attributes)


def _leaves(values: Json, prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for name in filter(_NAME.fullmatch, values):
        if not isinstance(values[name], dict):
            yield prefix + name, values[name]
        elif depth > 1:
            yield from _leaves(values[name], f"{prefix}{name}.", depth - 1)


def _commonest_type(values: list[Any]) -> FieldType:
    """An unclear `1.290` or `01/02/2026` and a `-` make no column text, as long as a fifth of it is something else."""
    first = values[:200]
    votes = Counter(kind for each in first if (kind := _type(each)) != "text" or any(map(str.isalpha, str(each))))
    return votes.most_common(1)[0][0] if votes.total() * 5 >= len(first) else "text"


def _type(value: Any) -> FieldType:
    if isinstance(value, list):
        return "list"
    if read_number(value) is not None:
        return "number"
    if read_yes_no(value) is not None:
        return "boolean"
    return "date" if read_date(value) else "text"


def _common(field: str, values: list[Any]) -> list[str]:
    """Takes one value for each person. Of spellings that differ only in case, it gives the first."""
    if _PERSONAL_FIELD.search(name := search_key(field)) and not _IMPERSONAL_FIELD.search(name):
        return []
    people: Counter[str | None] = Counter()
    spellings: dict[str | None, str] = {}
    for value in values:
        items = value if isinstance(value, list) else [value]
        texts = {read_text(each): each.strip() for each in items if isinstance(each, str) and 0 < len(each) <= 60}
        people.update(texts.keys())
        for text, spelling in texts.items():
            spellings.setdefault(text, spelling)
    shared = (spellings[text] for text, count in people.most_common(MOST_SUGGESTED) if text and count >= SHARED_BY)
    return [each for each in shared if not _PERSONAL_VALUE.search(each)]
