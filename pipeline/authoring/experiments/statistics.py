"""Statistics that stay valid however often they are looked at.

Two sides are compared by a mixture sequential probability ratio test (Robbins, 1970), applied to the side on which
each occurrence falls, as in Lindon and Malek (2022). If the versions are alike, an occurrence falls on the new side as
often as a person does. The likelihood ratio against that, averaged over some sizes of effect, starts at 1 and has no
drift, so by Ville's inequality it ever reaches 1/α with a chance of at most α.
"""

from collections.abc import Callable
from math import exp, lgamma, log, log1p
from typing import NamedTuple

RISK_RATIOS = (1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10)
"""The sizes of effect that are averaged over. They decide how soon a difference is found, not whether it is real."""
INTERVAL_ERROR = 0.05


class Rate(NamedTuple):
    hits: float
    people: float
    """Those who could have been counted."""

    @property
    def value(self) -> float:
        return self.hits / self.people


def log_evidence(higher: Rate, lower: Rate) -> float:
    """The logarithm of the evidence that the first rate is the higher one."""
    share, total = higher.people / (higher.people + lower.people), higher.hits + lower.hits
    terms = [higher.hits * log(ratio) - total * log1p(share * (ratio - 1)) for ratio in RISK_RATIOS]
    top = max(terms)
    return top + log(sum(exp(term - top) for term in terms) / len(terms))


def is_higher(higher: Rate, lower: Rate, error: float) -> bool:
    """Of equal rates this is ever true with a chance of at most `error`."""
    return log_evidence(higher, lower) >= -log(error)


def growth_needed(higher: Rate, lower: Rate, error: float, most: float = 1e6) -> float:
    """How many times the present people it would take for `is_higher`, if the rates stayed as they are."""

    def is_enough(log_factor: float) -> bool:
        factor = exp(log_factor)
        grown = (Rate(each.hits * factor, each.people * factor) for each in (higher, lower))
        return is_higher(next(grown), next(grown), error)

    return 1 if is_enough(0) else exp(_boundary(is_enough, 0, log(most)))


def interval(rate: Rate) -> tuple[float, float]:
    """Robbins's beta-binomial confidence sequence. With a chance of 95%, the true rate is inside it at every look."""
    hits, misses = rate.hits, rate.people - rate.hits
    mixture = lgamma(hits + 0.5) + lgamma(misses + 0.5) - lgamma(rate.people + 1) - 2 * lgamma(0.5)

    def is_ruled_out(value: float) -> bool:
        return mixture - hits * log(value) - misses * log1p(-value) >= -log(INTERVAL_ERROR)

    return (
        _boundary(is_ruled_out, rate.value, 0) if hits else 0,
        _boundary(is_ruled_out, rate.value, 1) if misses else 1,
    )


def _boundary(holds: Callable[[float], bool], without: float, within: float) -> float:
    """Bisects between a place where it does not hold and one where it does."""
    for _ in range(30):
        middle = (without + within) / 2
        without, within = (without, middle) if holds(middle) else (middle, within)
    return within
