"""Checks the `data.` fields of a template's conditions, since a misspelt one would silently skip every message."""

from collections.abc import Iterator, Sequence

from templates_store.base.errors import Problem
from templates_store.base.orm import Json
from templates_store.base.spelling import did_you_mean
from templates_store.conditions.matching import value_at
from templates_store.conditions.schema import DATA, fields_of
from templates_store.documents.document import Document


def unknown_fields(document: Document, events: Sequence[Json]) -> Iterator[Problem]:
    """The fields that neither the sample nor any of these events has. Adding one to the sample vouches for it."""
    for rule in document.rules:
        for text in unknown_in(rule.condition or [], [document.sample, *events]):
            yield Problem(text, channel=rule.channel, field="condition")


def unknown_in(condition: list[Json], events: Sequence[Json]) -> Iterator[str]:
    for field in fields_of(condition):
        *parent, name = field.split(".")
        siblings = (value_at({"data": data}, parent) for data in events)
        known = {key for each in siblings if isinstance(each, dict) for key in each}
        if field.startswith(DATA) and name not in known:
            # Any other key of a real event may be a value, which editors may not see.
            hint = did_you_mean(name, filter(str.isidentifier, known))
            yield f"`{field}` is missing in the sample, and no event has it{hint}"
