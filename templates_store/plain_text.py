"""The text part of an e-mail, derived from its HTML."""

import re
from typing import Any

from inscriptis import get_text
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.model.config import ParserConfig
from inscriptis.model.tag import CustomHtmlTagHandlerMapping

from templates_store.tags import HiddenTags

# Mail uses tables for layout. Set as columns, their text would be padded to the width of other cells.
_TABLE_TAGS = re.compile(r"<(/?)(?:table|tbody|thead|tfoot|tr)\b", re.IGNORECASE)
_CELL_TAGS = re.compile(r"<(/?)t[dh]\b", re.IGNORECASE)
_SAME_LINK = re.compile(r"(?<!\S)(\S+) \((?:mailto:|tel:)?\1\)")


def _open_link(state: Any, attributes: dict[str, str]) -> None:
    state.link_target = attributes.get("href", "").strip()


def _close_link(state: Any) -> None:
    if state.link_target and not state.link_target.startswith("#"):
        state.tags[-1].write(f" ({state.link_target})")


_CONFIG = ParserConfig(
    css=CSS_PROFILES["strict"],
    custom_html_tag_handler_mapping=CustomHtmlTagHandlerMapping({"a": _open_link}, {"a": _close_link}),
)


def html_to_text(html: str) -> str:
    flat = _CELL_TAGS.sub(r" <\1span", _TABLE_TAGS.sub(r"<\1div", html))
    return str(get_text(flat, _CONFIG))


def tidy(text: str) -> str:
    """Removes what conditions and loops leave behind, and a link's URL where it is also its text."""
    lines = "\n".join(line.strip() for line in text.split("\n"))
    return _SAME_LINK.sub(r"\1", re.sub(r"\n{3,}", "\n\n", lines)).strip()


def text_template(html_source: str) -> str | None:
    """A template for the text part, made once per version because the conversion costs twenty renders.

    None where the result could differ from converting each rendered mail: the conversion dropped or moved a
    statement, or a statement decides what a list item is numbered or whether a tag is written at all.
    """
    hidden = HiddenTags(html_source)
    statements = [tag for tag in hidden.tags if tag.startswith("{%")]
    if any(re.match(r"\{%[-+]?\s*raw\b", tag) for tag in statements):
        return None
    if any(re.match(r"\{[{%]-", tag) or re.search(r"-[%}]\}$", tag) for tag in hidden.tags):
        return None
    if statements and re.search(r"<ol\b", hidden.text, re.IGNORECASE):
        return None
    for attributes in re.findall(r"<[a-zA-Z][^<>]*>", hidden.text):
        if any(tag.startswith("{%") for tag in hidden.found_in(attributes)):
            return None
    text = html_to_text(hidden.text)
    if [tag for tag in hidden.found_in(text) if tag.startswith("{%")] != statements:
        return None
    return hidden.restore(text)
