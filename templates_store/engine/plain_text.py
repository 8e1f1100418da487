"""The text part of an e-mail, derived from its HTML."""

import re
import secrets
from typing import Any

from inscriptis import Inscriptis
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.model.config import ParserConfig
from inscriptis.model.tag import CustomHtmlTagHandlerMapping
from lxml.etree import ParserError, SubElement
from lxml.html import HtmlElement, HTMLParser, document_fromstring

from templates_store.engine.stylesheets import IMPORTANT, declarations, inline_css
from templates_store.engine.tags import HiddenTags

DATA_TABLE = "data-zvonek-table"
"""Marks a table whose rows are records, and so become one line each."""
# Mail uses tables for layout. Set as columns, their text would be padded to the width of other cells.
_TABLE_TAGS = "table|tbody|thead|tfoot|tr|caption"
# The converter does not know that these start a line, and would join their words.
_OTHER_BLOCKS = "center|section|dl|dt|dd|figure|fieldset|details|summary"
_BLOCK_TAGS = re.compile(rf"<(/?)(?:{_TABLE_TAGS}|{_OTHER_BLOCKS})(?![\w-])", re.IGNORECASE)
# A mail program shows what follows these, such as a footer that was added later. lxml drops it.
_DOCUMENT_ENDS = re.compile(r"</(?:body|html)\s*>", re.IGNORECASE)
_CELL_TAGS = re.compile(r"<(/?)t[dh]\b", re.IGNORECASE)
_CELL = "data-zvonek-cell"
_BLOCKS_IN_CELLS = ("div", "p", "ul", "ol", "h1", "h2", "h3")
# Six or more words with single spaces, and with nothing that could be markup or a style.
_PLAIN_WORDS = re.compile(r"(?<=[ >])([\w.,!?]++(?> [\w.,!?]++(?=[\s<])){5,}+)")
_BLANK_LINES = re.compile(r"\n\n\n+")
_NUMBERED = re.compile(r"<ol\b(?:.*</ol>|.*)", re.IGNORECASE | re.DOTALL)
_START_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
_BETWEEN_CELLS = re.compile(r"(?:<tr\b[^<>]*+|</t[dh])>[^<]++(?=<t[dh]\b)", re.IGNORECASE)
_SUPERSCRIPT = re.compile(r"<sup\b(?:.*?</sup|.*)", re.IGNORECASE | re.DOTALL)
_STYLE_SHEET = re.compile(r"<style\b([^<>]*+)>(.*?)(?:</style|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_AT_RULE = re.compile(r"@[^{};@]*+(?:;|\{(?>[^{}]|\{[^{}]*+\})*+\})")
# A quick test for styles that may hide something; `_is_hidden` decides.
_MAY_HIDE = re.compile(r"display\s*:\s*none|hidden|(?:max-height|opacity)\s*:\s*0", re.IGNORECASE)
# lxml reads these characters, but refuses to be given them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_ZERO = re.compile(r"(?:0++\.?0*|\.0+)(?:[a-z]*|%)")
# Raised text that reads well on the line: marks such as ® and *, and the endings of 1st, 2e, 3º or Mme.
_NEEDS_NO_CARET = re.compile(r"\W*|[^\W\d]{2,}|[aeoªº]|\[\w+\]")
_SAME_LINK = re.compile(r"(?<!\S)(\S+) \((?:mailto:|tel:)?\1\)")


def _escaped(text: str) -> str:
    """inscriptis reads entities a second time, and would turn a link's `&region=eu` into `®ion=eu`."""
    return text.replace("&", "&amp;")


def _open_link(state: Any, attributes: dict[str, str]) -> None:
    state.link_target = attributes.get("href", "").strip()


def _close_link(state: Any) -> None:
    if state.link_target and not state.link_target.startswith("#"):
        state.tags[-1].write(f" ({_escaped(state.link_target)})")


_CONFIG = ParserConfig(
    css=CSS_PROFILES["strict"],
    custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping({"a": _open_link}, {"a": _close_link}),
)


def html_to_text(html: str) -> str:
    """What a reader of the HTML sees, with each link's address and each image's alt text."""
    whole = _DOCUMENT_ENDS.sub("", _with_hiding_rules_inlined(html))
    flat = _CELL_TAGS.sub(lambda tag: " </span" if tag[1] else f" <span {_CELL}", _BLOCK_TAGS.sub(r"<\1div", whole))
    # inscriptis walks text a character at a time, so runs that it would only copy go round it.
    pieces, mark = _PLAIN_WORDS.split(flat), f"zv{secrets.token_hex(4)}w"
    runs = pieces[1::2]
    pieces[1::2] = (f"{mark}{number}z" for number in range(len(runs)))
    try:
        page = document_fromstring("".join(pieces).encode(errors="replace"), HTMLParser(encoding="utf-8"))
    except ParserError:
        # There is nothing but blanks and comments.
        return ""
    _spell_out(page)
    for table in page.xpath(f"//*[@{DATA_TABLE}]"):
        _rows_as_lines(table)
    for row in page.xpath(f"//*[span[@{_CELL}][2]][not(../@{DATA_TABLE})]"):
        _part_short_cells(row)
    for text in page.xpath("//text()[contains(., '&')]"):
        setattr(text.getparent(), "tail" if text.is_tail else "text", _escaped(_CONTROLS.sub(" ", text)))
    return re.sub(rf"{mark}(\d+)z", lambda found: runs[int(found[1])], Inscriptis(page, _CONFIG).get_text())


def _with_hiding_rules_inlined(html: str) -> str:
    """A teaser is often hidden by a class. Rules for some screens or for Outlook alone do not count."""
    sheets = (css for attributes, css in _STYLE_SHEET.findall(html) if "media" not in attributes.lower())
    css = _AT_RULE.sub("", "\n".join(sheets))
    return inline_css(html, css) if _MAY_HIDE.search(css) else html


def _spell_out(page: HtmlElement) -> None:
    """Writes in alt texts, numbers, tildes and carets, and marks what is hidden in the way inscriptis understands."""
    for element in page.xpath("//*[@style or @hidden]"):
        style = element.get("style", "")
        if "hidden" in element.attrib or (_MAY_HIDE.search(style) and _is_hidden(style)):
            element.set("style", "display:none")
        elif "!" in style or _MAY_HIDE.search(style):
            element.set("style", _CONTROLS.sub(" ", ";".join(map(":".join, _styles(style).items()))))
    for image in page.iter("img"):
        if alt := _CONTROLS.sub(" ", image.get("alt", "")).strip():
            image.text = f" {alt} "
    # inscriptis reads an item's `value`, but not its list's `start`.
    for first in page.xpath("//ol[@start]/li[1][not(@value)]"):
        if (start := first.getparent().get("start")).isdecimal() and len(start) < 10:
            first.set("value", start)
    for rule in page.iter("hr"):
        rule.tag = "br"
    # Unmarked, an old price would read as part of the new one.
    for struck in page.xpath("//s | //del | //strike | //*[contains(@style, 'line-through')]"):
        if struck.text_content().strip():
            struck.text = "~" + _CONTROLS.sub(" ", struck.text or "")
            SubElement(struck, "span").text = "~"
    for raised in list(page.iter("sup")):
        text = _CONTROLS.sub(" ", raised.text_content()).strip()
        if not _NEEDS_NO_CARET.fullmatch(text):
            is_sum = re.search(r"\w\s*[-+−*/]\s*\w", text)
            raised.text = ("^(" if is_sum else "^") + _CONTROLS.sub(" ", raised.text or "").lstrip()
            SubElement(raised, "span").text = ")" if is_sum else ""


def _rows_as_lines(table: HtmlElement) -> None:
    """Parts a row's cells with bars. Its rows are `div` elements by now, and its cells `span`."""
    # A statement between two rows would take a line of its own, and leave a blank one each time round a loop.
    between, table.text = table.text, None
    for row in table:
        row.text = _CONTROLS.sub(" ", (between or "").strip() + (row.text or "").strip())
        between, row.tail = row.tail, None
        for cell in [cell for cell in row.iterchildren("span") if cell.text_content().strip()][1:]:
            cell.text = "| " + _CONTROLS.sub(" ", cell.text or "")
    SubElement(table, "span").text = _CONTROLS.sub(" ", between or "")
    SubElement(table, "p")


def _part_short_cells(row: HtmlElement) -> None:
    """Without a bar, a quantity of 1 and a price of 290 would read as 1 290. Cells that hold blocks are layout."""
    if next(row.iterdescendants(*_BLOCKS_IN_CELLS), None) is not None:
        return
    shown = (cell for cell in row.iterchildren("span") if cell.get("style") != "display:none")
    for cell in [cell for cell in shown if any(map(str.isalnum, cell.text_content()))][1:]:
        cell.text = "| " + _CONTROLS.sub(" ", cell.text or "")


def _styles(style: str) -> dict[str, str]:
    """The value that wins for each property."""
    ranked = sorted(declarations(style.lower()), key=lambda each: bool(IMPORTANT.search(each[1])))
    return {name: IMPORTANT.sub("", value) for name, value in ranked}


def _is_hidden(style: str) -> bool:
    # `font-size:0` and `mso-hide:all` say nothing: both are common around content that is meant to be seen.
    styles = _styles(style)
    zero = {name for name, value in styles.items() if _ZERO.fullmatch(value)}
    return (
        styles.get("display") == "none"
        or styles.get("visibility") == "hidden"
        or bool(zero & {"max-height", "opacity"})
        or (styles.get("overflow") == "hidden" and bool(zero & {"height", "width", "max-width"}))
    )


def tidy(text: str) -> str:
    """Removes the blank lines that conditions and loops leave, and a link's URL where it repeats the link's text."""
    lines = "\n".join(map(str.strip, text.split("\n")))
    return _without_repeated_links(_BLANK_LINES.sub("\n\n", lines)).strip()


def _without_repeated_links(text: str) -> str:
    # The pattern is tried only on the word before each bracket: searching with it costs more than a render.
    kept, done, looked = [], 0, 0
    while (bracket := text.find(" (", looked)) >= 0:
        word = "".join(text[looked:bracket].rsplit(None, 1)[-1:])
        if bracket - len(word) >= done and (same := _SAME_LINK.match(text, bracket - len(word))):
            kept.append(text[done : same.end(1)])
            done = same.end()
        looked = bracket + 1
    return "".join([*kept, text[done:]])


def derive_text(html: str, hidden: HiddenTags) -> str | None:
    """A template for the text part, made once per version because the conversion costs twenty renders.

    None where the result could differ from converting each rendered mail: the conversion dropped or moved a
    statement, a statement decides what a list item is numbered or whether a tag or a cell is written at all, or a value
    decides whether a superscript needs a caret.
    """
    if any(tag[2] == "-" or tag[-3] == "-" for tag in hidden.tags):
        return None
    if hidden.token.search("".join(_SUPERSCRIPT.findall(html))):
        return None
    statements = _statements(html, hidden)
    decisive = (found for place in (_NUMBERED, _START_TAG, _BETWEEN_CELLS) for found in place.findall(html))
    if statements and _statements("".join(decisive), hidden):
        return None
    text = html_to_text(html)
    return hidden.restore(text) if _statements(text, hidden) == statements else None


def _statements(text: str, hidden: HiddenTags) -> list[str]:
    return [tag for tag in hidden.found_in(text) if tag.startswith("{%")]
