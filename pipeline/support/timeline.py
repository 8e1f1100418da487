"""A person's timeline: their messages and changes on all channels, newest first."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection, Select, func, or_, select

from pipeline.base.addresses import address_hash
from pipeline.base.db import batches
from pipeline.models.access import AuditEntry
from pipeline.models.audience import Broadcast
from pipeline.models.events import Addressee, Event, EventReference
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.models.refusals import RefusedCall
from pipeline.models.tracking import ReceiptRow, Suppression
from pipeline.recipients.profiles import address_keys
from pipeline.runtime.audit_actions import About, Action, codes_about
from pipeline.runtime.service import Service
from pipeline.support.fates import Fate, Unsubscribe, fate_of, with_its_message
from pipeline.support.reading import subject_of
from pipeline.support.refusals import refused_calls_naming
from templates_store.base.orm import rows

LENGTH = 25
MEMBERS_SHOWN = 10
MOST_RENDERED = 40
"""A subject takes a rendering of its whole message, and a page of digests holds hundreds of members."""


class TimelineEntry(NamedTuple):
    at: datetime
    kind: str
    """What `row` is: `message`, `planned` (an event), `refusal`, `change`, `suppression` or `action` (by staff)."""
    row: Any


class _Source(NamedTuple):
    kind: str
    query: Select[Any]
    time: Any
    """The column that dates its rows."""


@dataclass(frozen=True)
class Timeline:
    entries: list[TimelineEntry]
    receipts: dict[str, list[ReceiptRow]]
    """By message: the first of each kind."""
    members: dict[str, list[Message]]
    """By digest: at most one more than `MEMBERS_SHOWN`."""
    fates: dict[str, Fate]
    """By message."""
    subjects: dict[str, str]
    """By message, for members too: what tells it from others of its template."""
    links: dict[int, Unsubscribe]
    """By change: the message whose link it came by."""
    older: datetime | None
    """The `before` of the next page."""


def timeline(conn: Connection, service: Service, recipient: Recipient, before: datetime | None = None) -> Timeline:
    """Reads one page. Entries with the same time stay on one page, so it can be longer than `LENGTH`."""
    sources = _sources(conn, recipient)
    if before:
        sources = [each._replace(query=each.query.where(each.time < before)) for each in sources]
    times = sorted((at for source in sources for at in _latest_times(conn, source)), reverse=True)
    edge = times[LENGTH - 1] if len(times) > LENGTH else None
    entries = [
        TimelineEntry(getattr(found, time.key), kind, found)
        for kind, query, time in sources
        for found in rows(conn, query.where(time >= edge) if edge else query)
    ]
    entries.sort(key=lambda entry: entry.at, reverse=True)
    messages: list[Message] = [entry.row for entry in entries if entry.kind == "message"]
    has_older = edge and any(conn.scalar(q.with_only_columns(t).where(t < edge).limit(1)) for _, q, t in sources)
    members = {each.id: _members(conn, each) for each in messages if not each.event_id}
    by_link = (each.row for each in entries if each.kind == "change" and each.row.message_id)
    return Timeline(
        entries,
        _receipts(conn, messages),
        members,
        {each.id: fate_of(conn, service, each) for each in messages},
        _subjects(conn, service, messages, [member for held in members.values() for member in held[:MEMBERS_SHOWN]]),
        {each.id: with_its_message(conn, service, each) for each in by_link},
        edge if has_older else None,
    )


def template_in_trouble(conn: Connection, recipient_id: str) -> str | None:
    """The template of the person's latest message, if that one has not gone to them."""
    theirs = select(Message.template_key, Message.status).where(Message.recipient_id == recipient_id)
    latest = conn.execute(theirs.order_by(Message.dated_at.desc()).limit(1)).first()
    return latest.template_key if latest and latest.status not in ("sent", "delivered", "digested") else None


def _subjects(conn: Connection, service: Service, messages: list[Message], members: list[Message]) -> dict[str, str]:
    """A message that was never written out, or is past `MOST_RENDERED`, goes by its broadcast or a reference."""
    everything, references = [*messages, *members], dict[str | None, str]()
    for ids in batches({each.event_id for each in everything if each.event_id}):
        shortest_last = func.length(EventReference.text).desc()
        named = select(EventReference.event_id, EventReference.text).where(EventReference.event_id.in_(ids))
        references.update(conn.execute(named.order_by(shortest_last)).all())
        references.update(
            conn.execute(select(Broadcast.event_id, Broadcast.name).where(Broadcast.event_id.in_(ids))).all()
        )
    written = [each for each in everything if each.variables][:MOST_RENDERED]
    subjects = {each.id: subject_of(conn, service, each) for each in written}
    return {each.id: subjects.get(each.id) or references.get(each.event_id, "") for each in everything}


def _sources(conn: Connection, recipient: Recipient) -> list[_Source]:
    keys = address_keys(conn, recipient)
    hashes = [address_hash(key) for key in keys]
    # A member is told under its digest, unless it came to another end.
    by_itself = or_(Message.digest_id.is_(None), Message.status.not_in(("waiting", "digested")))
    named = select(Addressee.event_id).where(Addressee.recipient_id == recipient.id, ~Addressee.excluded)
    by_staff = or_(
        AuditEntry.subject.in_([*keys, *hashes]) & AuditEntry.action.in_(codes_about(About.ADDRESS)),
        (AuditEntry.subject == recipient.id) & (AuditEntry.action == Action.MESSAGE_RESENT.code),
    )
    # A suppression by staff is told by its own row. Its audit entry is shown only where 0.1.0 overwrote that row.
    has_row = select(Suppression.id).where(
        Suppression.address_hash.in_(hashes),
        or_(Suppression.address == AuditEntry.subject, Suppression.address_hash == AuditEntry.subject),
        Suppression.actor == AuditEntry.actor,
        Suppression.created_at <= AuditEntry.at,
    )
    by_staff &= or_(AuditEntry.action != Action.SUPPRESSION_ADDED.code, ~has_row.exists())
    suppressions = select(Suppression).where(Suppression.address_hash.in_(hashes))
    return [
        _Source("suppression", suppressions, Suppression.created_at),
        _Source("action", select(AuditEntry).where(by_staff), AuditEntry.at),
        _Source("message", select(Message).where(Message.recipient_id == recipient.id, by_itself), Message.dated_at),
        _Source("planned", select(Event).where(Event.id.in_(named), Event.cursor < recipient.id), Event.created_at),
        _Source("refusal", refused_calls_naming([recipient.id], keys), RefusedCall.at),
        _Source("change", select(RecipientChange).filter_by(recipient_id=recipient.id), RecipientChange.at),
    ]


def _latest_times(conn: Connection, source: _Source) -> list[datetime]:
    return list(
        conn.scalars(source.query.with_only_columns(source.time).order_by(source.time.desc()).limit(LENGTH + 1))
    )


def _members(conn: Connection, digest: Message) -> list[Message]:
    members = select(Message).where(Message.digest_id == digest.id)
    return rows(conn, members.order_by(Message.id).limit(MEMBERS_SHOWN + 1))


def _receipts(conn: Connection, messages: list[Message]) -> dict[str, list[ReceiptRow]]:
    firsts: dict[str, dict[str, ReceiptRow]] = defaultdict(dict)
    for ids in batches(message.id for message in messages):
        for receipt in rows(conn, select(ReceiptRow).where(ReceiptRow.message_id.in_(ids)).order_by(ReceiptRow.at)):
            firsts[receipt.message_id or ""].setdefault(receipt.kind, receipt)
    return {message_id: list(kinds.values()) for message_id, kinds in firsts.items()}
