"""Compares two states of a template: its rules, its shared parts and each message."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from flask import url_for
from werkzeug.utils import cached_property

from dashboard.admin.content.reviewing.diff import Piece, diff
from dashboard.admin.content.reviewing.words import field_label, rule_texts, shared_texts
from dashboard.web import wording
from dashboard.web.context import service
from dashboard.web.formats import language
from pipeline.authoring.arrivals import arrival_of
from pipeline.authoring.publishing.candidates import Source
from templates_store.base.errors import BrokenTemplate, RunawayTemplate
from templates_store.base.orm import Json
from templates_store.documents.brand import Brand
from templates_store.documents.content import DATA
from templates_store.documents.document import Document
from templates_store.documents.locales import normal_locale
from templates_store.rendering.compiling import Compiled
from templates_store.rendering.renderer import Rendered, Renderer, sample_variables
from templates_store.store.drafts import template_names

DIGEST_COUNT = 2
Changes = dict[str, list[Piece]]


class Place(NamedTuple):
    locale: str
    channel: str
    is_digest: bool

    @property
    def label(self) -> str:
        return f"{language(self.locale)} · {wording.CHANNELS[self.channel]}{' digest' if self.is_digest else ''}"


def _as_texts(fields: Json) -> dict[str, str]:
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    texts |= {DATA + name: text for name, text in fields.get("data", {}).items()}
    return texts | ({"badge": "The unread count" if fields["badge"] else "None"} if "badge" in fields else {})


@dataclass
class Side:
    key: str
    source: Source
    label: str
    document: Document
    compiled: Compiled | None
    """None if it does not compile."""
    brand: Brand
    brand_key: str | None = None
    """Set it to show only the source language's single messages, in this brand in place of the document's."""

    @cached_property
    def written(self) -> dict[Place, dict[str, str]]:
        written = {}
        for locale, channel, part in self.document.parts():
            if self.brand_key and locale != normal_locale(self.document.source_locale):
                continue
            fields = part.model_dump(by_alias=True, exclude_none=True)
            digest = fields.pop("digest", None)
            written[Place(locale, channel, False)] = _as_texts(fields)
            if digest and not self.brand_key:
                written[Place(locale, channel, True)] = _as_texts(digest)
        return written

    @cached_property
    def rendered(self) -> dict[Place, Rendered]:
        """Renders the sample as it would arrive, leaving out whatever does not render."""
        rendered: dict[Place, Rendered] = {}
        if self.compiled:
            renderer = Renderer(self.document, self.compiled).wearing(self.brand)
            for place in self.written:
                variables = sample_variables(self.document.sample, place.locale, DIGEST_COUNT * place.is_digest)
                try:
                    whole = renderer.render(place.channel, place.locale, variables)
                except RunawayTemplate:
                    break
                except BrokenTemplate:
                    continue
                rendered[place] = replace(
                    whole, fields=arrival_of(service().settings, place.channel, whole.fields).fields
                )
        return rendered

    def frame_url(self, place: Place) -> str:
        digest = 1 if place.is_digest else None
        return url_for(
            "review.frame", key=self.key, source=self.source, locale=place.locale, digest=digest, brand=self.brand_key
        )

    def wording(self, place: Place) -> dict[str, str]:
        fields = {name: text.replace("\n\n", "\n") for name, text in self.rendered[place].fields.items()}
        return {"Text" if name == "text" else field_label(name): fields[name] for name in fields if name != "html"}


@dataclass
class PlaceChange:
    place: Place
    state: str
    source: Changes
    wording: Changes


@dataclass
class Comparison:
    sides: list[Side]
    rules: Changes = field(default_factory=dict)
    shared: Changes = field(default_factory=dict)
    places: list[PlaceChange] = field(default_factory=list)
    unchanged: list[Place] = field(default_factory=list)


def changes(before: dict[str, str], after: dict[str, str]) -> Changes:
    pairs = {name: (before.get(name, ""), after.get(name, "")) for name in after | before}
    return {name: diff(old, new) for name, (old, new) in pairs.items() if old != new}


def compare(before: Side | None, after: Side) -> Comparison:
    comparison = Comparison([before, after] if before else [after])
    with service().db.read() as conn:
        names = template_names(conn) if any(side.document.follow_ups for side in (before or after, after)) else {}
    if before:
        comparison.rules = changes(rule_texts(before.document, names), rule_texts(after.document, names))
        if before.compiled and after.compiled:
            comparison.shared = changes(shared_texts(before.compiled.shared), shared_texts(after.compiled.shared))
    else:
        rules = rule_texts(after.document, names).items()
        comparison.rules = {name: [Piece("same", text)] for name, text in rules if text}
    for place in after.written | (before.written if before else {}):
        if change := _place_change(place, before, after):
            comparison.places.append(change)
        else:
            comparison.unchanged.append(place)
    return comparison


def _place_change(place: Place, before: Side | None, after: Side) -> PlaceChange | None:
    old, new = before.written.get(place, {}) if before else {}, after.written.get(place, {})
    source = {field_label(name): pieces for name, pieces in changes(old, new).items()}
    if not (before and old and new):
        return PlaceChange(place, "new" if new else "removed", source, {})
    if place in before.rendered and place in after.rendered and before.rendered[place] != after.rendered[place]:
        return PlaceChange(place, "changed", source, changes(before.wording(place), after.wording(place)))
    return PlaceChange(place, "changed", source, {}) if source else None
