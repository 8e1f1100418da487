"""Warnings: probable mistakes that do not stop a message from being sent."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from urllib.parse import urlsplit

from templates_store.base.errors import Problem
from templates_store.checks.reads import line_of, written_fields
from templates_store.checks.urls import unencoded, with_urlencode
from templates_store.documents.content import Email
from templates_store.engine.fields import outline_of
from templates_store.engine.sms import measure
from templates_store.engine.stylesheets import read_attributes
from templates_store.engine.tags import HiddenTags
from templates_store.rendering.blocks import Includer
from templates_store.rendering.markup import RICH_TAGS
from templates_store.rendering.mjml_source import can_inline
from templates_store.rendering.renderer import Rendered, Renderer, sample_variables
from templates_store.rendering.rich_styles import CHOICES

GMAIL_CLIPS_AT = 102_000
PUSH_BYTES = 3000
_ROW_GROUPS = {"thead", "tbody", "tfoot"}
UNENCODED = "is put into a link without being encoded"


@dataclass(frozen=True)
class PhraseGap(Problem):
    key: str = ""


@dataclass(frozen=True)
class BlockGap(Problem):
    key: str = ""


def size_warnings(sizes: dict[str, int]) -> Iterator[Problem]:
    if (size := sizes.get("email", 0)) > GMAIL_CLIPS_AT:
        text = f"the e-mail comes to {size // 1000:,} KB; Gmail hides what is past 102 KB, the unsubscribe link too"
        yield Problem(text, channel="email", field="body")
    if (size := sizes.get("push", 0)) > PUSH_BYTES:
        text = f"the notification comes to {size:,} bytes; a push is cut to fit in about {PUSH_BYTES:,}"
        yield Problem(text, channel="push", field="body")


def source_warnings(renderer: Renderer) -> Iterator[Problem]:
    formats = {locale: part.format for locale, _, part in renderer.document.parts() if isinstance(part, Email)}
    for locale, channel, field, source in written_fields(renderer.document):
        is_html = channel == "email" and field.endswith("body")
        found = [*_in_source(source, field, formats[locale] if is_html else "text")]
        for call in outline_of(source, html=is_html).phrases:
            # A version from 0.1.0 has no copy of a phrase in text that it took for a comment.
            if (phrase := renderer.compiled.shared.phrases.get(call.key)) and phrase.lacking([locale]):
                text = f"the phrase `{call.key}` is not translated into this language"
                yield PhraseGap(text, call.line, locale, channel, field, call.key)
        yield from (Problem(text, line, locale, channel, field) for text, line in found)
        if is_html and renderer.compiled.shared.blocks:
            yield from _in_blocks(renderer, source, locale, field)


def _in_blocks(renderer: Renderer, body: str, locale: str, field: str) -> Iterator[Problem]:
    blocks = renderer.compiled.shared.blocks
    includer = Includer(blocks, locale)
    list(includer.pieces(body))
    for key, source in includer.used.items():
        if blocks[key].lacks(locale):
            yield BlockGap(f"the block `{key}` is not translated into this language", None, locale, "email", field, key)
        for text, line in _in_source(source, "body", "rich"):
            yield Problem(text, line, locale, "email", f"block {key}")


def _in_source(source: str, field: str, format: str) -> Iterator[tuple[str, int]]:
    hidden = HiddenTags(source)
    for number in unencoded(hidden, whole_url=field.endswith("url")):
        tag = hidden.tags[number]
        yield f"`{tag[:80]}` {UNENCODED}; write `{with_urlencode(tag)[:100]}`", hidden.origins[number].line
    if merge := re.search(r"\*\|[A-Z_:]{2,40}\|\*|%%\w{2,40}%%|\[%\w{2,40}%\]", source):
        yield f"`{merge[0]}` is another tool’s variable, and will be sent as it is", line_of(source, merge.start())
    if format == "rich":
        for name, at in sorted(_left_out(hidden.text).items()):
            yield (
                f"`<{name[:40]}>` is not part of the visual format, and is left out",
                hidden.line_after(hidden.text[:at]),
            )
    if format == "mjml":
        for style in re.finditer(r"<mj-style\s+inline[^<>]*+>(.*?)(?:</mj-style|\Z)", hidden.text, re.DOTALL):
            if not can_inline(style[1], hidden):
                words = "these styles stay in the head; to be inlined, they may use tags only as a property’s value"
                yield words, hidden.origins[hidden.numbers_in(style[1])[0]].line


def _left_out(text: str) -> dict[str, int]:
    """The elements that the visual format drops, each with the position of the first."""
    first: dict[str, int] = {}
    for found in re.finditer(r"<([a-zA-Z]\w*)([^<>]*+)", text):
        name, given = found[1].lower(), read_attributes(found[2])
        has_role = any(given.get(key) in values for key, values in CHOICES.get(name, {}).items())
        if name not in RICH_TAGS and name not in _ROW_GROUPS and not has_role:
            first.setdefault(name, found.start())
    return first


def sample_warnings(renderer: Renderer) -> Iterator[Problem]:
    """Warns of problems in the rendered sample. The document must be known to render with it."""
    for locale, channel, part in renderer.document.parts():
        for prefix, count in (("", None), ("digest ", 2))[: 2 if part.digest else 1]:
            variables = sample_variables(renderer.document.sample, locale, count)
            rendered = renderer.render(channel, locale, variables)
            exits = () if renderer.document.mandatory else (variables["unsubscribe_url"], variables["preferences_url"])
            for field, text in _in_rendered(channel, rendered, exits):
                yield Problem(text, None, locale, channel, prefix + field)


def _in_rendered(channel: str, rendered: Rendered, exits: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    fields = rendered.fields
    if channel == "email":
        page = _Page()
        page.feed(fields["html"])
        yield from (("body", text) for text in page.faults)
        if exits and not any(url in fields["html"] for url in exits):
            yield "body", "there is no unsubscribe link; add a link to `{{ unsubscribe_url }}`, or use a layout"
    elif not fields["body"].strip():
        yield "body", "the text is empty"
    elif channel == "sms" and (size := measure(fields["body"])).segments > 1:
        cause = f", partly because of {' '.join(size.costly[:8])}" if size.costly else ""
        yield "body", f"as filled in here, this is billed as {size.segments} SMS{cause}"
    # An app may open its own scheme, or a path of its own site.
    if (url := fields.get("url")) and not re.fullmatch(r"(/|[\w.+-]+:)\S*", url):
        yield "url", f"the link `{url[:80]}` is not a whole address"


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.faults: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: (value or "").strip() for name, value in attrs}
        if tag == "a" and ("href" in given or not given.keys() & {"name", "id"}):
            self._check_url("link", given.get("href", ""))
        elif tag == "img":
            self._check_url("image", source := given.get("src", ""))
            if not given.get("alt") and given.get("role") != "presentation" and given.get("width") != "1":
                self.faults.append(f"the image `{source[:80]}` has no alt text, which shows when images are off")

    def _check_url(self, what: str, url: str) -> None:
        if url == "" or url == "#":
            self.faults.append(f"{'a link' if what == 'link' else 'an image'} has no address")
        elif not url.startswith("#") and not _is_whole(url):
            self.faults.append(f"the {what} `{url[:80]}` is broken; write a whole address, like https://example.com/")


def _is_whole(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    if parts.scheme in ("http", "https"):
        return bool(re.fullmatch(r"[\w.:-]+", parts.hostname or "")) and not re.search(r"^\w+://\w+:?//|\s", url)
    return bool(parts.scheme and "." not in parts.scheme and url.partition(":")[2])
