"""Replaces Jinja tags with placeholder words and back, so that HTML tools cannot damage them."""

import re
import secrets
from collections.abc import Callable, Iterator
from typing import NamedTuple

from templates_store.base.errors import BrokenTemplate, Problem

_STRING = r"""'(?>[^'\\]|\\.)*+'|"(?>[^"\\]|\\.)*+\""""
# The `}}` that ends two nested mappings does not end the tag.
_MAPPING = rf"\{{(?>{_STRING}|[^'\"{{}}])*+\}}"
for _ in range(3):
    _MAPPING = rf"\{{(?>{_STRING}|{_MAPPING}|[^'\"{{}}])*+\}}"
TAG = re.compile(
    rf"\{{\{{(?>{_STRING}|{_MAPPING}|[^'\"])*?\}}\}}|\{{%(?:{_STRING}|[^'\"])*?%\}}|\{{#.*?#\}}",
    re.DOTALL,
)
# A `raw` that is never closed runs to the end, or each one after it would search for its end again.
RAW_OR_TAG = re.compile(
    rf"\{{%[-+]?\s*raw\s*[-+]?%\}}(.*?)(?:\{{%[-+]?\s*endraw\s*[-+]?%\}}|\Z)|{TAG.pattern}", re.DOTALL
)
PRINTED = re.compile(r"(\{\{[-+]?\s*+)(.*?)((?<!\s)\s*+-?\}\})", re.DOTALL)
_OPENER = re.compile(r"^\{[{%#][-+]?")
_STYLE_OR_OPENER = re.compile(r"<(/?)(?:mj-)?style\b|\{[{%#]", re.IGNORECASE)
# An id selector, with no `#}` that could be meant to end it before the next `{#` or the end of the style sheet.
_ID_RULE = re.compile(r"\{#[\w\\-](?>(?!#\}|\{#|</(?:mj-)?style).)*+(?!#\})", re.DOTALL | re.IGNORECASE)


def _tags_and_id_rules(source: str) -> Iterator[re.Match[str]]:
    """Every tag and `raw` block in order, and every `{#` that only starts a rule in minified CSS, as in `{#main{`."""
    in_style, done = False, 0
    while found := _STYLE_OR_OPENER.search(source, done):
        done = found.end()
        if found[1] is not None:
            in_style = not found[1]
        elif in_style and _ID_RULE.match(source, found.start()):
            yield found
        elif tag := RAW_OR_TAG.match(source, found.start()):
            yield tag
            done = tag.end()
        else:
            # The source does not parse, which is reported when it is loaded.
            return


def tags_in(source: str) -> Iterator[re.Match[str]]:
    """Each tag outside `raw` blocks, up to the first that is never closed. Searching for `TAG` would be quadratic."""
    return (found for found in _tags_and_id_rules(source) if found[0] != "{#" and found[1] is None)


def with_css_kept(source: str) -> str:
    """The source as Jinja must be given it, so that it does not take `{#main{` in CSS for the start of a comment."""
    pieces, done = [], 0
    for found in _tags_and_id_rules(source) if "{#" in source else ():
        if found[0] == "{#":
            pieces += [source[done : found.start()], "{{ '{' }}#"]
            done = found.end()
    return "".join([*pieces, source[done:]])


def with_tags_changed(source: str, change: Callable[[re.Match[str]], str]) -> str:
    """Replaces each tag and `raw` block. If the source does not parse, all from an unclosed tag on stays as it is."""
    pieces, done = [], 0
    for found in _tags_and_id_rules(source):
        if found[0] != "{#":
            pieces += [source[done : found.start()], change(found)]
            done = found.end()
    return "".join([*pieces, source[done:]])


def check_comments(source: str) -> None:
    """Refuses a comment with a second `{#` in it: the first is then likely to be text, or to have been left open."""
    for found in _tags_and_id_rules(source) if "{#" in source else ():
        if found[0].startswith("{#") and "{#" in found[0][2:-2]:
            first, last = (source.count("\n", 0, at) + 1 for at in found.span())
            words = f"`{{#` starts a comment that would hide everything up to the `#}}` on line {last}"
            raise BrokenTemplate(Problem(f"{words}; end it with its own `#}}`, or write `{{ #` if it is text", first))


class TagOrigin(NamedTuple):
    """Where a tag was written. `field` is empty for the field that is being compiled."""

    line: int
    field: str = ""


class HiddenTags:
    """A text with its tags replaced by placeholders. Every source must already be known to parse."""

    def __init__(self, source: str = "") -> None:
        self.tags: list[str] = []
        self.origins: list[TagOrigin] = []
        self.starts: list[int] = []
        self._prefix = f"zv{secrets.token_hex(4)}t"
        self.token = re.compile(rf"{self._prefix}(\d+)z")
        self.text = self.hide(source)

    def hide(self, source: str, field: str = "", first_line: int = 1) -> str:
        """Hides the tags of one more source, whose text can then be joined to the others."""
        line, counted = first_line, 0

        def hidden(found: re.Match[str]) -> str:
            nonlocal line, counted
            if found[1] is not None:
                return found[1]
            line, counted = line + source.count("\n", counted, found.start()), found.start()
            self.tags.append(found[0])
            self.starts.append(found.start())
            self.origins.append(TagOrigin(line, field))
            return f"{self._prefix}{len(self.tags) - 1}z"

        return with_tags_changed(source, hidden)

    def numbers_in(self, text: str) -> list[int]:
        return [int(number) for number in self.token.findall(text)]

    def found_in(self, text: str) -> list[str]:
        return [self.tags[number] for number in self.numbers_in(text)]

    def line_after(self, before: str) -> int:
        """The written line on which this beginning of the hidden text ends."""
        return 1 + before.count("\n") + sum(tag.count("\n") for tag in self.found_in(before))

    def add_filter(self, number: int, name: str) -> None:
        """Passes what this tag prints through one more filter. Statements and comments are left as they are."""
        if printed := PRINTED.fullmatch(self.tags[number]):
            self.tags[number] = f"{printed[1]}({printed[2]}) | {name}{printed[3]}"

    def restore(self, text: str) -> str:
        return self.token.sub(lambda found: self.tags[int(found[1])], self._defused(text))

    def restore_traced(self, text: str) -> tuple[str, dict[int, TagOrigin]]:
        """Restores the tags, and maps each line to where its tag was written.

        Each tag starts a new line inside its braces.
        """
        text, origins = self._defused(text), {}
        line, counted = 1, 0

        def restored(found: re.Match[str]) -> str:
            nonlocal line, counted
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            tag, origin = self.tags[int(found[1])], self.origins[int(found[1])]
            for offset in range(tag.count("\n") + 1):
                line += 1
                origins[line] = TagOrigin(origin.line + offset, origin.field)
            return _OPENER.sub("\\g<0>\n", tag)

        return self.token.sub(restored, text), origins

    def _defused(self, text: str) -> str:
        # A tool may have decoded `&#123;&#123;`, which must not become a tag.
        return re.sub(r"\{(?=[{%#]|" + self._prefix + ")", "{{ '{' }}", text)
