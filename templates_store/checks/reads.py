"""Finds where a document reads a field of `data`, and which field names are known."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from templates_store.base.errors import Problem
from templates_store.base.orm import Json
from templates_store.documents.content import DATA
from templates_store.documents.document import Document
from templates_store.documents.shared import Shared
from templates_store.engine.required_fields import Path
from templates_store.engine.tags import tags_in
from templates_store.rendering.compiling import sources_of

MOST_NAMES = 2000


def written_fields(document: Document) -> Iterator[tuple[str, str, str, str]]:
    """Yields the locale, channel, field name and source of every field."""
    for locale, channel, part in document.parts():
        for prefix, written in (("", part), ("digest ", part.digest)):
            for name, source in sources_of(written).items():
                if source:
                    yield locale, channel, prefix + name, source


def rewritten(document: Document, change: Callable[[str, str, str, str], str]) -> Document:
    """A copy in which each field is what `change` makes of the values that `written_fields` yields for it."""
    copy = document.model_copy(deep=True)
    parts = {(locale, str(channel)): part for locale, channel, part in copy.parts()}
    for locale, channel, field, source in written_fields(document):
        part, name = parts[locale, channel], field.removeprefix("digest ")
        written: Any = part if name == field else part.digest
        if name.startswith(DATA):
            written.data[name.removeprefix(DATA)] = change(locale, channel, field, source)
        else:
            setattr(written, name, change(locale, channel, field, source))
    return copy


def line_of(source: str, position: int) -> int:
    return source.count("\n", 0, position) + 1


def where_read(path: Path, text: str, document: Document, shared: Shared) -> Problem:
    """Makes a problem that points at the first tag that reads the path."""
    reads = re.compile(r"\bdata" + "".join(rf"""[\s.\["'\]]+{re.escape(key)}""" for key in path) + r"(?!\w)")
    layouts = (("", "email", f"layout {key}", layout.source) for key, layout in shared.layouts.items())
    blocks = (
        (locale, "email", f"block {key}", text)
        for key, block in shared.blocks.items()
        for locale, text in block.content.items()
    )
    for locale, channel, field, source in (*written_fields(document), *layouts, *blocks):
        if path[-1] in source and (tag := next((each for each in tags_in(source) if reads.search(each[0])), None)):
            return Problem(text, line_of(source, tag.start()), locale, channel, field)
    return Problem(text)


def names_in(values: Iterable[Json]) -> set[str]:
    """The keys in these values, at any depth, except those that look like data themselves, such as addresses."""
    names: set[str] = set()
    pending: list[Any] = list(values)
    while pending and len(names) < MOST_NAMES:
        value = pending.pop()
        if isinstance(value, dict):
            names.update(key for key in value if key.isidentifier())
            pending += value.values()
        elif isinstance(value, list):
            pending += value[:3]
    return names
