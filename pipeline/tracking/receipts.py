"""Applies providers' receipts to messages. The result is the same in any order and with any repeats."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.base.addresses import parse_address
from pipeline.base.db import batches, storable
from pipeline.base.links import mask_links
from pipeline.messages.changes import MessageChange, apply_changes, lock_messages
from pipeline.messages.faults import is_outage, isolate
from pipeline.messages.rollups import MARKS, TRACKED_BY
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import DELIVERED, SENT, TAKEN, State, becomes, settled
from pipeline.models.tracking import OWN_TRACKING, ReceiptRow
from pipeline.providers.protocol import Receipt
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.recipients.erased_addresses import erased_among, not_in_use, record_erased
from pipeline.recipients.suppressions import Evidence, Reason, count_soft_bounce, suppress
from pipeline.runtime.service import Service
from pipeline.tracking.provider_tests import note_test_receipts
from pipeline.tracking.receipt_faults import ReceiptsPutOff, note_fault
from templates_store.base.models import Template
from templates_store.base.orm import Json, among, upsert
from templates_store.engine.masking import mask_codes, scrub

BOUNCES = ("hard_bounce", "soft_bounce", "blocked", "dropped")
# Every other kind shows at least that the provider took the message.
SHOWS = {"delivered": DELIVERED, "unsubscribed": None, **{kind: State("bounced", kind) for kind in BOUNCES}}
SUPPRESSES: dict[str, Reason] = {"hard_bounce": "hard_bounce", "complained": "complaint", "unsubscribed": "opt_out"}
# How far back a bounce without our id is matched by its address alone.
LATE_BOUNCE = timedelta(days=7)


def receive(service: Service, provider: str, receipts: Sequence[Receipt]) -> None:
    """In short transactions, so that a large batch does not hold up sending.

    Raises ReceiptsPutOff, after applying all the others, if some are at fault and should be sent again.
    """
    is_put_off = False
    for batch in batches(receipts):
        try:
            with service.db.write() as conn:
                apply_receipts(conn, provider, batch)
        except Exception as error:
            if is_outage(error):
                raise
            is_put_off |= _apply_isolating(service, provider, batch)
    if is_put_off:
        raise ReceiptsPutOff("Some of these receipts could not be applied. Send them again later.")


def _apply_isolating(service: Service, provider: str, receipts: Sequence[Receipt]) -> bool:
    """Returns whether to ask for them again. One that would suppress an address is never given up."""
    with service.db.write() as conn:
        faults = isolate(conn, receipts, partial(apply_receipts, conn, provider), "applying a receipt")
        are_recent = [note_fault(conn, provider, fault) for fault in faults]
    return any(are_recent) or any(fault.row.suppress_as or fault.row.kind in SUPPRESSES for fault in faults)


def apply_receipts(
    conn: Connection, provider: str, receipts: Sequence[Receipt], locked: dict[str, Message] | None = None
) -> None:
    """`locked` is for a caller that has locked the receipts' messages already."""
    if not receipts:
        return
    now = clock.now()
    receipts = [
        each if each.message_id else replace(each, message_id=_match(conn, provider, each)) for each in receipts
    ]
    messages = locked or lock_messages(conn, {receipt.message_id for receipt in receipts if receipt.message_id})
    fresh = _store_new(conn, provider, _scrubbed(conn, receipts, messages), messages, now)
    note_test_receipts(conn, carriers_of(provider), [each for each in fresh if each.message_id not in messages], now)
    by_message: dict[str, list[Receipt]] = defaultdict(list)
    for receipt in fresh:
        if (message := messages.get(receipt.message_id or "")) and _is_about_this_send(receipt, message):
            by_message[message.id].append(receipt)
    changes = (
        MessageChange(messages[each], _folded(messages[each], provider, told)) for each, told in by_message.items()
    )
    for message in apply_changes(conn, (change for change in changes if change.values), now):
        if message.reason == "soft_bounce":
            count_soft_bounce(conn, message, max(receipt.at for receipt in by_message[message.id]), provider)
    for receipt in fresh:
        _suppress_for(conn, provider, receipt, messages.get(receipt.message_id or ""))


