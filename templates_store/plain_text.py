"""The text part of an e-mail, derived from its HTML."""

import re
import secrets
from typing import Any

from inscriptis import get_text
from inscriptis.css_profiles import CSS_PROFILES
from inscriptis.model.config import ParserConfig
from inscriptis.model.tag import CustomHtmlTagHandlerMapping

from templates_store.tags import HiddenTags

# Mail uses tables for layout. Set as columns, their text would be padded to the width of other cells.
_TABLE_TAGS = re.compile(r"<(/?)(?:table|tbody|thead|tfoot|tr)\b", re.IGNORECASE)
_CELL_TAGS = re.compile(r"<(/?)t[dh]\b", re.IGNORECASE)
# Six or more words with single spaces, and with nothing that could be markup or a style.
_PLAIN_WORDS = re.compile(r"(?<=[ >])([\w.,!?]++(?: [\w.,!?]++(?=[\s<])){5,}+)")
_BLANK_LINES = re.compile(r"\n\n\n+")
_NUMBERED = re.compile(r"<ol\b(?:.*</ol>|.*)", re.IGNORECASE | re.DOTALL)
_START_TAG = re.compile(r"<[a-zA-Z][^<>]*>")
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
    # inscriptis walks text a character at a time, so runs that it would only copy go round it.
    pieces, mark = _PLAIN_WORDS.split(flat), f"zv{secrets.token_hex(4)}w"
    runs = pieces[1::2]
    pieces[1::2] = (f"{mark}{number}z" for number in range(len(runs)))
    return re.sub(rf"{mark}(\d+)z", lambda found: runs[int(found[1])], get_text("".join(pieces), _CONFIG))


def tidy(text: str) -> str:
    """Removes what conditions and loops leave behind, and a link's URL where it is also its text."""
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
    statement, or a statement decides what a list item is numbered or whether a tag is written at all.
    """
    if any(tag[2] == "-" or tag[-3] == "-" for tag in hidden.tags):
        return None
    statements = _statements(html, hidden)
    if statements and _statements("".join([*_NUMBERED.findall(html), *_START_TAG.findall(html)]), hidden):
        return None
    text = html_to_text(html)
    return hidden.restore(text) if _statements(text, hidden) == statements else None


def _statements(text: str, hidden: HiddenTags) -> list[str]:
    return [tag for tag in hidden.found_in(text) if tag.startswith("{%")]
