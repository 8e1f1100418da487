"""Shows a template's text without its code, in words like those on the editor's chips."""

import re

from templates_store.engine.plain_text import html_to_text, tidy
from templates_store.engine.tags import HiddenTags

_STRING = re.compile(r"""(["'])((?>\\.|(?!\1)[^\\])*+)\1""")
_CALL = re.compile(r"""(t|block)\(\s*["']([^"']*)""")
# The filters whose arguments are words that a reader sees.
_WORDED = re.compile(r"\|\s*(?:default|plural)\((.*)", re.DOTALL)
_CALLS = {"t": "Phrase", "block": "Block"}
_STATEMENTS = {"if": "Show if", "elif": "Otherwise, if", "else": "Otherwise", "for": "Repeat for each"}
_SIGNS = {"==": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", ">": "is more than", "<": "is less than"}
_MJML_TAGS = {"mj-style": "style", "mj-button": "a", "mj-image": "img"}


def readable(sources: list[str], *, is_markup: bool) -> list[str]:
    return [_without_code(source, is_markup) for source in sources]


def _without_code(source: str, is_markup: bool) -> str:
    hidden = HiddenTags(source)
    text = tidy(html_to_text(_as_html(hidden.text))) if is_markup else hidden.text
    return hidden.token.sub(lambda found: _chip(hidden.tags[int(found[1])]), text)


def _as_html(markup: str) -> str:
    return re.sub(r"(</?)(mj-[\w-]+)", lambda tag: tag[1] + _MJML_TAGS.get(tag[2], "div"), markup)


def _chip(tag: str) -> str:
    if tag.startswith("{#"):
        return ""
    code = re.sub(r"(?<![\w.])data\.", "", tag[2:-2].strip("-+").strip())
    return f"[{_statement(code) if tag.startswith('{%') else _value(code)}]"


def _statement(code: str) -> str:
    keyword, *rest = code.split() or [""]
    if keyword.startswith("end"):
        return "End"
    return " ".join([_STATEMENTS.get(keyword, keyword), *(_SIGNS.get(word, word) for word in rest)])


def _value(code: str) -> str:
    if call := _CALL.match(code):
        return f"{_CALLS[call[1]]} {call[2]}"
    worded = _WORDED.search(code)
    texts = [f"“{text}”" for _, text in _STRING.findall(worded[1])] if worded else []
    return " ".join([code.partition("|")[0].strip(), *texts])
