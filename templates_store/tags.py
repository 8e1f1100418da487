"""Hides Jinja tags behind plain words, so that an HTML tool can pass over a template without damaging them."""

import re
import secrets
from typing import NamedTuple

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
TAG = re.compile(
    rf"\{{\{{(?:{_STRING}|[^'\"])*?\}}\}}|\{{%(?:{_STRING}|[^'\"])*?%\}}|\{{#.*?#\}}",
    re.DOTALL,
)
_RAW_OR_TAG = re.compile(rf"\{{%[-+]?\s*raw\s*[-+]?%\}}(.*?)\{{%[-+]?\s*endraw\s*[-+]?%\}}|{TAG.pattern}", re.DOTALL)
_OPENER = re.compile(r"^\{[{%#][-+]?")


class Origin(NamedTuple):
    """Where a tag was written. `field` is empty for the field that is being compiled."""

    line: int
    field: str = ""


class HiddenTags:
    """Every source must already be known to parse."""

    def __init__(self, source: str = "") -> None:
        self.tags: list[str] = []
        self.origins: list[Origin] = []
        self.starts: list[int] = []
        self._prefix = f"zv{secrets.token_hex(4)}t"
        self.token = re.compile(rf"{self._prefix}(\d+)z")
        self.text = self.hide(source)

    def hide(self, source: str, field: str = "") -> str:
        """Hides the tags of one more source, whose text can then be joined to the others."""
        line, counted = 1, 0

        def hidden(found: re.Match[str]) -> str:
            nonlocal line, counted
            if found[1] is not None:
                return found[1]
            line, counted = line + source.count("\n", counted, found.start()), found.start()
            self.tags.append(found[0])
            self.starts.append(found.start())
            self.origins.append(Origin(line, field))
            return f"{self._prefix}{len(self.tags) - 1}z"

        return _RAW_OR_TAG.sub(hidden, source)

    def numbers_in(self, text: str) -> list[int]:
        return [int(number) for number in self.token.findall(text)]

    def found_in(self, text: str) -> list[str]:
        return [self.tags[number] for number in self.numbers_in(text)]

    def restore(self, text: str) -> str:
        return self.token.sub(lambda found: self.tags[int(found[1])], self._defused(text))

    def restore_traced(self, text: str) -> tuple[str, dict[int, Origin]]:
        """Also says where each line's tags were written. Each tag starts a new line, just inside its braces."""
        text, origins = self._defused(text), {}
        line, counted = 1, 0

        def restored(found: re.Match[str]) -> str:
            nonlocal line, counted
            line, counted = line + text.count("\n", counted, found.start()), found.start()
            tag, origin = self.tags[int(found[1])], self.origins[int(found[1])]
            for offset in range(tag.count("\n") + 1):
                line += 1
                origins[line] = Origin(origin.line + offset, origin.field)
            return _OPENER.sub("\\g<0>\n", tag)

        return self.token.sub(restored, text), origins

    def _defused(self, text: str) -> str:
        # A tool may have decoded `&#123;&#123;`, which must not become a tag.
        return re.sub(r"\{(?=[{%#]|" + self._prefix + ")", "{{ '{' }}", text)
