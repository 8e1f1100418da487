"""Decides whether an experiment's new version is better, worse, or not yet known to be either."""

from collections.abc import Mapping
from typing import Literal, NamedTuple, get_args

from pipeline.authoring.experiments.statistics import Rate, growth_needed, is_higher
from templates_store.store.experiments import Harm

GAINS = ("converted", "clicked", "read", "opened")
"""More is better. The one that says most comes first."""
HARMS: tuple[Harm, ...] = get_args(Harm)
ERROR = 0.05 / (2 * (len(GAINS) + len(HARMS)))
"""Every measure is tested in both directions, and all those tests share one chance of 5% of being wrong."""
SMALL_DIFFERENCE = 1.1
MARGIN = 2
"""With just enough people for a difference, chance hides it in half the runs. With twice as many, it seldom does."""
VerdictKind = Literal["better", "worse", "mixed", "alike", "too_early"]


class Comparison(NamedTuple):
    old: Rate
    new: Rate


class Verdict(NamedTuple):
    kind: VerdictKind
    better_in: tuple[str, ...] = ()
    worse_in: tuple[str, ...] = ()
    measure: str | None = None
    """While neither is ahead: the gain that would tell them apart soonest, or that is alike."""
    growth: float | None = None
    """If it is too early: about how many times the present people that gain needs."""

    @property
    def harm(self) -> Harm | None:
        return next((each for each in HARMS if each in self.worse_in), None)


def differences(measured: Mapping[str, Comparison]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The measures in which the new version is clearly better, and those in which it is clearly worse."""
    usable = _usable(measured)
    up = {name for name, each in usable.items() if is_higher(each.new, each.old, ERROR)}
    down = {name for name, each in usable.items() if is_higher(each.old, each.new, ERROR)}
    better = tuple(name for name in usable if name in (up if name in GAINS else down))
    worse = tuple(name for name in usable if name in (down if name in GAINS else up))
    return better, worse


def judge(measured: Mapping[str, Comparison]) -> Verdict:
    usable, (better, worse) = _usable(measured), differences(measured)
    if better or worse:
        return Verdict("mixed" if better and worse else "better" if better else "worse", better, worse)
    needs = {name: _growth(usable[name]) for name in GAINS if name in usable and any(r.hits for r in usable[name])}
    if waiting := {name: growth for name, growth in needs.items() if growth > 1}:
        soonest = min(waiting, key=waiting.__getitem__)
        return Verdict("too_early", measure=soonest, growth=waiting[soonest])
    return Verdict("alike", measure=next(iter(needs))) if needs else Verdict("too_early")


def _usable(measured: Mapping[str, Comparison]) -> dict[str, Comparison]:
    tested = {name: measured[name] for name in (*GAINS, *HARMS) if name in measured}
    return {name: each for name, each in tested.items() if each.old.people and each.new.people}


def _growth(comparison: Comparison) -> float:
    """Until the difference as it stands is clear, or a small one would probably be, whichever comes first."""
    lower, higher = sorted(comparison, key=lambda rate: rate.value)
    a_little_higher = Rate(lower.value * SMALL_DIFFERENCE * higher.people, higher.people)
    with_margin = (Rate(each.hits / MARGIN, each.people / MARGIN) for each in (a_little_higher, lower))
    return min(growth_needed(higher, lower, ERROR), growth_needed(next(with_margin), next(with_margin), ERROR))
