"""Providers that we no longer hear from, or whose callbacks we refuse."""

from datetime import datetime, timedelta

from sqlalchemy import Connection, exists, func, select

from pipeline.base.words import count_of, span
from pipeline.messages.changes import Condition
from pipeline.messages.rollups import Selection, bucket_of, totals, totals_by
from pipeline.models.alerts import Alert
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN
from pipeline.models.tracking import OWN_TRACKING, ReceiptRow
from pipeline.monitoring.checks.context import (
    HEALTH_PAGE,
    RECENTLY,
    AlertCheck,
    CheckContext,
    Finding,
    last_bad,
    messages_page,
)
from pipeline.monitoring.people import count_people
from pipeline.runtime.labels import named
from pipeline.tracking.callbacks import bad_signatures, has_passed_since

LATEST = 100
SAMPLED_OVER = timedelta(hours=1)
OWED_FOR = timedelta(days=3)
MINUTE = timedelta(minutes=1)
# An open that we counted ourselves says nothing about the provider's callbacks.
_HAS_RECEIPT = exists().where(ReceiptRow.message_id == Message.id, ReceiptRow.provider != OWN_TRACKING)


def last_receipt(conn: Connection, provider: str) -> datetime | None:
    return conn.scalar(select(func.max(ReceiptRow.received_at)).where(ReceiptRow.provider == provider))


def receipts_missing(context: CheckContext) -> list[Finding]:
    wait = context.thresholds.receipts_after(context.service.settings)
    findings = []
    for channel, provider in context.confirming_providers():
        name, subject, until = provider.name, f"{channel}:{provider.name}", context.now - wait
        latest = _latest(context, channel, name, until)
        unheard = [at for at, is_heard in latest if not is_heard]
        is_enough = len(latest) >= context.threshold_for(subject, context.thresholds.receipts_sample)
        if is_enough and len(unheard) > context.threshold_for(subject, len(latest) / 2):
            what = f"{len(unheard)} of the latest {len(latest)} {named(channel)} messages"
        elif unheard := _sent_into_silence(context, channel, name, until):
            some = count_of(len(unheard), f"{named(channel)} message")
            what = f"{some}, nor for any other since"
        else:
            continue
        unconfirmed = _count_unconfirmed(context, channel, name, context.now - OWED_FOR)
        summary = (
            f"{named(name)} has sent no receipt within {span(wait)} for {what}; {unconfirmed:,} unconfirmed in all."
        )
        evidence = messages_page(status="sent", channel=channel, provider=name)
        since = context.firing[subject].since if subject in context.firing else None
        people = count_people(context.conn, *_unconfirmed(channel, name, since or min(unheard)))
        findings.append(Finding(subject, summary, evidence, people, min(unheard), max(unheard)))
    return findings


def _sent_into_silence(context: CheckContext, channel: str, provider: str, until: datetime) -> list[datetime]:
    """Returns the times of the overdue messages that were sent after the provider last reported anything."""
    oldest = context.now - OWED_FOR
    since = max(last_receipt(context.conn, provider) or oldest, oldest)
    if since >= until or not _count_unconfirmed(context, channel, provider, since):
        return []
    overdue = select(Message.dated_at).where(*_unconfirmed(channel, provider, since), Message.dated_at < until)
    return list(context.conn.scalars(overdue.order_by(Message.dated_at.desc()).limit(LATEST)))


def _latest(context: CheckContext, channel: str, provider: str, until: datetime) -> list[tuple[datetime, bool]]:
    """Returns when each of the latest messages was sent, and whether the provider has said anything of it."""
    since = _unconfirmed_from(context, channel, provider, until)
    if since is None:
        return []
    is_heard = (Message.status != "sent") | _HAS_RECEIPT
    query = select(Message.dated_at, is_heard).where(
        Message.dated_at >= since,
        Message.dated_at < until,
        Message.sent_at.is_not(None) | (Message.status == "bounced"),
        Message.channel == channel,
        Message.provider == provider,
    )
    return [(at, heard) for at, heard in context.conn.execute(query.order_by(Message.dated_at.desc()).limit(LATEST))]


def _unconfirmed_from(context: CheckContext, channel: str, provider: str, until: datetime) -> datetime | None:
    """Finds in the rollups where the latest messages begin. None if all are confirmed, and no row need be read."""
    selection = Selection(until - SAMPLED_OVER, channel=channel, provider=provider)
    taken, is_owed, start = 0, False, until
    for (bucket,), sums in sorted(totals_by(context.conn, selection, "bucket").items(), reverse=True):
        if bucket <= until and taken < LATEST:
            # The bucket that `until` falls in also holds newer messages.
            taken += sum(sums[status] for status in TAKEN) if bucket < bucket_of(until) else 0
            is_owed, start = is_owed or sums["sent"] > 0, bucket
    return start if is_owed else None


def _unconfirmed(channel: str, provider: str, since: datetime) -> list[Condition]:
    return [
        Message.status == "sent",
        Message.dated_at >= since,
        Message.channel == channel,
        Message.provider == provider,
    ]


def _count_unconfirmed(context: CheckContext, channel: str, provider: str, since: datetime) -> int:
    return totals(context.conn, Selection(since, channel=channel, provider=provider))["sent"]


def receipts_arrive(context: CheckContext, alert: Alert) -> str | None:
    provider = alert.subject.partition(":")[2]
    heard_at = last_receipt(context.conn, provider)
    return f"{named(provider)} is sending receipts again." if heard_at and heard_at > last_bad(alert) else None


def webhook_rejected(context: CheckContext) -> list[Finding]:
    """Anybody can post a bad signature, so it matters only while a receipt is owed that it could have carried."""
    findings = []
    for channel, provider in context.confirming_providers():
        subject, bad = f"{channel}:{provider.name}", bad_signatures(context.conn, provider.name)
        if not bad or not _count_unconfirmed(context, channel, provider.name, context.now - OWED_FOR):
            continue
        is_many = bad.callbacks >= context.thresholds.rejected_callbacks and bad.last_minute >= context.now - RECENTLY
        owed = _unconfirmed(channel, provider.name, context.now - OWED_FOR if is_many else bad.first_minute - RECENTLY)
        if not is_many:
            # A few are enough once a message from before them has waited in vain for a good one.
            waited = context.now - context.thresholds.stall_after(context.service.settings)
            owed += [Message.dated_at < min(bad.last_minute + MINUTE, waited)]
            owed += [~_HAS_RECEIPT]
        if people := count_people(context.conn, *owed):
            summary = (
                f"The signature has failed on {count_of(bad.callbacks, f'{named(provider.name)} callback')} and passed "
                "on none since, while receipts are owed."
            )
            evidence = f"{HEALTH_PAGE}#providers"
            findings.append(Finding(subject, summary, evidence, people, bad.first_minute, bad.last_minute))
    return findings


def callbacks_pass(context: CheckContext, alert: Alert) -> str | None:
    passed = has_passed_since(context.conn, alert.subject.partition(":")[2], last_bad(alert))
    return "A callback has passed the signature check." if passed else None


CHECKS = [
    AlertCheck("receipts_missing", receipts_missing, rounds=4, recovery=receipts_arrive),
    AlertCheck("webhook_rejected", webhook_rejected, recovery=callbacks_pass),
]
