"""A chat message as plain text and links, before any service's format."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

TITLE_LENGTH = 200
BODY_LENGTH = 3000
URL_LENGTH = 1000
ELLIPSIS = "…"
# Punctuation after an address belongs to the sentence.
_LINK = re.compile(r"""\bhttps?://\w[^\s<>"]*[^\s<>".,;:!?)\]'…]""", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Piece(NamedTuple):
    text: str
    is_link: bool = False


class Post(NamedTuple):
    title: str
    body: str
    url: str

    @classmethod
    def of(cls, fields: dict[str, str]) -> "Post":
        """Texts are cut to length. The link is whole or left out."""
        url = fields.get("url", "")
        url = inert_url(url) if re.fullmatch(r"https?://\w\S*", url, re.IGNORECASE) else ""
        title, body = (plain(fields.get(name, "")) for name in ("title", "body"))
        return cls(cut(title, TITLE_LENGTH), cut(body, BODY_LENGTH), url if len(url) <= URL_LENGTH else "")

    @property
    def summary(self) -> str:
        """For a phone's notification."""
        return cut(": ".join(filter(None, (self.title, self.body))), 300)


def plain(text: str) -> str:
    return _CONTROLS.sub("", "\n".join(text.splitlines())).strip()


def cut(text: str, length: int) -> str:
    """A link is never cut in two, since its first half would lead somewhere else."""
    if len(text) <= length:
        return text
    end = length - len(ELLIPSIS)
    end = next(
        (link.start() for link in _LINK.finditer(text, 0, length + URL_LENGTH) if link.start() < end < link.end()), end
    )
    return text[:end] + ELLIPSIS


def pieces(text: str) -> Iterator[Piece]:
    """Splits off the web addresses. They become links that show themselves, so no text can disguise one."""
    start = 0
    for link in _LINK.finditer(text):
        if link.start() > start:
            yield Piece(text[start : link.start()])
        yield Piece(inert_url(link[0]), is_link=True)
        start = link.end()
    if start < len(text):
        yield Piece(text[start:])


def inert_url(url: str) -> str:
    """The same address, with every character that could end a link or start a mention percent-encoded."""
    return quote(url, safe="/:?#=&%+,;!$", errors="replace")
