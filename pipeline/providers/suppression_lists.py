"""The interface of a provider's own lists of addresses that it will not send to."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Set
from typing import Literal, NamedTuple

ListedReason = Literal["opt_out", "hard_bounce", "complaint"]


class ListedAddress(NamedTuple):
    address: str
    reason: ListedReason
    listed_at: str
    """The time, as the provider writes it."""
    note: str


class SuppressionLists(ABC):
    is_case_sensitive = False
    """If set, `lift` gets each address in every spelling that we know, and not only in lower case."""

    @abstractmethod
    def lift(self, reasons_by_address: Mapping[str, Set[ListedReason]]) -> str | None:
        """Takes addresses off the lists for these reasons. Returns the first error; one that is not listed is none."""

    @abstractmethod
    def read(self) -> Iterator[tuple[str, Iterator[list[ListedAddress]]]]:
        """Yields each list's name and its pages. Raises UserError if a page cannot be read."""
