"""Reads and lifts from Postmark's suppressions, of which each message stream has its own."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import urlencode

from pipeline.base.db import batches
from pipeline.providers.event_fields import list_at, text_at, value_at
from pipeline.providers.list_calls import (
    LONGEST_WAIT_TO_LIFT,
    LONGEST_WAIT_TO_READ,
    ListError,
    lift_each,
    patient_call,
    reading,
)
from pipeline.providers.postmark.api import PostmarkApi, failure
from pipeline.providers.suppression_lists import ListedAddress, ListedReason, SuppressionLists

# An unsubscribe is a manual suppression, and so is one that was brought from another service.
REASONS: dict[str, ListedReason] = {
    "HardBounce": "hard_bounce",
    "SpamComplaint": "complaint",
    "ManualSuppression": "opt_out",
}
DELETED_AT_ONCE = 50


class PostmarkLists(SuppressionLists):
    def __init__(self, api: PostmarkApi, streams: Set[str]) -> None:
        self._api, self._streams = api, sorted(streams)

    def reason_for(self, stream: str, address: str) -> ListedReason | None:
        """None if that cannot be found out just now."""
        with suppress(ListError):
            listed = self._dump(stream, 0, EmailAddress=address)
            return next((each.reason for each in listed if each.address.lower() == address.lower()), None)
        return None

    def lift(self, reasons_by_address: Mapping[str, Set[ListedReason]]) -> str | None:
        only = {"EmailAddress": min(reasons_by_address)} if len(reasons_by_address) == 1 else {}
        deletions: list[tuple[str, list[str]]] = []
        try:
            for stream in self._streams:
                # A deletion takes no reason, and lifting a bounce must not undo an unsubscribe.
                listed = self._dump(stream, LONGEST_WAIT_TO_LIFT, **only)
                lifted = [
                    each.address for each in listed if each.reason in reasons_by_address.get(each.address.lower(), ())
                ]
                deletions += [(stream, batch) for batch in batches(lifted, DELETED_AT_ONCE)]
        except ListError as error:
            return str(error)
        return lift_each(deletions, self._delete)

    def _delete(self, deletion: tuple[str, list[str]]) -> None:
        stream, addresses = deletion
        body = {"Suppressions": [{"EmailAddress": each} for each in addresses]}
        request = partial(self._api.request, "POST", f"/message-streams/{stream}/suppressions/delete", body)
        for item in list_at(patient_call(request, failure, LONGEST_WAIT_TO_LIFT).json(), "Suppressions"):
            if text_at(item, "Status") != "Deleted":
                raise ListError(text_at(item, "Message") or "Postmark refused")

    def read(self) -> Iterator[tuple[str, Iterator[list[ListedAddress]]]]:
        for stream in self._streams:
            yield f"stream {stream}", self._pages(stream)

    def _pages(self, stream: str) -> Iterator[list[ListedAddress]]:
        with reading(f"the suppressions of Postmark's stream {stream}"):
            # There are no pages, so this is the way to smaller answers.
            for reason in REASONS:
                yield from batches(self._dump(stream, LONGEST_WAIT_TO_READ, SuppressionReason=reason))

    def _dump(self, stream: str, longest_wait: float, **filters: str) -> list[ListedAddress]:
        path = f"/message-streams/{stream}/suppressions/dump?{urlencode(filters)}".removesuffix("?")
        response = patient_call(partial(self._api.request, "GET", path), failure, longest_wait)
        if not isinstance(items := value_at(response.json(), "Suppressions"), list):
            raise ListError("the answer is too large, or is not a list of addresses")
        return [listed for item in items if (listed := _listed(stream, item))]


def _listed(stream: str, item: Any) -> ListedAddress | None:
    if not (reason := REASONS.get(text_at(item, "SuppressionReason"))):
        return None
    note = f"Suppressed in Postmark's stream {stream}"
    return ListedAddress(text_at(item, "EmailAddress"), reason, text_at(item, "CreatedAt"), note)
