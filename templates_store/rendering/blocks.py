"""Puts blocks in the place of the tags that include them. It happens in compiling, so sending knows of no blocks."""

import re
from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.spelling import did_you_mean
from templates_store.documents.blocks import Block
from templates_store.documents.content import FIELD_LIMIT
from templates_store.engine.fields import outline_of
from templates_store.engine.tags import HiddenTags, check_comments

MOST_INCLUDED = 100
_TAG = re.compile(r"""\{\{[-+]?\s*block\(\s*(["'])([^"']*)\1\s*\)\s*-?\}\}""")
_CALL = re.compile(r"(?<![\w.])block\s*\(")
_STRING = re.compile(r"""'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+\"""")
_OPEN_PARAGRAPH = re.compile(r"<p(?:\s[^<>]*+)?>\s*+\Z")
_CLOSED_PARAGRAPH = re.compile(r"\s*+</p>")


class Inclusion(NamedTuple):
    key: str
    """Empty if the tag calls `block` in some other way than `{{ block("key") }}`."""
    line: int
    start: int
    end: int


class Piece(NamedTuple):
    """A stretch of text and where it was written. `field` is empty for the field that is being compiled."""

    text: str
    line: int
    field: str


def key_in(tag: str) -> str | None:
    """The key of the block that a tag includes."""
    return found[2] if (found := _TAG.fullmatch(tag)) else None


def inclusions(source: str) -> list[Inclusion]:
    if not _CALL.search(source):
        return []
    hidden = HiddenTags(source)
    return [
        Inclusion(key_in(tag) or "", origin.line, start, start + len(tag))
        for tag, origin, start in zip(hidden.tags, hidden.origins, hidden.starts, strict=True)
        if not tag.startswith("{#") and _CALL.search(_STRING.sub("", tag))
    ]


def included_keys(sources: Iterable[str]) -> set[str]:
    return {each.key for source in sources for each in inclusions(source)}


def refuse_blocks(source: str) -> None:
    """For every text but an e-mail's body."""
    if found := inclusions(source):
        words = "a block can stand only in an e-mail’s body; to share words here, use a phrase"
        raise BrokenTemplate(Problem(words, found[0].line))


def check_cycles(key: str, blocks: Mapping[str, Block]) -> None:
    """Looks at all locales together, since a missing translation leads from one locale into another."""
    graph, waiting = dict[str, set[str]](), [key]
    while waiting:
        if (each := waiting.pop()) not in graph:
            graph[each] = included_keys(blocks[each].content.values()) & blocks.keys()
            waiting += graph[each]
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        raise BrokenTemplate(_cycle(error.args[1][::-1])) from None


def _cycle(keys: list[str], line: int | None = None) -> Problem:
    through = f", through {' and '.join(f'`{key}`' for key in keys[1:-1])}" if keys[1:-1] else ""
    return Problem(f"the block `{keys[0]}` includes itself{through}", line)


class Includer:
    """Includes blocks in one e-mail body, in one locale."""

    def __init__(self, blocks: Mapping[str, Block], locale: str) -> None:
        self._blocks, self._locale = blocks, locale
        self._count = self._size = 0
        self.used: dict[str, str] = {}
        """The text of each block that has been included, by key."""

    def pieces(self, source: str, within: tuple[str, ...] = ()) -> Iterator[Piece]:
        """The source, with its blocks in place. `within` holds the blocks that lead to it."""
        field, done, line = f"block {within[-1]}" if within else "", 0, 1
        for each in inclusions(source):
            start, end = each.start, each.end
            # A block brings its own paragraphs.
            before, after = _OPEN_PARAGRAPH.search(source, done, start), _CLOSED_PARAGRAPH.match(source, end)
            if before and after:
                start, end = before.start(), after.end()
            yield Piece(source[done:start], line, field)
            try:
                text = self._text(each, within)
            except BrokenTemplate as error:
                raise error.placed(field=field) from None
            yield from self.pieces(text, (*within, each.key))
            done, line = end, line + source.count("\n", done, end)
        yield Piece(source[done:], line, field)

    def _text(self, inclusion: Inclusion, within: tuple[str, ...]) -> str:
        key, line = inclusion.key, inclusion.line
        if not key:
            raise BrokenTemplate(Problem('write `{{ block("key") }}`, with nothing else in the tag', line))
        if not (block := self._blocks.get(key)):
            raise BrokenTemplate(Problem(f"there is no block `{key[:100]}`{did_you_mean(key, self._blocks)}", line))
        if key in within:
            raise BrokenTemplate(_cycle([*within[within.index(key) :], key], line))
        text = block.content[block.locale_for(self._locale)].replace("\r\n", "\n").replace("\r", "\n")
        self._count, self._size = self._count + 1, self._size + len(text.encode())
        if self._count > MOST_INCLUDED or self._size > FIELD_LIMIT:
            raise BrokenTemplate(Problem(f"one e-mail can include {MOST_INCLUDED} blocks, of 1 MB in all", line))
        if key not in self.used:
            # Alone, so that a block cannot close an `if` or a loop of the text around it.
            try:
                check_comments(text)
                outline_of(text, html=True)
            except BrokenTemplate as error:
                raise error.placed(field=f"block {key}") from None
            self.used[key] = text
        return text


def hide_with_blocks(source: str, blocks: Mapping[str, Block], locale: str, hidden: HiddenTags) -> str:
    """The source with its blocks in place and all tags hidden, each traced to where it was written."""
    pieces = Includer(blocks, locale).pieces(source)
    return "".join(hidden.hide(piece.text, piece.field, piece.line) for piece in pieces)
