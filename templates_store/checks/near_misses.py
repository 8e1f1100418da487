"""Finds variables that are probably misspelt.

The sample is no evidence that a field exists, since a typo can join it. It stands in only while there are no events.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from templates_store.base.errors import Problem
from templates_store.base.spelling import is_slip, nearest
from templates_store.checks.carried import SUPPLIED, FieldTree
from templates_store.checks.reads import line_of, written_fields
from templates_store.checks.uses import Use, uses_in
from templates_store.documents.document import Document
from templates_store.documents.shared import BUILT_INS, Shared
from templates_store.engine.required_fields import Path
from templates_store.engine.tags import with_tags_changed

MOST = 200
_SHARED = ("layout ", "block ")
_CONTENT = ("content",)
"""Where a layout takes the body."""
_STYLE = r"<(?:mj-)?style\b.*?(?:</(?:mj-)?style|\Z)"
_BRACED = re.compile(rf"(?is){_STYLE}|(?<![{{$\\])\{{ ?(?P<name>[^\W\d][\w.]{{0,99}}) ?\}}(?!\}})")


@dataclass(frozen=True)
class NearMiss(Problem):
    written: str = ""
    """`data.cupon`, or `{name}`."""
    replacement: str = ""
    """`data.coupon`, or `{{ recipient.name }}`."""
    path: Path = ()
    """What `written` stands for, if it is in a tag: `("data", "cupon")`."""


@dataclass(frozen=True)
class UnknownField:
    """A use of something that no event carries and that Zvonek does not supply."""

    place: Problem
    path: Path
    written: str
    replacement: str
    """Empty if nothing is near."""
    is_typo: bool
    """Hardly anything else can have been meant."""
    fails: bool
    """A message that reaches it fails."""
    is_by_sample: bool
    """No event has any data, so it is the sample that lacks it."""

    def described(self, ending: str = "") -> Problem:
        lacking = "is not in the sample" if self.is_by_sample else "is in no recent event"
        what = lacking if self.path[0] == "data" else "does not exist"
        text, place = f"`{self.written}` {what}{ending}", self.place
        where = (place.line, place.locale, place.channel, place.field)
        text += f": did you mean `{self.replacement}`?" if self.replacement else ""
        if not self.can_be_corrected:
            return Problem(text, *where)
        return NearMiss(text, *where, self.written, self.replacement, self.path)

    @property
    def can_be_corrected(self) -> bool:
        """A correction changes only the draft."""
        return bool(self.replacement) and not self.is_shared

    @property
    def is_shared(self) -> bool:
        return self.place.field.startswith(_SHARED)


def near_misses(document: Document, carried: FieldTree, shared: Shared = BUILT_INS) -> list[NearMiss]:
    """Every near miss of a draft, once for each field that it is in. Fields that do not parse are passed over.

    `carried` is what real events carry, such as `FieldTree.of_paths(field_types(conn, key))`.
    """
    found = [
        *(each.described() for each in unknown_fields(document, carried, shared, only_own=True)),
        *braced_names(document, carried),
    ]
    return [each for each in found if isinstance(each, NearMiss)]


def unknown_fields(
    document: Document, carried: FieldTree, shared: Shared, *, only_own: bool = False
) -> Iterator[UnknownField]:
    """Those of the document, and of the layouts and blocks in `shared`."""
    known = _known(document, carried)
    layouts = [("", "email", f"layout {key}", each.source) for key, each in shared.layouts.items()]
    blocks = [
        (locale, "email", f"block {key}", text)
        for key, block in shared.blocks.items()
        for locale, text in block.content.items()
    ]
    sources = [*written_fields(document), *([] if only_own else layouts + blocks)]
    for locale, channel, field, source in sources:
        unknown: dict[Path, Use] = {}
        for use in uses_in(source):
            path = (known if use.path[0] == "data" else SUPPLIED).unknown_start(use.path)
            is_typed_here = path and len(use.path) - len(path) < len(use.written)
            if path == _CONTENT and field.startswith("layout "):
                continue
            if path and is_typed_here and (path not in unknown or not unknown[path].fails_without(path)):
                unknown[path] = use if use.fails_without(path) else unknown.get(path, use)
        for path, use in islice(unknown.items(), MOST):
            # A body, its blocks and its layout are one template, so each may use what another has set.
            others = (
                each for *_, each in (sources if field.startswith(_SHARED) else layouts + blocks) if each is not source
            )
            if len(path) == 1 and any(re.search(rf"\{{%[^%]*\b{re.escape(path[0])}\b", each) for each in others):
                continue
            typed = use.written[: len(use.written) - len(use.path) + len(path)]
            near = _bare_name(path[0], known) if len(path) == 1 else _sibling(path, known)
            is_proven = path[0] != "data" or (known is carried and carried.is_whole)
            yield UnknownField(
                Problem("", use.line, locale, channel, field),
                path,
                written=_spelt(typed),
                replacement=_spelt((*typed[:-1], near)) if near else "",
                is_typo=is_proven and (path[0] != "data" or is_slip(path[-1], near or "")),
                fails=use.fails_without(path),
                is_by_sample=path[0] == "data" and known is not carried,
            )


def _known(document: Document, carried: FieldTree) -> FieldTree:
    return carried if carried.under(("data",)) else FieldTree.of([document.sample])


def _sibling(path: Path, known: FieldTree) -> str | None:
    return nearest(path[-1], (known if path[0] == "data" else SUPPLIED).under(path[:-1]))


def _bare_name(name: str, known: FieldTree) -> str | None:
    """What a name without `data.` or `recipient.` before it was meant to be."""
    names = {each: each for each in SUPPLIED.under(())}
    names |= {each: f"recipient.{each}" for each in SUPPLIED.under(("recipient",))}
    names |= {each: f"data.{each}" for each in known.under(("data",))}
    return names.get(name) or names.get(nearest(name, names) or "")


def _spelt(written: Iterable[str | int]) -> str:
    steps = (
        f".{key}" if isinstance(key, str) and key.replace(".", "_").isidentifier() else f"[{key!r}]" for key in written
    )
    return "".join(steps)[1:]


def braced_names(document: Document, carried: FieldTree) -> Iterator[Problem]:
    """Finds `{name}`, which other tools fill in and Zvonek sends as it stands."""
    known = _known(document, carried)
    for locale, channel, field, source in written_fields(document):
        first = {found[0]: found for found in reversed(list(islice(braced_in(source), MOST)))}
        for found in reversed(first.values()):
            root, dot, rest = found["name"].partition(".")
            meant = _bare_name(root, known)
            text, where = f"`{found[0]}` is sent as it stands", (line_of(source, found.start()), locale, channel, field)
            if meant and (dot or not (SUPPLIED.under((meant,)) or meant == "data")):
                tag = f"{{{{ {meant}{dot}{rest} }}}}"
                yield NearMiss(f"{text}: did you mean `{tag}`?", *where, found[0], tag)
            else:
                yield Problem(f"{text}; to fill in a value, insert a variable", *where)


def braced_in(source: str) -> Iterator[re.Match[str]]:
    # Blanks keep the positions.
    outside_tags = with_tags_changed(source, lambda tag: "\0" * len(tag[0]))
    return (found for found in _BRACED.finditer(outside_tags) if found["name"])
