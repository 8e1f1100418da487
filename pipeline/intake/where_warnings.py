"""Warns of a field in an event's `where` that looks misspelt. Such a field would leave people out without a word."""

import time
from collections.abc import Collection, Iterator
from weakref import WeakKeyDictionary

from pipeline.recipients.known_fields import known_fields
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.base.spelling import is_slip
from templates_store.conditions.schema import ATTRIBUTES, DATA, fields_of

REMEMBERED_SECONDS = 60
KEYS_COMPARED = 300

# Finding them reads a sample of the recipients, which is too much for every call.
_attributes: WeakKeyDictionary[Service, tuple[float, frozenset[str]]] = WeakKeyDictionary()


def misspelt_in_where(service: Service, where: list[Json], data: Json) -> Iterator[str]:
    for field in fields_of(where):
        if field.startswith(DATA) and (meant := _meant_in_data(field, data)):
            yield f"where names `{field}`, which is not in data: did you mean `{meant}`?"
        if field.startswith(ATTRIBUTES) and (
            meant := _meant(field.removeprefix(ATTRIBUTES), _known_attributes(service))
        ):
            yield f"where names `{field}`, which few or no recipients have: did you mean `{ATTRIBUTES}{meant}`?"


def _meant_in_data(field: str, data: Json) -> str | None:
    names = field.split(".")
    for place, name in enumerate(names[1:], 1):
        if name not in data:
            meant = _meant(name, list(data)[:KEYS_COMPARED])
            return meant and ".".join([*names[:place], meant, *names[place + 1 :]])
        if not isinstance(data := data[name], dict):
            break
    return None


def _meant(name: str, known: Collection[str]) -> str | None:
    return None if name in known else min((each for each in known if is_slip(name, each)), default=None)


def _known_attributes(service: Service) -> frozenset[str]:
    until, names = _attributes.get(service, (0, frozenset()))
    if until <= time.monotonic():
        with service.db.read() as conn:
            fields = (each.field for each in known_fields(conn))
            names = frozenset(each.removeprefix(ATTRIBUTES) for each in fields if each.startswith(ATTRIBUTES))
        _attributes[service] = time.monotonic() + REMEMBERED_SECONDS, names
    return names
