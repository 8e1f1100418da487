"""Splits a draft into translation units. A unit is one field of one channel, such as `email.digest.subject`."""

import re
from collections.abc import Iterable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import Literal

from templates_store.base.orm import Json
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.documents.locales import normal_locale

State = Literal["current", "stale", "missing"]
FIELDS = {
    "subject": "Subject",
    "preheader": "Preview text",
    "title": "Title",
    "body": "Body",
    "text": "Plain text",
    "url": "Link",
}
"""The fields that are translated, with their labels."""
_LABELS = FIELDS | {"digest": "Digest"} | {name: spec.label for name, spec in CHANNEL_SPECS.items()}
_MARKUP = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}|<[^<>]*>|https?://\S+")


@dataclass(frozen=True)
class Unit:
    name: str
    source: str
    """Empty where the translation is left over from a text that the source no longer has."""
    translation: str | None
    made_from: str | None

    @property
    def label(self) -> str:
        return " · ".join(_LABELS.get(part, part) for part in self.name.split("."))

    @property
    def text(self) -> str:
        """The translation, unless it is only a copy of the source."""
        return "" if self.state == "missing" else self.translation or ""

    @property
    def state(self) -> State:
        if not self.translation:
            return "missing"
        if self.translation == self.source and self.made_from != self.source:
            # A copy of the source, which nobody has said is right as it is.
            return "missing" if _has_words(self.source) else "current"
        return "current" if self.made_from in (None, self.source) else "stale"


def _has_words(text: str) -> bool:
    return "plural(" in text or any(map(str.isalpha, _MARKUP.sub("", text)))


def source_locale(draft: Json) -> str:
    return normal_locale(draft.get("source_locale", "en"))


def locales_of(draft: Json) -> dict[str, str]:
    """Maps each normalised locale of the draft to the draft's own spelling of it."""
    return {normal_locale(spelled): spelled for spelled in draft["content"]}


def texts_in(draft: Json, locale: str) -> dict[str, str]:
    """The draft's texts in one locale, by unit."""
    texts: dict[str, str] = {}
    for channel, part in draft["content"].get(locales_of(draft).get(locale), {}).items():
        for prefix, fields in ((channel, part), (f"{channel}.digest", part.get("digest") or {})):
            texts |= {f"{prefix}.{name}": fields[name] for name in FIELDS if fields.get(name)}
    return texts


def units_of(draft: Json, locale: str, made_from: Mapping[str, str]) -> list[Unit]:
    translations, sources = texts_in(draft, locale), texts_in(draft, source_locale(draft))
    channels = {name.partition(".")[0] for name in sources}
    sources |= {name: "" for name in translations if name not in sources and name.partition(".")[0] in channels}
    return [Unit(name, source, translations.get(name), made_from.get(name)) for name, source in sources.items()]


def overall(units: Iterable[Unit]) -> State:
    states = {unit.state for unit in units}
    return "stale" if "stale" in states else "missing" if "missing" in states else "current"


def with_translations(draft: Json, locale: str, texts: Mapping[str, str]) -> Json:
    """Returns the draft with these texts.

    A channel or digest must be whole, so missing fields are copied from the source.
    """
    draft, spelled = deepcopy(draft), locales_of(draft)
    for name, text in texts.items():
        *parents, field = name.split(".")
        source = draft["content"][spelled[source_locale(draft)]]
        target = draft["content"].setdefault(spelled.get(locale, locale), {})
        for parent in parents:
            source = source[parent]
            target = target.setdefault(parent, _to_translate(source))
        target[field] = text
        if name == "email.body" and target.get("format") != source.get("format"):
            target.update(format=source.get("format"), layout=source.get("layout"))
    return draft


def _to_translate(part: Json) -> Json:
    """A copy without what every locale takes from the source, and would otherwise keep when the source changes."""
    own = {name: value for name, value in part.items() if name not in ("data", "badge")}
    return own | ({"digest": _to_translate(own["digest"])} if own.get("digest") else {})


def without_translation(draft: Json, locales: Iterable[str], unit: str) -> Json:
    """Returns the draft with this unit emptied in these locales. `email.digest` stands for a whole digest."""
    draft, (*parents, field) = deepcopy(draft), unit.split(".")
    for locale in locales:
        part = reduce(getitem, parents, draft["content"][locales_of(draft)[locale]])
        if field in ("preheader", "text", "url", "digest"):
            del part[field]
        else:
            part[field] = ""
    return draft
