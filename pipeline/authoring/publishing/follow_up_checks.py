"""Checks a candidate as either end of a timeline: the first template's real events must fill each follow-up."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlalchemy import Connection

from pipeline.authoring.publishing.evidence import gather
from pipeline.authoring.timelines.links import parents_of
from pipeline.authoring.timelines.notes import FIELD
from templates_store.base.errors import Problem
from templates_store.base.spelling import did_you_mean
from templates_store.checks.check import CheckReport, TemplateCheck
from templates_store.checks.conditions import unknown_in
from templates_store.checks.evidence import EventSample, RealEvent
from templates_store.documents.brand_records import Brands
from templates_store.documents.document import Document
from templates_store.rendering.renderer import Renderer
from templates_store.store.drafts import find_template, get_template, template_names
from templates_store.store.versions import load_renderer


@dataclass(frozen=True)
class _ParentsData(EventSample):
    """The first template's events, or its sample while it has none."""

    owner: str = ""
    is_sample: bool = False

    @classmethod
    def of(cls, name: str, document: Document, evidence: EventSample) -> "_ParentsData":
        events = [replace(each, is_waiting=False, brand=each.brand or document.brand) for each in evidence.events]
        made_up = [RealEvent(json.dumps(document.sample), brand=document.brand)]
        return cls(events or made_up, owner=f"“{name}”", is_sample=not events)

    def described(self, count: int, waiting: int) -> str:
        return f"{'the sample' if self.is_sample else super().described(count, waiting)} of {self.owner}"


class _Pair(NamedTuple):
    check: TemplateCheck
    follow_up: str | None
    """Its name, or None if the candidate is the follow-up."""


class FollowUpChecks:
    """Reads what it needs at once. `run` renders, and needs no connection.

    `alongside` are the documents that go live in the same transaction, as in an import, by key.
    """

    def __init__(
        self,
        conn: Connection,
        key: str,
        renderer: Renderer,
        live: Renderer | None,
        evidence: EventSample,
        brands: Brands,
        alongside: Mapping[str, Document],
        *,
        has_secrets: bool,
    ) -> None:
        self._key, self._document, self._brands, self._alongside = key, renderer.document, brands, alongside
        self._has_secrets = has_secrets
        self._errors: list[Problem] = []
        self._risks: list[Problem] = []
        self._blocking: list[_Pair] = []
        self._already_live: list[_Pair] = []
        self.has_parents = False
        if self._document.follow_ups:
            self._as_parent(conn, live, evidence)
        self._as_follow_up(conn, renderer, live)

    @property
    def is_long(self) -> bool:
        return any(pair.check.is_long for pair in (*self._blocking, *self._already_live))

    def run(self, report: CheckReport) -> None:
        report.errors += self._errors
        known = {_place(each) for each in report.blocking()}
        found = (problem for pair in self._blocking for problem in _failures(pair))
        report.risks += [*self._risks, *(each for each in found if each.field == FIELD or _place(each) not in known)]

    def warnings(self) -> list[Problem]:
        """A step that is live already is not this change's doing, so its failures block nothing."""
        return [problem for pair in self._already_live for problem in _failures(pair)]

    def _as_parent(self, conn: Connection, live: Renderer | None, evidence: EventSample) -> None:
        if self._has_secrets:
            self._errors.append(Problem("a template that has ever held secrets can have no follow-ups", field=FIELD))
            return
        data = _ParentsData.of(self._document.name or self._key, self._document, evidence)
        was_live = {step.template for step in live.document.follow_ups} if live else set()
        for key, later in self._follow_ups(conn):
            pair = _Pair(self._check(later, data, None), later.document.name or key)
            (self._already_live if key in was_live else self._blocking).append(pair)
        if conditions := [step.condition for step in self._document.follow_ups if step.condition]:
            known = [self._document.sample, *(json.loads(each.data) for each in evidence.events)]
            self._risks += [Problem(text, field=FIELD) for each in conditions for text in unknown_in(each, known)]

    def _follow_ups(self, conn: Connection) -> Iterator[tuple[str, Renderer]]:
        """Yields those to check here, and notes the ones that cannot follow."""
        alongside = self._alongside
        for key in dict.fromkeys(step.template for step in self._document.follow_ups if step.template != self._key):
            template, document = find_template(conn, key), alongside.get(key)
            name = f"“{template.draft.get('name') or key}”" if template else f"`{key}`"
            live = load_renderer(conn, key, template.live_version) if template and template.live_version else None
            if not (template or document):
                refusal = f"there is no template {name}{did_you_mean(key, [*template_names(conn), *alongside])}"
            elif (template and template.secret_fields) or (document and document.secret_fields):
                refusal = f"{name} holds secrets or once did, so it cannot be a follow-up"
            elif template and template.archived_at:
                refusal = f"the follow-up {name} is archived; restore it, or take it off the timeline"
            elif document and not (live and live.document == document):
                # Its own candidate checks it against this one's events.
                continue
            elif live:
                yield key, live
                continue
            else:
                refusal = f"the follow-up {name} has never been published; publish it first"
            self._errors.append(Problem(refusal, field=FIELD))

    def _as_follow_up(self, conn: Connection, renderer: Renderer, live: Renderer | None) -> None:
        for key, parent, is_new in self._parents(conn):
            self.has_parents, name = True, parent.name or key
            if self._has_secrets:
                self._errors.append(Problem(f"this is a follow-up of “{name}”, so it can hold no secrets", field=FIELD))
                continue
            data = _ParentsData.of(name, parent, _evidence_of(conn, key))
            self._blocking.append(_Pair(self._check(renderer, data, None if is_new else live), None))

    def _parents(self, conn: Connection) -> Iterator[tuple[str, Document, bool]]:
        """Each with whether it is only now gaining this follow-up."""
        present, alongside = parents_of(conn, self._key), self._alongside
        for key in present:
            if key not in alongside:
                yield key, load_renderer(conn, key, get_template(conn, key).live_version or 0).document, False
        for key, document in alongside.items():
            if key != self._key and any(step.template == self._key for step in document.follow_ups):
                yield key, document, key not in present

    def _check(self, later: Renderer, data: _ParentsData, live: Renderer | None) -> TemplateCheck:
        brands = self._brands
        others = {each.brand: brands.worn(each.brand).brand for each in data.events if each.brand}
        return TemplateCheck(later.wearing(brands.worn(later.document.brand).brand), data, None, live, others)


def _evidence_of(conn: Connection, key: str) -> EventSample:
    template = find_template(conn, key)
    if not (template and template.live_version):
        return EventSample()
    return gather(conn, template, load_renderer(conn, key, template.live_version).compiled.needs)


def _failures(pair: _Pair) -> Iterator[Problem]:
    for _ in pair.check.steps():
        pass
    for problem in pair.check.report.risks:
        # Its place and its fix are in another template than the one under review.
        yield Problem(f"in “{pair.follow_up}”, {problem.text}", field=FIELD) if pair.follow_up else problem


def _place(problem: Problem) -> tuple[object, ...]:
    return problem.locale, problem.channel, problem.field, problem.line, problem.text.split(" ")[0]
