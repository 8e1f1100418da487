"""Bounds batches in bytes. Parsed JSON takes some eight times its size, and one event may have 256 KB of it.

A weight is the kilobytes that are loaded along with a row: an event's data, a recipient's attributes, or those of the
events that a digest lists. It is None for the usual, small ones, which a batch's number of rows bounds well enough.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

LIGHT_BYTES = 4096
BUDGET = 4096


class _Weighed(Protocol):
    @property
    def weight(self) -> int | None: ...


Weighed = TypeVar("Weighed", bound=_Weighed)


def weight_of(size: int) -> int | None:
    return size // 1024 if size > LIGHT_BYTES else None


def total_weight(items: Iterable[_Weighed]) -> int:
    return sum(each.weight or 0 for each in items)


def first_within_budget(items: Sequence[Weighed], in_use: int = 0) -> Sequence[Weighed]:
    """As many of the first items as fit beside what is in use. One that is over the budget by itself goes alone."""
    for count, each in enumerate(items):
        if each.weight and in_use and in_use + each.weight > BUDGET:
            return items[:count]
        in_use += each.weight or 0
    return items


def parts_within_budget(items: Sequence[Weighed]) -> Iterator[Sequence[Weighed]]:
    while items:
        yield (part := first_within_budget(items))
        items = items[len(part) :]
