"""Calls to a provider's suppression lists, which are throttled far sooner than its sending."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from pipeline.base import clock
from pipeline.base.db import batches, storable
from pipeline.providers.http import NoResponse, Response
from pipeline.providers.protocol import SendResult
from templates_store.base.errors import UserError

Item = TypeVar("Item")

TRIES = 5
# In seconds. Somebody's browser waits for a lift, and nobody's for a sync.
LONGEST_WAIT_TO_READ, LONGEST_WAIT_TO_LIFT = 60, 1
LIFTING_SECONDS = 20
LIFTS_AT_ONCE = 8


class ListError(Exception):
    def __init__(self, detail: str) -> None:
        super().__init__(storable(detail, 300).rstrip("."))


def patient_call(
    request: Callable[[], Response],
    failure: Callable[[Response], SendResult],
    longest_wait: float,
    is_absent: Callable[[Response], bool] = lambda response: False,
) -> Response:
    """Repeats a call while the provider is busy. Raises ListError unless it succeeds or finds nothing to act on."""
    for tries_left in reversed(range(TRIES)):
        try:
            response = request()
        except NoResponse as error:
            raise ListError(error.result.detail) from None
        if 200 <= response.status < 300 or is_absent(response):
            return response
        result = failure(response)
        if result.outcome != "retry" or not tries_left:
            break
        wait = (result.not_before - clock.now()).total_seconds() if result.not_before else 1
        time.sleep(min(max(wait, 0), longest_wait))
    raise ListError(result.detail)


def lift_each(items: Sequence[Item], lift: Callable[[Item], None]) -> str | None:
    """For a provider that needs a call for each item. Returns the first error, and stops there or when time is up."""
    ends = time.monotonic() + LIFTING_SECONDS
    try:
        with ThreadPoolExecutor(LIFTS_AT_ONCE) as pool:
            for number, batch in enumerate(batches(items, LIFTS_AT_ONCE)):
                if number and time.monotonic() > ends:
                    return f"only {number * LIFTS_AT_ONCE / len(items):.0%} were done after {LIFTING_SECONDS} seconds"
                list(pool.map(lift, batch))
    except ListError as error:
        return str(error)
    return None


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Turns a ListError into the error that `SuppressionLists.read` promises. `what` is like `Mailgun's bounces`."""
    try:
        yield
    except ListError as error:
        raise UserError(f"Could not read {what}: {error}. What was read so far is kept.") from None
