"""Reads and lifts from the account's suppression list at Amazon SES."""

from collections.abc import Iterator, Mapping, Set
from functools import partial
from typing import Any
from urllib.parse import quote

from pipeline.providers.event_fields import event_time, list_at, text_at, value_at
from pipeline.providers.http import Response
from pipeline.providers.list_calls import (
    LONGEST_WAIT_TO_LIFT,
    LONGEST_WAIT_TO_READ,
    ListError,
    lift_each,
    patient_call,
    reading,
)
from pipeline.providers.ses.api import SesApi, failure, is_absent
from pipeline.providers.suppression_lists import ListedAddress, ListedReason, SuppressionLists

PATH = "/v2/email/suppression/addresses"
PAGE = 1000
REASONS: dict[str, ListedReason] = {"BOUNCE": "hard_bounce", "COMPLAINT": "complaint"}


class SesLists(SuppressionLists):
    is_case_sensitive = True

    def __init__(self, api: SesApi) -> None:
        self._api = api

    def lift(self, reasons_by_address: Mapping[str, Set[ListedReason]]) -> str | None:
        return lift_each([each for each in reasons_by_address.items() if each[1] - {"opt_out"}], self._lift_one)

    def _lift_one(self, item: tuple[str, Set[ListedReason]]) -> None:
        address, reasons = item

        def call(method: str) -> Response:
            request = partial(self._api.request, method, f"{PATH}/{quote(address, safe='')}")
            return patient_call(request, failure, LONGEST_WAIT_TO_LIFT, is_absent)

        # There is one list for both reasons, and lifting a bounce must not take a complaint off it.
        if REASONS.get(text_at(call("GET").json(), "SuppressedDestination", "Reason")) in reasons:
            call("DELETE")

    def read(self) -> Iterator[tuple[str, Iterator[list[ListedAddress]]]]:
        yield "suppression list", self._pages()

    def _pages(self) -> Iterator[list[ListedAddress]]:
        query = ""
        with reading("Amazon SES's suppression list"):
            while True:
                request = partial(self._api.request, "GET", f"{PATH}?PageSize={PAGE}{query}")
                page = patient_call(request, failure, LONGEST_WAIT_TO_READ).json()
                if not isinstance(page, dict):
                    raise ListError("the answer is not a list of addresses")
                yield [listed for item in list_at(page, "SuppressedDestinationSummaries") if (listed := _listed(item))]
                if not (token := page.get("NextToken")):
                    return
                query, before = f"&NextToken={quote(str(token), safe='')}", query
                if query == before:
                    raise ListError("the same page came twice")


def _listed(item: Any) -> ListedAddress | None:
    if not (reason := REASONS.get(text_at(item, "Reason"))):
        return None
    at = event_time(value_at(item, "LastUpdateTime")).isoformat()
    return ListedAddress(text_at(item, "EmailAddress"), reason, at, "On Amazon SES's suppression list")