def carriers_of(provider: str) -> tuple[str, ...]:
    """The providers whose messages this one's receipts may be about."""
    spec = PROVIDER_SPECS.get(provider)
    return (provider, *spec.also_reports_on) if spec else (provider,)


def _filed_under(provider: str, message: Message | None) -> str:
    """A receipt for mail that went over SMTP counts as the relay's, which is where the alerts look for it."""
    return message.provider if message and message.provider and message.provider in carriers_of(provider) else provider


def _match(conn: Connection, provider: str, receipt: Receipt) -> str | None:
    """Finds the message for a receipt that lacks our id, if exactly one fits."""
    key = parse_address(receipt.address).key if receipt.address else None
    query = select(Message.id).where(Message.provider.in_(carriers_of(provider))).limit(2)
    if key:
        query = query.where(Message.address_key == key)
    if receipt.provider_id:
        query = query.where(Message.provider_key == receipt.provider_id.lower())
    elif key and receipt.kind in (*BOUNCES, "complained"):
        span = Message.dated_at.between(receipt.at - LATE_BOUNCE, receipt.at + timedelta(minutes=5))
        query = query.where(Message.status.in_((*TAKEN, "unknown")), span)
    else:
        return None
    found = conn.scalars(query).all()
    return found[0] if len(found) == 1 else None


def _scrubbed(conn: Connection, receipts: Sequence[Receipt], messages: dict[str, Message]) -> list[Receipt]:
    """Removes secrets from the receipts' text, since a server may quote the mail.

    For an erased person it removes all text.
    """
    quoted = [_may_quote(conn, each, messages.get(each.message_id or "")) if each.detail else [] for each in receipts]
    secrets = _secrets_of(conn, {event_id for event_ids in quoted for event_id in event_ids})
    cleaned = []
    for receipt, event_ids in zip(receipts, quoted, strict=True):
        message = messages.get(receipt.message_id or "")
        detail = "" if message and not message.recipient_id else mask_links(receipt.detail)
        events = [secrets[each] for each in event_ids if each in secrets]
        for event in events:
            detail = scrub(detail, event.data, event.secret_fields)
        if any(event.secrets_wiped_at for event in events):
            detail = mask_codes(detail, keep=receipt.address or (message.address if message else None))
        # Cut last, since a secret that is cut in two would not be found.
        detail = storable(detail, 1000)
        cleaned.append(receipt if detail == receipt.detail else replace(receipt, detail=detail))
    return cleaned


def _may_quote(conn: Connection, receipt: Receipt, message: Message | None) -> Sequence[str]:
    """The events whose mail a report may quote: its message's, or else those of recent messages to its address."""
    if message:
        return [message.event_id] if message.event_id else []
    # Without a message, the words are kept only as the evidence of a suppression.
    if not _reason_to_suppress(receipt) or not (key := _address_key(receipt, None)):
        return []
    recent = select(Message.event_id).where(
        Message.address_key == key, Message.dated_at >= receipt.at - LATE_BOUNCE, Message.attempts > 0
    )
    return [each for each in conn.scalars(recent) if each]


def _secrets_of(conn: Connection, event_ids: Collection[str]) -> dict[str, Any]:
    """By id, those of these events whose template has secret fields. The data of the others is not read."""
    if not event_ids:
        return {}
    events = select(Event.id, Template.secret_fields).join(Template, Template.key == Event.template_key)
    events = events.where(among(Event.id, "ids"))
    if not (ids := [each.id for each in conn.execute(events, {"ids": event_ids}) if each.secret_fields]):
        return {}
    found = conn.execute(events.add_columns(Event.data, Event.secrets_wiped_at), {"ids": ids})
    return {each.id: each for each in found}


def row_id(provider: str, receipt: Receipt) -> str:
    return hashlib.sha256(f"{provider} {receipt.id}".encode()).hexdigest()[:32]


