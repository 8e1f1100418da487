"""Writes TOML that is easy to read and diff, and finds the line of a key for error messages."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import tomlkit
from tomlkit.items import String, StringType, Trivia

from templates_store.base.orm import Json

FORMAT = 1
"""What each file gives as its `schema`."""
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_KEY = r"""(?:[\w-]+|"[^"\n]*"|'[^'\n]*')"""
_STATEMENT = re.compile(
    rf"""^[ \t]*(?:(\[\[?)\s*({_KEY}(?:\s*\.\s*{_KEY})*)\s*\]|({_KEY}(?:\s*\.\s*{_KEY})*)\s*=\s*"""
    r"""(?:'''.*?'''|\"\"\"(?:[^\\]|\\.)*?\"\"\")?)""",
    re.MULTILINE | re.DOTALL,
)


def dump_toml(values: Json) -> str:
    return tomlkit.dumps(_readable(values))


def _readable(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _readable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_readable(item) for item in value]
    return _string(value) if isinstance(value, str) else value


def _string(text: str) -> String:
    """Writes text literally wherever TOML allows. A line break right after the opening quotes is not part of it."""
    is_literal = not _CONTROL.search(text) and "'''" not in text and not text.endswith("'")
    if "\n" in text:
        kind = StringType.MLL if is_literal else StringType.MLB
        return String(kind, text, "\n" + (text if is_literal else "\n".join(map(_escaped, text.split("\n")))), Trivia())
    if is_literal and ('"' in text or "\\" in text):
        return String(StringType.MLL if "'" in text else StringType.SLL, text, text, Trivia())
    return String(StringType.SLB, text, _escaped(text), Trivia())


def _escaped(line: str) -> str:
    # JSON's escapes are TOML 1.0's, which `tomllib` reads; tomlkit's own include later ones.
    return json.dumps(line, ensure_ascii=False)[1:-1].replace("\x7f", "\\u007f")


def line_of_key(text: str, path: Sequence[str | int]) -> int:
    """The line that sets this key, or else the nearest table around it. `text` must be valid TOML."""
    wanted, best = tuple(path), (0, 1)
    for keys, line in _keys(text):
        if keys == wanted[: len(keys)] and len(keys) > best[0]:
            best = len(keys), line
    return best[1]


def _keys(text: str) -> Iterator[tuple[tuple[str | int, ...], int]]:
    table: tuple[str | int, ...] = ()
    items: Counter[tuple[str, ...]] = Counter()
    line, counted = 1, 0
    for found in _STATEMENT.finditer(text):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        keys = tuple(key.strip("\"'") for key in re.findall(_KEY, found[2] or found[3]))
        if found[1]:
            items[keys] += found[1] == "[["
            table = (keys[0], items[keys[:1]] - 1, *keys[1:]) if items[keys[:1]] else keys
        yield (table if found[1] else (*table, *keys)), line
