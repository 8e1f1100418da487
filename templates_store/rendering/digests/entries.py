"""One e-mail as an entry of a built-in digest: whole where there is room, and otherwise its links and first words."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from html import escape, unescape
from html.parser import HTMLParser
from typing import NamedTuple

import nh3

from templates_store.base.errors import BrokenTemplate
from templates_store.base.orm import Json
from templates_store.documents.layouts import Layout
from templates_store.documents.shared import BUILT_INS
from templates_store.engine.plain_text import html_to_text, tidy
from templates_store.rendering.compiling import Compiler
from templates_store.rendering.digests.frame import written_email
from templates_store.rendering.digests.words import shortened
from templates_store.rendering.markup import flattened
from templates_store.rendering.renderer import Renderer

# Gmail clips a mail whose HTML is over 102 KB. The rest is left for a provider's own additions.
MOST_BYTES = 95_000
# A provider that tracks clicks replaces each link with a longer one.
LINK_ALLOWANCE = 400
LONGEST_SUBJECT = 200
LONGEST_LABEL = 80
LONGEST_EXCERPT = 800
MOST_LINKS = 100

_NO_LAYOUT = Layout(key="none", name="None", source="{{ content }}")
# It starts at the sign, since a pattern that starts with a choice of words is many times slower.
_SCHEME = re.compile(r"""=(?:(?<=href=)|(?<=src=))["']?([a-z][a-z0-9+.-]{0,30}):""", re.IGNORECASE)
_ATTRIBUTES = {
    "*": {"style", "dir", "lang", "align", "valign", "width", "height", "bgcolor", "role", "title", "hidden"},
    "a": {"href"},
    "font": {"color", "face", "size"},
    "img": {"src", "alt", "border"},
    "ol": {"start"},
    "table": {"border", "cellpadding", "cellspacing"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_HEADING = re.compile(r"<h[12]\b[^<>]*>([^<>]*)</h[12]>")
# As the cleaner writes it.
_WIDE_TABLE = re.compile(r'''(<table(?: [a-z]+="[^"]*+")*? width=)"(?:[4-9]\d\d|\d{4})"''')
_ANCHOR = re.compile(r"</?a\b[^<>]*>")
_ENTRY = (
    '<div style="margin:20px 0 0;padding:20px 0 4px;border-top:1px solid #e2e4ea">'
    '<p style="margin:0 0 12px;font-size:17px;font-weight:700;line-height:1.3">{}</p>{}</div>'
)
_PARAGRAPH = '<p style="margin:0 0 16px">{}</p>'


def _cleaned(html: str) -> str:
    """Closes what a message left open, and drops its head, whose styles would apply to the other messages too."""
    cleaned = nh3.clean(
        flattened(html),
        tags=nh3.ALLOWED_TAGS | {"font", "tfoot"},
        clean_content_tags={"script", "style", "title"},
        attributes=_ATTRIBUTES,
        link_rel=None,
        # An app's own scheme makes a link like any other.
        url_schemes={scheme.lower() for scheme in _SCHEME.findall(html)} - {"javascript", "vbscript"}
        | {"http", "https"},
    )
    # A table that was built for a whole page must fit the digest's column.
    return _WIDE_TABLE.sub(r'\1"100%"', cleaned)


class Shown(NamedTuple):
    html: str
    text: str


@dataclass(frozen=True)
class Scale:
    """Weighs HTML in bytes. Signed links count as nothing, so that a digest is cut alike where they are masked."""

    signed_links: tuple[str, ...]

    def without_signed_links(self, text: str) -> str:
        for link in self.signed_links:
            text = text.replace(link, "")
        return text

    def weigh(self, html: str) -> int:
        return len(self.without_signed_links(html).encode(errors="replace")) + LINK_ALLOWANCE * html.count(" href=")


class _Excerpt(NamedTuple):
    words: str
    links: dict[str, str]
    """The label of each address."""


def _excerpt_of(html: str, scale: Scale) -> _Excerpt:
    anchors = _Anchors(scale)
    anchors.feed(html)
    start = scale.without_signed_links(_ANCHOR.sub("", html))[: 4 * MOST_BYTES]
    return _Excerpt(shortened(tidy(html_to_text(_cleaned(start))), LONGEST_EXCERPT), anchors.links)


@dataclass(frozen=True)
class DigestEntry:
    """It keeps nothing that a digest could not hold, however large the message is."""

    subject: str
    whole: Shown | None
    weight: int
    content: str | _Excerpt
    """An excerpt costs far more than the rest, so HTML that may be shown whole is kept until one is needed."""

    @classmethod
    def of(cls, subject: str, html: str, text: str, scale: Scale) -> "DigestEntry":
        subject, html = shortened(subject, LONGEST_SUBJECT), _cleaned(html).strip()
        # Many mails open with their subject as a heading, which the entry has already.
        if (heading := _HEADING.match(html)) and unescape(heading[1]).split() == subject.split():
            html, text = html[heading.end() :], text.lstrip().removeprefix(subject).lstrip()
        whole = Shown(_ENTRY.format(escape(subject), html), f"{subject}\n\n{shortened(text, MOST_BYTES)}")
        if (weight := scale.weigh(whole.html)) <= MOST_BYTES:
            return cls(subject, whole, weight, html)
        return cls(subject, None, weight, _excerpt_of(html, scale))

    def within(self, room: int, scale: Scale, link_colour: str) -> Shown:
        if self.whole and self.weight <= room:
            return self.whole
        words, labels = _excerpt_of(self.content, scale) if isinstance(self.content, str) else self.content
        room -= scale.weigh(_ENTRY.format(escape(self.subject), 2 * _PARAGRAPH))
        # Links come before words, but leave the words a share.
        for_words = min(room // 3, len(_as_html(words).encode()))
        links: list[str] = []
        lines: list[str] = []
        for address, label in labels.items():
            label = shortened(" ".join(label.split()) or address, LONGEST_LABEL) or address[:LONGEST_LABEL]
            link = f'<a href="{escape(address)}" style="color:{link_colour}">{escape(label)}</a><br>'
            if scale.weigh(link) <= room - (for_words if links else 0):
                room -= scale.weigh(link)
                links.append(link)
                lines.append(address if label == address else f"{label} ({address})")
        while words and (size := len(_as_html(words).encode())) > room:
            words = shortened(words, min(len(words) - 1, len(words) * max(room, 0) // size))
        paragraphs = [_PARAGRAPH.format(each) for each in (_as_html(words), "".join(links)) if each]
        text = "\n\n".join(filter(None, (self.subject, words, "\n".join(lines))))
        return Shown(_ENTRY.format(escape(self.subject), "".join(paragraphs)), text)


def _as_html(words: str) -> str:
    return escape(words).replace("\n", "<br>")


class _Anchors(HTMLParser):
    """Collects the links of cleaned HTML, less the signed ones, which the frame has."""

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self.links: dict[str, str] = {}
        self._scale, self._open = scale, ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "img":
            self.handle_data(dict(attrs).get("alt") or "")
        elif tag == "a" and len(self.links) < MOST_LINKS:
            address = dict(attrs).get("href") or "#"
            is_own = not address.startswith("#") and self._scale.without_signed_links(address) == address
            if is_own and len(address) <= MOST_BYTES // 20 and address not in self.links:
                self._open, self.links[address] = address, ""

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._open = ""

    def handle_data(self, data: str) -> None:
        if self._open:
            self.links[self._open] = (self.links[self._open] + data)[: 4 * LONGEST_LABEL]


def entry_of(renderer: Renderer, locale: str | None, variables: Json, scale: Scale) -> DigestEntry:
    """Raises BrokenTemplate if the message does not render."""
    locale = renderer.locale_for("email", locale)
    try:
        fields = _content_renderer(renderer, locale).render("email", locale, variables).fields
    except BrokenTemplate:
        # The content may read a variable that its layout sets.
        fields = renderer.render("email", locale, variables).fields
    return DigestEntry.of(fields["subject"], fields["html"], fields["text"], scale)


@lru_cache(maxsize=64)
def _content_renderer(renderer: Renderer, locale: str) -> Renderer:
    """Renders a version's e-mail without its layout. One that has none renders as it is."""
    email, shared = written_email(renderer, locale), renderer.compiled.shared
    if email is None or not (email.layout or email.format == "rich"):
        return renderer
    parts = {"layouts": {_NO_LAYOUT.key: _NO_LAYOUT}, "brand": shared.brand or BUILT_INS.brand}
    compiler = Compiler(renderer.document, shared.model_copy(update=parts))
    with suppress(BrokenTemplate):
        bare = email.model_copy(update={"layout": _NO_LAYOUT.key, "preheader": None, "digest": None})
        compiler.add(locale, "email", bare)
        # Its dates and numbers must come out as they do in the version itself.
        return Renderer(
            renderer.document, compiler.compiled.model_copy(update={"revision": renderer.compiled.revision})
        )
    return renderer
