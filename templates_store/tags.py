"""Hides Jinja tags behind plain words, so that an HTML tool can pass over a template without damaging them."""

import re
import secrets

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
TAG = re.compile(
    rf"\{{\{{(?:{_STRING}|[^'\"])*?\}}\}}|\{{%(?:{_STRING}|[^'\"])*?%\}}|\{{#.*?#\}}",
    re.DOTALL,
)


class HiddenTags:
    """`source` must already be known to parse."""

    def __init__(self, source: str) -> None:
        self.tags: list[str] = []
        self._prefix = f"zv{secrets.token_hex(4)}t"
        self._token = re.compile(rf"{self._prefix}(\d+)z")
        self.text = TAG.sub(self._hide, source)

    def _hide(self, found: re.Match[str]) -> str:
        self.tags.append(found[0])
        return f"{self._prefix}{len(self.tags) - 1}z"

    def found_in(self, text: str) -> list[str]:
        return [self.tags[int(number)] for number in self._token.findall(text)]

    def restore(self, text: str) -> str:
        # The tool may have decoded `&#123;&#123;`, which must not become a tag.
        text = re.sub(r"\{(?=[{%#]|" + self._prefix + ")", "{{ '{' }}", text)
        return self._token.sub(lambda found: self.tags[int(found[1])], text)
