"""Reads a channel's latest outcomes, for judging traffic that is too low for a rate."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, or_, select

from pipeline.messages.changes import Condition
from pipeline.messages.rollups import BUCKET_MINUTES, Selection, exact_totals, totals_by
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN
from pipeline.recipients.devices import shared_key_of

FINISHED = (*TAKEN, "failed", "unknown")
MESSAGES_READ = 50
LOOKING_BACK = timedelta(days=7)
# Trouble that spares some messages shows as half of so many.
MIXED_SAMPLE = 10
# Those who share a chat hook count as one, or that one hook could pass for an outage.
_PERSON = func.coalesce(shared_key_of(Message.device_id), Message.recipient_id, Message.address_key, Message.id)


class LatestOutcome(NamedTuple):
    status: str
    reason: str | None
    domain: str
    detail: str | None


class LatestRetry(NamedTuple):
    ready_at: datetime
    tried_at: datetime
    detail: str | None


def latest_outcomes(
    conn: Connection, channel: str, now: datetime, template: str | None = None, brand: str | None = None
) -> list[LatestOutcome]:
    """Returns the newest outcome of each recent recipient, newest first.

    One person counts once, so that a single bad address which is written to again and again is not an outage.
    """
    selection = Selection(now - LOOKING_BACK, None, template, channel, brand=brand)
    if (in_buckets := _latest_buckets(conn, selection, FINISHED)) is None:
        return []
    query = select(_PERSON, Message.status, Message.reason, Message.domain, Message.detail).where(
        in_buckets,
        Message.channel == channel,
        *([Message.template_key == template] if template else []),
        *([Message.brand == brand] if brand else []),
        Message.status.in_(FINISHED),
        # People uninstall apps all the time.
        Message.reason.is_distinct_from("dead_device"),
    )
    newest: dict[str, LatestOutcome] = {}
    query = query.order_by(Message.dated_at.desc(), Message.id.desc()).limit(MESSAGES_READ)
    for person, status, reason, domain, detail in conn.execute(query):
        newest.setdefault(person, LatestOutcome(status, reason, domain, detail))
    return list(newest.values())


def latest_retries(conn: Connection, channel: str, provider: str, now: datetime) -> list[LatestRetry]:
    """Returns a message for each recent recipient whom the provider has put off, the one that was ready last first."""
    selection = Selection(now - LOOKING_BACK, channel=channel, provider=provider)
    if (in_buckets := _latest_buckets(conn, selection, ["waiting:retry"])) is None:
        return []
    query = select(_PERSON, Message.ready_at, Message.dated_at, Message.detail).where(in_buckets)
    query = query.filter_by(status="waiting", reason="retry", channel=channel, provider=provider)
    newest: dict[str, LatestRetry] = {}
    query = query.order_by(Message.dated_at.desc()).limit(MESSAGES_READ)
    for person, ready_at, tried_at, detail in conn.execute(query):
        newest.setdefault(person, LatestRetry(ready_at, tried_at, detail))
    return sorted(newest.values(), key=lambda each: each.ready_at, reverse=True)


def _latest_buckets(conn: Connection, selection: Selection, measures: Sequence[str]) -> Condition | None:
    """Where the latest such messages lie, by the rollups, so that a quiet channel costs none of a busy one's rows."""
    buckets, count = [], 0
    for (bucket,), sums in sorted(totals_by(conn, selection, "bucket").items(), reverse=True):
        if count < MESSAGES_READ and (there := sum(sums[measure] for measure in measures)):
            buckets.append(bucket)
            count += there
    length = timedelta(minutes=BUCKET_MINUTES)
    in_each = [(Message.dated_at >= start) & (Message.dated_at < start + length) for start in buckets]
    return or_(*in_each) if in_each else None


def run_length(outcomes: Sequence[LatestOutcome], is_bad: Callable[[LatestOutcome], bool]) -> int:
    """Counts the bad outcomes that have come since the last one that was not bad."""
    return next((n for n, outcome in enumerate(outcomes) if not is_bad(outcome)), len(outcomes))


def half_are(outcomes: Sequence[LatestOutcome], status: str) -> tuple[int, int] | None:
    """If half of the latest `MIXED_SAMPLE` have this status, returns how many have it, and of how many."""
    sample = outcomes[:MIXED_SAMPLE]
    count = sum(outcome.status == status for outcome in sample)
    return (count, len(sample)) if count * 2 >= MIXED_SAMPLE else None


def count_sent_after(conn: Connection, moment: datetime, **selection: str) -> int:
    """Counts the messages that a provider took after this moment, and that have not bounced."""
    sums = exact_totals(conn, Selection(moment + timedelta.resolution).narrowed(selection))
    return sums["sent"] + sums["delivered"]
