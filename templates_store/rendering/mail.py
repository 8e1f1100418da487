"""Builds an e-mail's HTML source from its body, format, layout and preheader."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from html import escape

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.spelling import did_you_mean
from templates_store.documents.blocks import Block
from templates_store.documents.brand import BrandColours
from templates_store.documents.content import BODY_TAG, Email, EmailDigest
from templates_store.documents.layouts import DEFAULT, Layout
from templates_store.documents.locales import direction, language_tag, start_side
from templates_store.documents.shared import Shared
from templates_store.engine.fields import outline_of
from templates_store.engine.plain_text import derive_text
from templates_store.engine.tags import HiddenTags, TagOrigin, check_comments, with_css_kept
from templates_store.rendering.blocks import hide_with_blocks, key_in, refuse_blocks
from templates_store.rendering.markup import mjml_to_html, rich_to_html

COLOURS = "_brand_colours"
"""The variable that styles read. It is not `brand`, since a template may give that name to something of its own."""
_SLOT = re.compile(r"\{\{-?\s*content\s*-?\}\}")
_NOT_TEXT = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(style|script|title|textarea)\b.*?(?:</\1|\Z)|<[a-z](?>[^<>"']|"[^"]*+"|'[^']*+')*+>""",
    re.DOTALL | re.IGNORECASE,
)
_BETWEEN_ROWS = re.compile(r"(?:<(?:table|tbody|tr)\b[^<>]*+>|</(?:tr|td|th)>)[^<]*+", re.IGNORECASE)
# The blank characters keep a mail client from running the body's first words on after the preheader.
_PREHEADER = (
    '<div style="display:none;max-height:0;overflow:hidden;opacity:0;mso-hide:all">{}' + "&#847;&nbsp;" * 40 + "</div>"
)


@dataclass(frozen=True)
class Mail:
    html: str
    origins: dict[int, TagOrigin] | None
    """By line of `html`; None where it is the body as written."""
    derived_text: str | None


def layout_of(email: Email, shared: Shared) -> Layout | None:
    key = email.layout or (DEFAULT if email.format == "rich" else None)
    if key is None:
        return None
    if email.is_whole_document:
        raise BrokenTemplate(Problem("a whole document cannot be set in a layout; choose no layout", field="layout"))
    if key not in shared.layouts:
        raise BrokenTemplate(Problem(f"there is no layout `{key}`{did_you_mean(key, shared.layouts)}", field="layout"))
    return shared.layouts[key]


def build_mail(
    written: EmailDigest, format: str, layout: Layout | None, locale: str, blocks: Mapping[str, Block]
) -> Mail:
    """Builds the HTML and the text part. The body and preheader must already be known to parse."""
    hidden = HiddenTags("" if format == "rich" else _unix(written.body))

    def from_rich(source: str) -> str:
        text = hide_with_blocks(source, blocks, locale, hidden)
        return rich_to_html(text, hidden, _colour_tags(hidden), start_side(locale))

    if format == "rich":
        html = from_rich(_unix(written.body))
    else:
        html = _from_mjml(hidden.text, hidden, locale) if format == "mjml" else hidden.text
        html = _with_blocks(html, hidden, from_rich)
    if layout:
        before, after = frame(layout, hidden, locale)
        html = before + html + after
    derived = None if written.text else derive_text(html, hidden)
    if format == "rich":
        for number in hidden.numbers_in(_NOT_TEXT.sub("", html)):
            hidden.add_filter(number, "nl2br")
    if written.preheader:
        at = found.end() if (found := BODY_TAG.search(html)) else 0
        html = html[:at] + _PREHEADER.format(escape(hidden.hide(written.preheader, "preheader"), False)) + html[at:]
    elif format == "html" and not layout and not blocks:
        return Mail(with_css_kept(written.body), None, derived)
    return Mail(*hidden.restore_traced(html), derived)


def _with_blocks(html: str, hidden: HiddenTags, from_rich: Callable[[str], str]) -> str:
    """Sets the blocks of an HTML or MJML body, each as it would look in a `rich` one."""
    if not any(map(key_in, hidden.tags)):
        return html
    in_text = set(hidden.numbers_in(_NOT_TEXT.sub("", _BETWEEN_ROWS.sub("", html))))

    def block_or_tag(found: re.Match[str]) -> str:
        number = int(found[1])
        if not key_in(hidden.tags[number]):
            return found[0]
        if number not in in_text:
            words = "a block can stand only where a paragraph could; in MJML, that is inside `<mj-text>`"
            raise BrokenTemplate(Problem(words, hidden.origins[number].line))
        block = from_rich(hidden.tags[number])
        for inner in hidden.numbers_in(_NOT_TEXT.sub("", block)):
            hidden.add_filter(inner, "nl2br")
        return block

    return hidden.token.sub(block_or_tag, html)


def _colour_tags(hidden: HiddenTags) -> BrandColours:
    """Tags in place of the colours, so that one compiled text serves every brand."""
    return BrandColours(*(hidden.hide(f"{{{{ {COLOURS}.{name} }}}}") for name in BrandColours._fields))


def frame(layout: Layout, hidden: HiddenTags, locale: str) -> tuple[str, str]:
    """The layout's HTML before and after the content."""
    field = f"layout {layout.key}"
    try:
        check_comments(layout.source)
        outline_of(layout.source, html=True)
        refuse_blocks(layout.source)
        html = hidden.hide(_unix(layout.source), field)
        if layout.format == "mjml":
            html = _from_mjml(html, hidden, locale)
        slots = [found for found in hidden.token.finditer(html) if _SLOT.fullmatch(hidden.tags[int(found[1])])]
        if len(slots) != 1:
            raise BrokenTemplate(Problem("a layout needs `{{ content }}` exactly once"))
    except BrokenTemplate as error:
        raise error.placed(field=field) from None
    return html[: slots[0].start()], html[slots[0].end() :]


def _from_mjml(text: str, hidden: HiddenTags, locale: str) -> str:
    html = mjml_to_html(text, hidden).replace(' lang="und"', f' lang="{language_tag(locale)}"')
    if direction(locale) == "rtl":
        # MJML writes the direction onto every section and column.
        html = html.replace("direction:ltr", "direction:rtl")
    return html.replace(' dir="auto"', f' dir="{direction(locale)}"', 2)


def _unix(source: str) -> str:
    return source.replace("\r\n", "\n").replace("\r", "\n")
