"""Providers that refuse us, and providers that we no longer hear from."""

import re
from datetime import datetime, timedelta

from sqlalchemy import exists, select

from pipeline.models.messages import Message
from pipeline.models.operations import Circuit
from pipeline.models.tracking import Receipt
from pipeline.monitoring.callbacks import callbacks_since
from pipeline.monitoring.look import (
    HEALTH_PAGE,
    RECENTLY,
    Check,
    Finding,
    Look,
    messages_page,
)
from pipeline.monitoring.queues import count_held
from pipeline.status import TAKEN
from pipeline.tracking.rollups import Selection, bucket_of, totals, totals_by
from pipeline.words import count_of, named, span
from templates_store.orm import rows

LATEST = 100
# How far back to look for the latest messages: a short way first, which is enough on a busy installation.
HORIZONS = (timedelta(hours=1), timedelta(days=3))
# A provider may quote a recipient, and an alert goes to other systems and outlives an erasure.
_ADDRESS = re.compile(r"\S*@\S+|\+\d{7,}")


def provider_down(look: Look) -> list[Finding]:
    findings = []
    for circuit in rows(look.conn, select(Circuit).where(Circuit.state != "closed")):
        if circuit.provider not in (each.name for each in look.service.providers.get(circuit.channel, [])):
            continue
        # A trial is settled by the next message. With none to try, the probe that passed has to do.
        if circuit.state == "trial" and circuit.probe_at and circuit.probe_at < look.now - RECENTLY:
            continue
        held = count_held(look.conn, "provider_down", Message.channel == circuit.channel)
        words = _ADDRESS.sub("[address]", circuit.detail[:300]).rstrip(".")
        summary = f"{named(circuit.provider)} is not taking {named(circuit.channel)} messages: {words}."
        subject = f"{circuit.channel}:{circuit.provider}"
        findings.append(Finding(subject, summary, "/admin/failures/?period=3h", held, circuit.opened_at))
    return findings


def receipts_missing(look: Look) -> list[Finding]:
    wait = look.thresholds.receipts_after(look.service.settings)
    findings = []
    for channel, provider in look.confirming_providers():
        subject = f"{channel}:{provider.name}"
        latest = _latest(look, channel, provider.name, look.now - wait)
        unheard = [at for at, is_heard in latest if not is_heard]
        is_enough = len(latest) >= look.bar(subject, look.thresholds.receipts_sample)
        if is_enough and len(unheard) > look.bar(subject, len(latest) / 2):
            since = look.firing[subject].since if subject in look.firing else min(unheard)
            unconfirmed = _unconfirmed(look, channel, provider.name)
            summary = (
                f"{named(provider.name)} has sent no receipt within {span(wait)} for {len(unheard)} of the latest "
                f"{len(latest)} {named(channel)} messages; {unconfirmed:,} unconfirmed in all."
            )
            evidence = messages_page(status="sent", channel=channel, provider=provider.name)
            findings.append(Finding(subject, summary, evidence, unconfirmed, since))
    return findings


def _latest(look: Look, channel: str, provider: str, until: datetime) -> list[tuple[datetime, bool]]:
    """When each was sent, and whether the provider has said anything of it."""
    since = _unconfirmed_from(look, channel, provider, until)
    if since is None:
        return []
    is_heard = (Message.status != "sent") | exists().where(Receipt.message_id == Message.id)
    query = select(Message.dated_at, is_heard).where(
        Message.dated_at >= since,
        Message.dated_at < until,
        Message.sent_at.is_not(None) | (Message.status == "bounced"),
        Message.channel == channel,
        Message.provider == provider,
    )
    return [(at, heard) for at, heard in look.conn.execute(query.order_by(Message.dated_at.desc()).limit(LATEST))]


def _unconfirmed_from(look: Look, channel: str, provider: str, until: datetime) -> datetime | None:
    """By the rollups, where the latest messages begin. None if all are confirmed, and no row need be read."""
    for horizon in HORIZONS:
        selection = Selection(until - horizon, channel=channel, provider=provider)
        buckets = sorted(totals_by(look.conn, selection, "bucket").items(), reverse=True)
        taken, is_owed, start = 0, False, until
        for (bucket,), sums in buckets:
            if bucket <= until and taken < LATEST:
                # The bucket that `until` falls in also holds newer messages.
                taken += sum(sums[status] for status in TAKEN) if bucket < bucket_of(until) else 0
                is_owed, start = is_owed or sums["sent"] > 0, bucket
        if taken >= LATEST:
            break
    return start if is_owed else None


def _unconfirmed(look: Look, channel: str, provider: str) -> int:
    return totals(look.conn, Selection(look.now - HORIZONS[-1], channel=channel, provider=provider))["sent"]


def webhook_rejected(look: Look) -> list[Finding]:
    findings = []
    for channel, provider in look.confirming_providers():
        subject = f"{channel}:{provider.name}"
        calls = callbacks_since(look.conn, provider.name, look.now - RECENTLY)
        if calls[True] or calls[False] < look.bar(subject, look.thresholds.rejected_callbacks):
            continue
        if owed := _unconfirmed(look, channel, provider.name):
            summary = (
                f"The signature failed on {count_of(calls[False], f'{named(provider.name)} callback')} in "
                f"{span(RECENTLY)} and passed on none, with {count_of(owed, 'message')} unconfirmed."
            )
            findings.append(Finding(subject, summary, f"{HEALTH_PAGE}#providers", owed))
    return findings


CHECKS = [
    Check("provider_down", provider_down),
    Check("receipts_missing", receipts_missing, rounds=4),
    Check("webhook_rejected", webhook_rejected),
]
