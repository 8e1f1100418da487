"""Renders a compiled document in every locale and channel, with each of several sets of data."""

import json
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from pydantic import BaseModel

from templates_store.base.errors import BrokenTemplate, Problem, RunawayTemplate
from templates_store.base.orm import Json
from templates_store.documents.brand import Brand
from templates_store.documents.content import DATA_BYTES, push_data_bytes
from templates_store.documents.document import Document
from templates_store.engine.masking import mask_data
from templates_store.rendering.compiling import Compiled
from templates_store.rendering.renderer import Rendered, Renderer, sample_variables

# Processor time. The allowance grows with the work done, so a slow template is stopped early however long the list.
FIRST_SECONDS = 4.0
SECONDS_PER_RENDER = 0.05
MOST_SECONDS = 120
# More than any channel takes.
URL_KEPT = 2100
TOO_SLOW = Problem("rendering takes too long; make the template simpler")


class TrialData(BaseModel):
    data: str
    """As JSON."""
    masked: list[str] = []
    """The secret fields whose values were wiped."""
    channels: list[str]
    brands: list[Brand | None] = [None]
    """It is rendered in each. None is the one that the compiled document wears."""

    @classmethod
    def of(cls, data: Json, channels: list[str]) -> "TrialData":
        return cls(data=json.dumps(data), channels=channels)

    def values(self) -> Json:
        return mask_data(json.loads(self.data), self.masked)


class TrialResult(BaseModel):
    problems: list[Problem] = []
    sizes: dict[str, int] = {}
    """The largest message on each channel, in bytes."""
    urls: dict[str, set[str]] = {}
    """The `url` fields, by channel. Whether a channel takes one depends on the installation."""
    is_last: bool = False
    """The template ran away, and no further case was tried."""


class RenderTrial(BaseModel):
    document: Document
    compiled: Compiled
    cases: list[TrialData]

    def places(self, case: TrialData) -> Iterator[tuple[str, str, int | None]]:
        """Yields each channel and locale to render, and again with a count where there is digest content."""
        for channel in case.channels:
            for locale, part in self.compiled.parts[channel].items():
                yield channel, locale, None
                if part.digest:
                    yield channel, locale, 2

    def renders(self) -> int:
        return sum(len(case.brands) for case in self.cases for _ in self.places(case))

    def run(self) -> Iterator[TrialResult]:
        """Yields one outcome for each case, in order."""
        renderer, allowed = Renderer(self.document, self.compiled), FIRST_SECONDS
        try:
            renderer.load_all()
        except BrokenTemplate as error:
            yield TrialResult(problems=list(error.problems), is_last=True)
            return
        began = time.thread_time()
        for case in self.cases:
            outcome, data = TrialResult(), case.values()
            for brand, (channel, locale, count) in product(case.brands, self.places(case)):
                variables = sample_variables(data, locale, count)
                if brand is None or len(case.brands) == 1:
                    _try(renderer.wearing(brand) if brand else renderer, channel, locale, variables, outcome)
                elif not outcome.problems:
                    _try(renderer.wearing(brand), channel, locale, variables, outcome)
                    ending = f", in the brand “{brand.name}”" if brand.name else ", in a brand that has no name"
                    outcome.problems = [replace(each, text=each.text + ending) for each in outcome.problems]
                allowed = min(allowed + SECONDS_PER_RENDER, MOST_SECONDS)
                if time.thread_time() - began > allowed:
                    outcome.is_last, outcome.problems = True, outcome.problems or [TOO_SLOW]
                if outcome.is_last:
                    yield outcome
                    return
            yield outcome


def _try(renderer: Renderer, channel: str, locale: str, variables: Json, outcome: TrialResult) -> None:
    try:
        rendered = renderer.render(channel, locale, variables)
    except BrokenTemplate as error:
        outcome.problems += error.problems
        outcome.is_last = isinstance(error, RunawayTemplate)
        return
    outcome.sizes[channel] = max(outcome.sizes.get(channel, 0), _size(rendered))
    if rendered.fields.get("subject") == "":
        outcome.problems.append(Problem("the subject is empty", None, locale, channel, "subject"))
    if url := rendered.fields.get("url"):
        outcome.urls.setdefault(channel, set()).add(url[:URL_KEPT].encode(errors="replace").decode())
    if channel == "push" and push_data_bytes(rendered.fields) > DATA_BYTES:
        text = f"the data is over the {DATA_BYTES:,} bytes that a push has room for"
        outcome.problems.append(Problem(text, None, locale, channel, "data"))


def _size(rendered: Rendered) -> int:
    fields = rendered.fields
    return len((fields.get("html") or "".join(fields.values())).encode(errors="replace"))
