"""Replaces near misses with what was meant, and changes nothing else."""

import re
from collections.abc import Iterable

from templates_store.base.orm import Json
from templates_store.checks.near_misses import NearMiss, braced_in
from templates_store.checks.reads import rewritten, written_fields
from templates_store.checks.uses import ITEM, uses_in
from templates_store.documents.document import Document
from templates_store.engine.required_fields import Path
from templates_store.engine.tags import with_tags_changed


def corrected(document: Document, misses: Iterable[NearMiss]) -> Document:
    """The document with these near misses replaced, and with the misspelt fields gone from its sample."""
    misses = list(misses)

    def correct(locale: str, channel: str, field: str, source: str) -> str:
        for miss in misses:
            if (miss.locale, miss.channel, miss.field) == (locale, channel, field):
                source = _replaced(source, miss.written, miss.replacement)
        return source

    fixed = rewritten(document, correct)
    still_read = {use.path for *_, source in written_fields(fixed) for use in uses_in(source)}
    for old, new in {(miss.path, miss.replacement.rpartition(".")[2]) for miss in misses if miss.path[:1] == ("data",)}:
        if not any(path[: len(old)] == old for path in still_read):
            _rename(fixed.sample, old[1:], new)
    return fixed


def _replaced(source: str, written: str, replacement: str) -> str:
    if written.startswith("{"):
        for found in reversed([each for each in braced_in(source) if each[0] == written]):
            source = source[: found.start()] + replacement + source[found.end() :]
        return source
    root, *keys = (re.escape(quoted or plain) for quoted, plain in re.findall(r"\['(.*?)'\]|(\w+)", written))
    steps = "".join(rf"""\s*(?:\.\s*{key}\b|\[\s*["']?{key}["']?\s*\])""" for key in keys)
    # Not in a quoted text, and not the name of a filter or of an argument.
    chain = re.compile(rf"""(?:"[^"]*"|'[^']*'|[|.]\s*\w+)|(?P<chain>\b{root}\b{steps})(?!\s*=(?!=))""")

    def in_tag(tag: re.Match[str]) -> str:
        return (
            tag[0] if tag[1] is not None else chain.sub(lambda each: replacement if each["chain"] else each[0], tag[0])
        )

    return with_tags_changed(source, in_tag)


def _rename(sample: Json | list[Json], path: Path, name: str) -> None:
    """Gives the last key of the path another name. Where the sample has that field already, its value stays."""
    if isinstance(sample, list) and path[0] == ITEM and path[1:]:
        for item in sample:
            _rename(item, path[1:], name)
    elif isinstance(sample, dict) and path[0] in sample:
        if path[1:]:
            _rename(sample[path[0]], path[1:], name)
        else:
            sample.setdefault(name, sample.pop(path[0]))
