"""Tells the app of a preference that is stored but has no effect, most likely because a name is misspelt."""

from collections.abc import Iterator
from itertools import islice

from sqlalchemy import Connection

from pipeline.recipients.categories import templates_by_category
from pipeline.recipients.preferences import ANY
from templates_store.base.orm import Json
from templates_store.base.spelling import did_you_mean

WARNINGS_GIVEN = 10


def preference_warnings(conn: Connection, patch: Json) -> list[str]:
    """The first few for a valid merge patch. Removing a choice needs none, since that is how a slip is mended."""
    given = [(field, key, value) for field in ("choices", "digests") for key, value in (patch.get(field) or {}).items()]
    named = [(field, key, value) for field, key, value in given if key != ANY and _sets_something(value)]
    return list(islice(_without_effect(conn, named), WARNINGS_GIVEN)) if named else []


def _sets_something(value: Json | str | None) -> bool:
    return any(each is not None for each in value.values()) if isinstance(value, dict) else value is not None


def _refuses(value: Json | str) -> bool:
    return isinstance(value, dict) and False in value.values()


def _without_effect(conn: Connection, named: list[tuple[str, str, Json | str]]) -> Iterator[str]:
    categories = templates_by_category(conn)
    for field, key, value in named:
        if key not in categories:
            yield f"{field}.{key} is stored, but no published template has this category{did_you_mean(key, categories)}"
        elif _refuses(value) and all(document.mandatory for document in categories[key].values()):
            yield f"{field}.{key} is stored, but its templates are mandatory and go all the same"
