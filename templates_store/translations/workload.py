"""Bounds what one translator's file may change, since its texts are compiled and shown within a request."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from jinja2 import TemplateSyntaxError

from templates_store.engine.sandbox import TEXT
from templates_store.engine.tags import with_css_kept

MOST_TEXTS = 5000
MOST_CHARACTERS = 4_000_000
# A character in a tag costs hundreds of times as much to check as one outside.
MOST_IN_TAGS = 250_000


def excess(translations: Sequence[str], former_sources: Sequence[str]) -> str | None:
    """The limit that these changed texts pass, if any. A source that has changed since the export is checked too."""
    texts = [*translations, *former_sources]
    if len(translations) > MOST_TEXTS:
        return f"{MOST_TEXTS:,} texts"
    if sum(map(len, texts)) > MOST_CHARACTERS:
        return f"{MOST_CHARACTERS:,} characters"
    if any(total > MOST_IN_TAGS for total in accumulate(size for text in texts for size in _sizes_in_tags(text))):
        return f"{MOST_IN_TAGS:,} characters inside tags"
    return None


def _sizes_in_tags(text: str) -> Iterator[int]:
    # A text that does not parse is reported when it is checked.
    with suppress(TemplateSyntaxError):
        yield from (len(token) for _, kind, token in TEXT.lex(with_css_kept(text)) if kind != "data")
