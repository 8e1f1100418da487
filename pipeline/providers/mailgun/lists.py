"""Reads and lifts from the suppression lists of our domain at Mailgun."""

from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import partial
from typing import Any
from urllib.parse import quote

from pipeline.providers.event_fields import list_at, text_at, value_at
from pipeline.providers.http import Response
from pipeline.providers.list_calls import (
    LONGEST_WAIT_TO_LIFT,
    LONGEST_WAIT_TO_READ,
    ListError,
    lift_each,
    patient_call,
    reading,
)
from pipeline.providers.mailgun.api import MailgunApi, failure
from pipeline.providers.suppression_lists import ListedAddress, ListedReason, SuppressionLists

LISTS: dict[ListedReason, str] = {"hard_bounce": "bounces", "complaint": "complaints", "opt_out": "unsubscribes"}
PAGE = 1000
# An unsubscribe from some tag is about another sender's mail, since ours has no tags. It is neither read nor lifted.
ALL_TAGS = "*"


class MailgunLists(SuppressionLists):
    def __init__(self, api: MailgunApi) -> None:
        self._api = api

    def lift(self, reasons_by_address: Mapping[str, Set[ListedReason]]) -> str | None:
        paths = [
            f"{LISTS[reason]}/{quote(address, safe='')}" + (f"?tag={quote(ALL_TAGS)}" if reason == "opt_out" else "")
            for address, reasons in reasons_by_address.items()
            for reason in sorted(reasons)
        ]
        return lift_each(paths, self._delete)

    def _delete(self, path: str) -> None:
        request = partial(self._api.request, "DELETE", f"/v3/{self._api.domain}/{path}")
        patient_call(request, failure, LONGEST_WAIT_TO_LIFT, _is_absent)

    def read(self) -> Iterator[tuple[str, Iterator[list[ListedAddress]]]]:
        for reason, name in LISTS.items():
            yield name, self._pages(reason)

    def _pages(self, reason: ListedReason) -> Iterator[list[ListedAddress]]:
        query, before = f"limit={PAGE}", None
        with reading(f"Mailgun's {LISTS[reason]}"):
            while query:
                request = partial(self._api.request, "GET", f"/v3/{self._api.domain}/{LISTS[reason]}?{query}")
                page = patient_call(request, failure, LONGEST_WAIT_TO_READ).json()
                if not isinstance(items := value_at(page, "items"), list):
                    raise ListError("the answer is not a list of addresses")
                if not items:
                    return
                if items == before:
                    raise ListError("the same page came twice")
                yield [_listed(reason, item) for item in items if ALL_TAGS in (list_at(item, "tags") or [ALL_TAGS])]
                # Only the query of the next page's URL is used, so our key goes to no other host.
                query, before = text_at(page, "paging", "next").partition("?")[2], items


def _is_absent(response: Response) -> bool:
    """An unknown domain is a 404 too."""
    return response.status == 404 and "domain" not in text_at(response.json(), "message").lower()


def _listed(reason: ListedReason, item: Any) -> ListedAddress:
    listed_at = text_at(item, "created_at")
    with suppress(ValueError, OverflowError):
        listed_at = parsedate_to_datetime(listed_at).isoformat()
    note = text_at(item, "error") or f"On Mailgun's list of {LISTS[reason]}"
    return ListedAddress(text_at(item, "address"), reason, listed_at, note)
