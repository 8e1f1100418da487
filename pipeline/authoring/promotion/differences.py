"""Writes the difference between two values as lines for a terminal, field by field."""

import json
import re
from collections.abc import Iterator
from difflib import unified_diff
from itertools import islice
from typing import Any

from templates_store.base.orm import Json

MOST_LINES = 200
LONGEST_LINE = 300
# The comparison takes time by the square of this.
MOST_COMPARED = 2000
_ABSENT = object()
# The visual editor writes a body on one line.
_BREAK = re.compile(r"\n|(?<=</p>|<br>)(?!\n|$)|(?<=</li>|</tr>|</h[1-6]>)(?!\n|$)")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")


def difference(old: Json, new: Json) -> list[str]:
    lines = list(islice(_fields(old, new, ""), MOST_LINES + 1))
    shown = [_UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line) for line in lines[:MOST_LINES]]
    return shown + ["… and more"] * (len(lines) > MOST_LINES)


def _fields(old: Any, new: Any, path: str) -> Iterator[str]:
    if old == new:
        return
    if all(isinstance(each, dict) or each is _ABSENT for each in (old, new)):
        old, new = (each if isinstance(each, dict) else {} for each in (old, new))
        for name in {**old, **new}:
            yield from _fields(old.get(name, _ABSENT), new.get(name, _ABSENT), f"{path}.{name}" if path else name)
        return
    yield f"{path}:"
    before, after = _lines(old), _lines(new)
    if max(len(before), len(after)) > MOST_COMPARED:
        yield f"  {len(before):,} lines become {len(after):,}, too many to compare here"
        return
    skipped = _common_start(before, after)
    for line in islice(unified_diff(before, after, n=1, lineterm=""), 3, None):
        yield "  …" if line.startswith("@@") else f"  {line[0]} {_cut(line[1:], skipped)}"


def _lines(value: Any) -> list[str]:
    if value is _ABSENT:
        return []
    if isinstance(value, str):
        return _BREAK.split(value)
    return [json.dumps(each, ensure_ascii=False) for each in (value if isinstance(value, list) else [value])]


def _common_start(before: list[str], after: list[str]) -> int:
    """How far the first pair of lines that differ is alike, so that a long line is shown from near its change."""
    old, new = next(((one, other) for one, other in zip(before, after, strict=False) if one != other), ("", ""))
    return next(
        (at for at, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )


def _cut(line: str, alike: int) -> str:
    if len(line) <= LONGEST_LINE:
        return line
    start = max(min(alike - LONGEST_LINE // 4, len(line) - LONGEST_LINE), 0)
    return "…" * (start > 0) + line[start : start + LONGEST_LINE] + "…" * (start + LONGEST_LINE < len(line))