def _store_new(
    conn: Connection, provider: str, receipts: list[Receipt], messages: dict[str, Message], now: datetime
) -> list[Receipt]:
    by_id = {row_id(provider, receipt): receipt for receipt in receipts}
    values = [
        {
            "id": receipt_id,
            "message_id": receipt.message_id if receipt.message_id in messages else None,
            "provider": _filed_under(provider, messages.get(receipt.message_id or "")),
            "kind": receipt.kind,
            "detail": receipt.detail if receipt.message_id in messages else "",
            "at": receipt.at,
            "received_at": now,
            "link": receipt.link,
            "template_key": receipt.template_key,
        }
        for receipt_id, receipt in sorted(by_id.items())
    ]
    stored = conn.scalars(upsert(conn, ReceiptRow).on_conflict_do_nothing().returning(ReceiptRow.id), values)
    return [by_id[receipt_id] for receipt_id in stored]


def _address_key(receipt: Receipt, message: Message | None) -> str | None:
    """The address that a receipt is about. After a replay, that need not be the message's present one."""
    ours = message.address_key if message else None
    if not receipt.address or receipt.address.lower() == ours:
        return ours
    return parse_address(receipt.address).key or ours


def _is_about_this_send(receipt: Receipt, message: Message) -> bool:
    was_readdressed = message.attempts > 1 and message.address_key not in (None, _address_key(receipt, message))
    return not was_readdressed and not _predates_replay(receipt, message)


def _predates_replay(receipt: Receipt, message: Message) -> bool:
    # Providers round their times down to the second, so while the replay still waits, nothing can be about it.
    if message.replayed_at is None:
        return False
    return message.dated_at <= message.replayed_at or receipt.at < message.replayed_at.replace(microsecond=0)


def _shown(receipt: Receipt, provider: str, message: Message) -> State | None:
    """A spam filter may fetch a mail's links and then defer or refuse it, so a hit of our own overrules no answer."""
    if provider != OWN_TRACKING:
        return SHOWS.get(receipt.kind, SENT)
    return SENT if message.status == "unknown" and receipt.kind in ("opened", "clicked") else None


def _folded(message: Message, provider: str, receipts: list[Receipt]) -> Json:
    state = present = State(message.status, message.reason)
    values: Json = {}
    for receipt in sorted(receipts, key=lambda each: (each.at, each.detail)):
        shown = _shown(receipt, provider, message)
        if shown and (stronger := settled(state, shown)) != state:
            state = stronger
            values |= becomes(*state, receipt.detail if state.status == "bounced" else None)
        if receipt.kind in MARKS:
            column = f"{receipt.kind}_at"
            values[column] = min(filter(None, (getattr(message, column), values.get(column), receipt.at)))
        # A service that we did not know to report, such as one behind an SMTP relay, must not lift a rate over 100%.
        if (tracks := TRACKED_BY.get(receipt.kind)) and not getattr(message, tracks):
            values[tracks] = True
    if state != present and not message.sent_at:
        values["sent_at"] = message.dated_at
    return values


def _reason_to_suppress(receipt: Receipt) -> Reason | None:
    return receipt.suppress_as or SUPPRESSES.get(receipt.kind)


def _suppress_for(conn: Connection, provider: str, receipt: Receipt, message: Message | None) -> None:
    reason = _reason_to_suppress(receipt)
    if reason and (key := _address_key(receipt, message)):
        # Evidence is never older than its message, whatever the rounding of the provider's clock.
        at = receipt.at
        if message and _is_about_this_send(receipt, message):
            at = max(at, message.sent_at or message.dated_at)
        # 0.1.0 kept no record of the addresses it erased, so there the bare message is all that tells.
        if message and not message.recipient_id and not erased_among(conn, [key]):
            record_erased(conn, not_in_use(conn, [key]))
        suppress(conn, key, Evidence(reason, at, provider, receipt.detail, message.id if message else None))
