"""Checks a template against its sample and against real events, and gathers errors and warnings in one report."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from templates_store.base.errors import Problem
from templates_store.base.orm import Json
from templates_store.base.spelling import did_you_mean
from templates_store.checks.baseline import LONG, old_problems, run_trial
from templates_store.checks.branches import BranchCheck
from templates_store.checks.carried import FieldTree
from templates_store.checks.conditions import unknown_fields
from templates_store.checks.evidence import EventSample
from templates_store.checks.reads import names_in, where_read
from templates_store.checks.trial import RenderTrial, TrialData, TrialResult
from templates_store.checks.warnings import sample_warnings, size_warnings, source_warnings
from templates_store.documents.brand import Brand
from templates_store.engine.masking import MASK
from templates_store.engine.required_fields import Path, missing_paths
from templates_store.rendering.renderer import SAMPLE_RECIPIENT, Renderer

# Each event on which the live version runs away too costs seconds, and a new start of the trial.
MOST_RUNAWAYS = 5
MOST_NAMED = 20
_MISSING = re.compile(r"`(.*)` is missing", re.DOTALL)
_OTHER_NAMES = {
    *SAMPLE_RECIPIENT,
    "data",
    "recipient",
    "digest",
    "brand",
    "message",
    "unsubscribe_url",
    "preferences_url",
    "mute_url",
}


@dataclass
class CheckReport:
    errors: list[Problem] = field(default_factory=list)
    """It does not compile, or does not render with its own sample."""
    risks: list[Problem] = field(default_factory=list)
    """It would fail with what the app sends. An admin may publish all the same."""
    warnings: list[Problem] = field(default_factory=list)

    def blocking(self, force: bool = False) -> list[Problem]:
        return self.errors if force else [*self.errors, *self.risks]


class TemplateCheck:
    """`proven` are the fields that the app is known to send without an event to show it; None asks for no proof.

    Where the `live` version fails on an event too, that failure is not the change's doing and blocks nothing.
    The sample is also rendered in the `other_brands`, as is each event that names one of them.
    """

    def __init__(
        self,
        renderer: Renderer,
        evidence: EventSample,
        proven: list[Path] | None,
        live: Renderer | None = None,
        other_brands: Mapping[str, Brand] | None = None,
    ) -> None:
        self.report = CheckReport()
        self._live = live
        self._already_failing: set[int] = set()
        """The real cases, by number, that fail only where they fail in the live version too."""
        self._real_outcomes: list[TrialResult] = []
        self._renderer, self._evidence, self._proven = renderer, evidence, proven
        self._document, self._compiled = renderer.document, renderer.compiled
        # Events with the same data are rendered once.
        others = other_brands or {}
        keys = [(event.data, event.is_wiped, others.get(event.brand or "")) for event in evidence.events]
        self._counts = Counter(keys)
        self._waiting = Counter(key for key, event in zip(keys, evidence.events, strict=True) if event.is_waiting)
        sent_on = {rule.channel for rule in self._document.rules} | evidence.waiting_channels
        channels = [channel for channel in self._compiled.parts if channel in sent_on]
        sample = TrialData.of(self._document.sample, list(self._compiled.parts))
        sample.brands = [None, *dict.fromkeys(others.values())]
        real = [
            TrialData(data=data, masked=evidence.secret_fields if wiped else [], channels=channels, brands=[brand])
            for data, wiped, brand in self._counts
        ]
        self._trial = RenderTrial(document=self._document, compiled=self._compiled, cases=[sample, *real])
        self.total = len(self._trial.cases)
        self.is_long = self._trial.renders() > LONG

    def steps(self) -> Iterator[int]:
        """Runs the check, yielding how many of `total` cases are done. The report is ready when it ends."""
        outcomes: list[TrialResult] = []
        for restarts_left in range(MOST_RUNAWAYS, -1, -1):
            start = len(outcomes)
            for outcome in run_trial(self._trial.model_copy(update={"cases": self._trial.cases[start:]})):
                outcomes.append(outcome)
                yield len(outcomes)
            is_cut_short = len(outcomes) < self.total
            # Events that were never tried are no proof, so the last runaway stands.
            self._excuse(outcomes, range(max(start, 1), len(outcomes) - (is_cut_short and not restarts_left)))
            if not is_cut_short or outcomes[-1].problems:
                break
        self._real_outcomes = outcomes[1:]
        self.report.errors = [self._branches.with_fix(each) for each in self._sample_errors(outcomes[0])]
        risks = [*self._lacking_fields(), *self._failures(outcomes[1:]), *self._stranded()]
        self.report.risks = [self._branches.with_fix(each) for each in risks]
        self.report.risks += self._branches.risks(self.report.blocking())
        in_live = set(unknown_fields(self._live.document, self._data)) if self._live else set()
        self.report.risks += [each for each in unknown_fields(self._document, self._data) if each not in in_live]
        sizes = {channel: max(each.sizes.get(channel, 0) for each in outcomes) for channel in self._compiled.parts}
        self.report.warnings = list(size_warnings(sizes))
        if known := [number for number in self._already_failing if not self._trial.cases[number + 1].masked]:
            self.report.warnings.append(Problem(f"this fails, as the live version does, in {self._in_events(known)}"))

    def _excuse(self, outcomes: list[TrialResult], numbers: range) -> None:
        """Takes the problems that the live version has too out of these outcomes."""
        if not self._live:
            return
        failing = [number for number in numbers if outcomes[number].problems]
        found = old_problems(self._live, [(self._trial.cases[number], outcomes[number]) for number in failing])
        for number, old in zip(failing, found, strict=True):
            outcomes[number].problems = [each for each in outcomes[number].problems if each not in old]
            if not outcomes[number].problems:
                self._already_failing.add(number - 1)

    def add_warnings(self) -> None:
        """Adds the warnings for a reviewer.

        Call it after `steps`. They are slower than a short check, and block nothing.
        """
        found = [
            *self.report.warnings,
            *self._branches.warnings(self.report.blocking()),
            *source_warnings(self._renderer),
        ]
        if not self.report.errors:
            found += sample_warnings(self._renderer)
        self.report.warnings = list(dict.fromkeys(found))

    def losing_links(self, is_lost: Callable[[str, str], bool]) -> dict[str, str]:
        """By channel, the real events whose `url` it would leave out, in words. Call it after `steps`."""
        cases: defaultdict[str, list[int]] = defaultdict(list)
        for number, outcome in enumerate(self._real_outcomes):
            for channel, urls in outcome.urls.items():
                if any(MASK not in url and is_lost(channel, url) for url in urls):
                    cases[channel].append(number)
        return {channel: self._in_events(numbers) for channel, numbers in cases.items()}

    @cached_property
    def _data(self) -> list[Json]:
        return [case.values() for case in self._trial.cases[1:]]

    @cached_property
    def carried(self) -> FieldTree:
        return FieldTree.of(self._data)

    @cached_property
    def _branches(self) -> BranchCheck:
        return BranchCheck(self._renderer, self.carried, self._live)

    @cached_property
    def _known(self) -> set[str]:
        return names_in(self._data[::-1]) or names_in([self._document.sample])

    def _at(self, path: Path, text: str) -> Problem:
        hint = did_you_mean(path[-1], self._known - {name for need in self._compiled.needs for name in need})
        hint = "" if path[-1] in self._known else hint or did_you_mean(path[-1], self._known)
        return where_read(path, f"`{'.'.join(path)}` {text}{hint}", self._document, self._compiled.shared)

    def _sample_errors(self, outcome: TrialResult) -> Iterator[Problem]:
        lacking = [path for path in self._compiled.needs if missing_paths([path], self._document.sample)]
        yield from (self._at(path, "is missing in the sample") for path in lacking[:MOST_NAMED])
        for problem in dict.fromkeys(outcome.problems):
            if (name := _missing_name(problem)) is None:
                yield problem
            elif not any(name in path for path in lacking):
                yield replace(problem, text=problem.text + self._hint(name))

    def _hint(self, name: str) -> str:
        if name in self._document.sample or name in SAMPLE_RECIPIENT:
            return f": did you mean `{'data' if name in self._document.sample else 'recipient'}.{name}`?"
        return did_you_mean(name, self._known | _OTHER_NAMES)

    @cached_property
    def _lacks(self) -> dict[Path, list[int]]:
        """The cases that lack each needed field, less those that the live version cannot send either."""
        live_needs = self._live.compiled.needs if self._live else []
        sound = [number for number in range(len(self._data)) if number not in self._already_failing]
        lacks = {}
        for path in self._compiled.needs:
            # If no other event can show that the app sends a new field, the faulty ones have to.
            witnesses = sound if sound or path in live_needs else range(len(self._data))
            lacks[path] = [number for number in witnesses if missing_paths([path], self._data[number])]
        return lacks

    def _in_events(self, cases: list[int]) -> str:
        keys = list(self._counts)
        return self._evidence.described(*(sum(each[keys[n]] for n in cases) for each in (self._counts, self._waiting)))

    def _lacking_fields(self) -> Iterator[Problem]:
        asks_proof = self._proven is not None and not self._evidence.broadcasts_only and not self._data
        lacking = [path for path, cases in self._lacks.items() if cases or (asks_proof and self._is_new(path))]
        for path in lacking[:MOST_NAMED]:
            if cases := self._lacks[path]:
                yield self._at(path, f"is missing in {self._in_events(cases)}")
            else:
                yield self._at(path, "is new, and no event shows that the app sends it")

    def _is_new(self, path: Path) -> bool:
        return not any(proven[: len(path)] == path for proven in self._proven or ())

    def _failures(self, outcomes: list[TrialResult]) -> Iterator[Problem]:
        named = {name for path, cases in self._lacks.items() if cases for name in path}
        failed: defaultdict[Problem, list[int]] = defaultdict(list)
        for number, outcome in enumerate(outcomes):
            for problem in dict.fromkeys(map(self._without_values, outcome.problems)):
                # A mask is no number or date, so a wiped event can show only what is missing.
                is_excused = self._trial.cases[number + 1].masked and not outcome.is_last and not _missing_name(problem)
                if _missing_name(problem) not in named and not is_excused:
                    failed[problem].append(number)
        for problem, cases in failed.items():
            if not any(error.text.startswith(problem.text) for error in self.report.errors):
                name = _missing_name(problem)
                ending = f" in {self._in_events(cases)}" + (did_you_mean(name, self._known) if name else "")
                yield replace(problem, text=problem.text + ("" if name else ",") + ending)

    @cached_property
    def _sources(self) -> str:
        parts = (part for locales in self._compiled.parts.values() for part in locales.values())
        return "\n".join({source for part in parts for source in part.sources()})

    def _without_values(self, problem: Problem) -> Problem:
        """Hides a missing key that came from an event, as in `data.labels[data.code]`.

        Editors may not see event data.
        """
        name = _missing_name(problem)
        return replace(problem, text="a looked-up value is missing") if name and name not in self._sources else problem

    def _stranded(self) -> Iterator[Problem]:
        for channel in sorted(self._evidence.waiting_channels - set(self._document.source.channels())):
            yield Problem("messages are waiting on this channel, and would find no content", channel=channel)


def _missing_name(problem: Problem) -> str | None:
    return found[1] if (found := _MISSING.fullmatch(problem.text)) else None
