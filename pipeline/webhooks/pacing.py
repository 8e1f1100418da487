"""When a failed change is tried again, and how a failing endpoint is spared."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pipeline.models.feed import Webhook
from pipeline.webhooks.client import Answer
from templates_store.base.orm import Json

HOURLY_RETRIES = 24
LATE_RETRY = timedelta(hours=6)
FAILURES_BEFORE_REST = 10
LONGEST_REST = timedelta(minutes=5)
LONGEST_ASKED_REST = timedelta(hours=1)
GONE = 410
TOO_MANY_REQUESTS = 429


def retry_delay(attempts: int, delays: Sequence[timedelta]) -> timedelta:
    """The wait after so many failed attempts. Retries end only when the feed drops the change."""
    if attempts <= len(delays):
        return delays[attempts - 1]
    return timedelta(hours=1) if attempts <= len(delays) + HOURLY_RETRIES else LATE_RETRY


def is_down(webhook: Webhook) -> bool:
    """It then gets one request at a time, with a rest after each."""
    return webhook.failures >= FAILURES_BEFORE_REST


def is_resting(webhook: Webhook, now: datetime) -> bool:
    return webhook.resting_until is not None and webhook.resting_until > now


def has_failed_long(webhook: Webhook, now: datetime) -> bool:
    return webhook.failing_since is not None and now - webhook.failing_since >= LONGEST_REST


def health_after(webhook: Webhook, answer: Answer, now: datetime, shortest_rest: timedelta) -> Json:
    """The endpoint's new values after an answer."""
    if answer.is_accepted:
        # A rest stands, although a request that was already on its way has been accepted.
        return {"accepted_at": now, "failures": 0, "failing_since": None, "problem": None}
    since = webhook.failing_since or now
    values: Json = {"failures": webhook.failures + 1, "failing_since": since, "problem": answer.problem}
    if answer.status == GONE:
        return values | {"off_at": now, "off_reason": "gone"}
    # The longest counts: neither a later answer nor a time in the past may cut a rest short.
    asked = min(answer.not_before, now + LONGEST_ASKED_REST) if answer.not_before else now
    ends = [webhook.resting_until or now, asked]
    if is_down(webhook.with_values(values)) or (answer.status == TOO_MANY_REQUESTS and asked <= now):
        ends.append(now + min(max((now - since) / 4, shortest_rest), LONGEST_REST))
    return values | {"resting_until": max(ends)} if max(ends) > now else values
