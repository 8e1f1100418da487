"""Results in words: an experiment's rows and verdict, and a version's line in the history."""

from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import NamedTuple

from pipeline.authoring.experiments.results import BASES, total
from pipeline.authoring.experiments.statistics import Rate, interval
from pipeline.authoring.experiments.verdict import GAINS, Comparison, Verdict
from pipeline.base.words import count_of, span
from pipeline.tracking.series import Tally, rate_of
from templates_store.base.models import Experiment

LONGEST_WAIT = timedelta(days=365)
SHORTEST_BASIS = timedelta(minutes=30)
"""Before this, the pace says little: a burst may be all that there has been."""


class _Words(NamedTuple):
    label: str
    noun: str
    deed: str


MEASURES = {
    "delivered": _Words("Delivered", "deliveries", "got it"),
    "opened": _Words("Opened", "opens", "opened it"),
    "clicked": _Words("Clicked", "clicks", "clicked"),
    "read": _Words("Read in the app", "reads in the app", "read it in the app"),
    "converted": _Words("Reached the goal", "goals reached", "reached the goal"),
    "unsubscribed": _Words("Unsubscribed", "unsubscribes", "unsubscribed"),
    "complained": _Words("Complained", "complaints", "reported it as spam"),
    "bounced": _Words("Bounced or refused", "bounces", "had it bounce or refused"),
}


class Cell(NamedTuple):
    rate: Rate
    low: float
    high: float


class Row(NamedTuple):
    label: str
    cells: list[Cell | None]
    """The old side's and the new one's. None is not measured."""
    is_better: bool | None

    @property
    def scale(self) -> float:
        return max((cell.high for cell in self.cells if cell), default=1)


class VerdictWords(NamedTuple):
    tone: str
    icon: str
    headline: str
    sentence: str


def percent(share: float) -> str:
    """Rare things get a second decimal, and nothing reads as none or all that is not."""
    if 0 < share < 0.0001:
        return "<0.01%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.2%}" if 0 < share < 0.01 else f"{share:.1%}".replace(".0%", "%")


def version_results(tally: Tally) -> tuple[int, list[str]]:
    """How many messages a version has sent, and the rates that are known. Rare ones show once they have occurred."""
    rates = {
        name: rate_of(tally, name) for name in MEASURES if name in ("delivered", "opened", "clicked") or tally[name]
    }
    words = {name: each.label.lower() for name, each in MEASURES.items()} | {"bounced": "bounced"}
    return tally["taken"], [f"{percent(rate)} {words[name]}" for name, rate in rates.items() if rate is not None]


def result_rows(measured: Mapping[str, Comparison], verdict: Verdict) -> list[Row]:
    shown = [name for name in BASES if name != "read" or name in measured]
    marks = dict.fromkeys(verdict.better_in, True) | dict.fromkeys(verdict.worse_in, False)
    return [Row(MEASURES[name].label, _cells(measured.get(name)), marks.get(name)) for name in shown]


def _cells(comparison: Comparison | None) -> list[Cell | None]:
    return [Cell(rate, *interval(rate)) if rate and rate.people else None for rate in comparison or (None, None)]


def verdict_words(experiment: Experiment, measured: Mapping[str, Comparison], verdict: Verdict) -> VerdictWords:
    is_running = not experiment.outcome
    verb = "is" if is_running else "was"
    changes = f"{_changes(verdict.better_in, True)} {_changes(verdict.worse_in, False)}".strip()
    match verdict.kind:
        case "better":
            return VerdictWords("good", "circle-check", f"The new version {verb} better", changes)
        case "worse":
            return VerdictWords("bad", "circle-x", f"The new version {verb} worse", changes)
        case "mixed":
            return VerdictWords("warn", "triangle-alert", f"The new version {verb} both better and worse", changes)
        case "alike":
            noun = MEASURES[verdict.measure or ""].noun
            sentence = f"By now a difference of a tenth in {noun} would probably have shown. A smaller one may exist."
            return VerdictWords("quiet", "info", "No clear difference", sentence)
    if not is_running:
        return VerdictWords(
            "quiet", "info", "No verdict", "What has been counted does not tell the two versions apart."
        )
    return VerdictWords("wait", "clock", "Too early to tell", _how_long(experiment, measured, verdict))


def _changes(names: Iterable[str], are_better: bool) -> str:
    more = {name: (name in GAINS) == are_better for name in names}
    return " ".join(f"Clearly {'more' if more[name] else 'fewer'} people {MEASURES[name].deed}." for name in more)


def _how_long(experiment: Experiment, measured: Mapping[str, Comparison], verdict: Verdict) -> str:
    if not (people := total(experiment.results, "reached")):
        return "Nobody has been counted yet."
    if not (verdict.measure and verdict.growth and experiment.counted_at):
        if any(name in measured for name in GAINS):
            return "There is nothing to compare yet, so there is no telling how long it will take."
        return "Opens, clicks and goals are not measured for these messages, so it can only show harm."
    more = int(float(f"{people * (verdict.growth - 1):.1g}")) or 1
    noun, missing = MEASURES[verdict.measure].noun, count_of(more, "more person", "more people")
    needs = f"To tell them apart by {noun}, it needs roughly {missing}"
    if experiment.broadcast or (elapsed := experiment.counted_at - experiment.started_at) < SHORTEST_BASIS:
        return f"{needs}."
    if verdict.growth - 1 > LONGEST_WAIT / elapsed:
        return f"{needs}: over a year at the pace so far. Decide by your own judgement."
    return f"{needs}: about {span(max(elapsed * (verdict.growth - 1), SHORTEST_BASIS))} at the pace so far."
