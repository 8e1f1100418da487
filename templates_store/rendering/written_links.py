"""Finds the links that a version's author wrote, and marks them so that they can be told apart once rendered.

The HTML is edited in place and never parsed, because Outlook's buttons stand in comments that a parser would skip.
"""

import hashlib
import re
import secrets
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import lru_cache
from html import unescape
from html.entities import html5
from typing import NamedTuple

from templates_store.engine.tags import RAW_OR_TAG
from templates_store.rendering.renderer import Renderer

UNTRACKED = "data-untracked"
LONGEST_SHOWN = 500

# Random, so that no event's data can hold a mark.
MARK = f"data-zv{secrets.token_hex(4)}-"
_VALUE = r""""[^"]*+"|'[^']*+'|[^\s>]++"""
AFTER_MARK = re.compile(rf"(\w+) (?:((?i:href)\s*=\s*)({_VALUE}))?")
MARKED = re.compile(MARK + AFTER_MARK.pattern)
"""A mark in rendered HTML. Its groups are the link's id, the attribute up to its value, and the value in its quotes."""

_ELEMENT = re.compile(r"""<(?:a|area|v:\w+)(?=[\s\0])((?>[^<>"']|"[^"]*+"|'[^']*+')*+)>""", re.IGNORECASE)
_ATTRIBUTE = re.compile(rf"""([^\s\0="'/]++)(?:\s*=\s*({_VALUE}))?""")
_REFERENCE = re.compile(r"&(?:#[0-9]{1,7};?|#[xX][0-9a-fA-F]{1,6};?|(\w+;))")
_MAY_BE_WEB = re.compile(r"https?(?::|\{)|\{", re.IGNORECASE)
_REFUSAL = re.compile(r"unsubscribe|preferences_url|mute_url", re.IGNORECASE)
_ADDED_LINE_BREAK = re.compile(r"(\{[{%#][-+]?)\n")


class Href(NamedTuple):
    at: int
    value: str
    """As it stands in the HTML, with its quotes."""
    is_untracked: bool


def hrefs(html: str, blanked: str | None = None) -> Iterator[Href]:
    """Every link's address, in order. `blanked` is the same text with NULs wherever nothing is to be looked for."""
    searched = blanked or html
    for element in _ELEMENT.finditer(searched):
        attributes = list(_ATTRIBUTE.finditer(searched, *element.span(1)))
        is_untracked = any(each[1].lower() == UNTRACKED for each in attributes)
        for each in attributes:
            if each[1].lower() == "href" and each[2]:
                yield Href(each.start(), html[each.start(2) : each.end(2)], is_untracked)


def address_in(value: str) -> str:
    """What a browser makes of an `href`. Unlike `html.unescape`, it leaves the `&copy=2` of a query alone."""
    text = value[1:-1] if value[0] in "\"'" else value
    text = _REFERENCE.sub(lambda found: html5.get(found[1], found[0]) if found[1] else unescape(found[0]), text)
    return text.strip().replace("\n", "").replace("\r", "").replace("\t", "")


def before_hrefs(html: str, attribute_for: Callable[[Href], str | None], blanked: str | None = None) -> str:
    """Puts an attribute before each `href` that is given one. No line is added, so errors are still traced."""
    pieces, done = [], 0
    for href in hrefs(html, blanked):
        if attribute := attribute_for(href):
            pieces += [html[done : href.at], f"{attribute} "]
            done = href.at
    return "".join([*pieces, html[done:]])


def with_marks(html: str, id_of: Callable[[Href], str | None], blanked: str | None = None) -> str:
    """Puts a mark before each link that is given an id."""
    return before_hrefs(html, lambda href: (link_id := id_of(href)) and MARK + link_id, blanked)


@dataclass(frozen=True)
class WrittenLinks:
    renderer: Renderer
    """Renders the version with a mark on each of these links. Whoever uses it must replace every `MARKED`."""
    by_id: dict[str, str]
    """Each address as it was written, such as `https://example.com/orders/{{ data.id }}`."""


@lru_cache(maxsize=256)
def written_links(renderer: Renderer) -> WrittenLinks:
    """The links of a version's e-mails that may be tracked. The same address has the same id in every version."""
    by_id: dict[str, str] = {}

    def id_of(href: Href) -> str | None:
        written = " ".join(address_in(_ADDED_LINE_BREAK.sub(r"\1", href.value)).split())
        if href.is_untracked or not _MAY_BE_WEB.match(written) or _REFUSAL.search(written):
            return None
        link_id = hashlib.sha256(written.encode(errors="replace")).hexdigest()[:8]
        by_id[link_id] = written[:LONGEST_SHOWN]
        return link_id

    def marked(fields: dict[str, str]) -> dict[str, str]:
        return fields | {"html": with_marks(fields["html"], id_of, _without_tags(fields["html"]))}

    parts = {
        locale: part.model_copy(update={"fields": marked(part.fields), "digest": part.digest and marked(part.digest)})
        for locale, part in renderer.compiled.parts.get("email", {}).items()
    }
    marking = copy(renderer)
    marking.compiled = renderer.compiled.model_copy(update={"parts": {"email": parts}})
    return WrittenLinks(marking, by_id)


def _without_tags(source: str) -> str:
    """Blanks the Jinja tags, whose quotes and brackets are not the HTML's. A `raw` block's text is HTML."""

    def blanked(found: re.Match[str]) -> str:
        kept = found[1] or ""
        return ("\0" * (found.start(1) - found.start()) + kept if kept else "").ljust(len(found[0]), "\0")

    return RAW_OR_TAG.sub(blanked, source)
