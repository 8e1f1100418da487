"""Finds and lists messages and events."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, false, func, literal, select

from pipeline.base.paging import Page, page
from pipeline.base.search_text import read_search
from pipeline.messages.history import read_history
from pipeline.messages.rollups import MARKS
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import REASONS, STATUSES, UNFINISHED
from pipeline.models.tracking import ReceiptRow
from templates_store.base.errors import NotFound
from templates_store.base.orm import Json, row, rows
from templates_store.engine.masking import mask_data
from templates_store.store.drafts import get_template

NO_PROVIDER = "none"
"""As a filter's `provider`: the messages that never came to one."""


@dataclass(frozen=True)
class MessageFilter:
    """A filter on messages.

    `since` and `until` go by `dated_at`, as charts do. `status` and `reason` may list several, with commas.
    """

    event: str | None = None
    recipient: str | None = None
    address: str | None = None
    template: str | None = None
    channel: str | None = None
    provider: str | None = None
    domain: str | None = None
    status: str | None = None
    reason: str | None = None
    mark: str | None = None
    digest: str | None = None
    brand: str | None = None
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        equal = (
            (Message.event_id, self.event),
            (Message.recipient_id, self.recipient),
            (Message.template_key, self.template),
            (Message.brand, self.brand),
            (Message.channel, self.channel),
            (Message.domain, self.domain and self.domain.strip().lower()),
            (Message.digest_id, self.digest),
        )
        conditions = [column == value for column, value in equal if value]
        if self.address:
            conditions.append(Message.address_key.in_(read_search(self.address).address_keys or [self.address]))
        if self.provider:
            conditions.append(Message.provider == (None if self.provider == NO_PROVIDER else self.provider))
        if self.reason:
            conditions.append(Message.reason.in_(self.reasons()))
        if self.status or self.reason:
            # For a reason alone this says nothing new, but lets the index on the status be used.
            conditions.append(Message.status.in_(self.statuses()))
        if self.mark in MARKS:
            conditions.append(getattr(Message, f"{self.mark}_at").is_not(None))
        if self.since:
            conditions.append(Message.dated_at >= self.since)
        if self.until:
            conditions.append(Message.dated_at < self.until)
        return conditions

    def reasons(self) -> list[str]:
        return sorted(set(self.reason.split(","))) if self.reason else []

    def statuses(self) -> list[str]:
        """Those that are asked for, or else those that the reasons belong to."""
        if self.status:
            return self.status.split(",")
        return [each for each in REASONS if set(self.reasons()) & set(REASONS[each])]


def unindexed(conditions: list[ColumnElement[bool]]) -> ColumnElement[bool]:
    """All of the conditions, in a form for which the database chooses no index."""
    return func.coalesce(and_(*conditions), false())


def list_messages(
    conn: Connection, wanted: MessageFilter, cursor: str | None, limit: int = 50, *, by_date: bool = False
) -> Page[Message]:
    """Lists messages by creation, an order that is stable while a program pages; or `by_date`, as people expect.

    It is for a filter that has an index. `pipeline.messages.sifting` takes any.
    """
    keys = [Message.dated_at, Message.id] if by_date and not (wanted.event or wanted.digest) else [Message.id]
    return page(conn, select(Message).where(*wanted.conditions()), keys, cursor, limit)


def count_messages(conn: Connection, wanted: MessageFilter, most: int) -> int:
    """Counts the matching messages, and stops at `most`."""
    some = select(literal(1)).select_from(Message).where(*wanted.conditions()).limit(most).subquery()
    return conn.scalar(select(func.count()).select_from(some)) or 0


def get_message(conn: Connection, message_id: str) -> Message:
    if message := row(conn, select(Message).where(Message.id == message_id)):
        return message
    raise NotFound(f"There is no message {message_id!r}.")


def message_history(conn: Connection, message: Message) -> list[Json]:
    """A message's status changes and receipts, oldest first. A receipt is an entry with a `receipt` key."""
    receipts = rows(
        conn, select(ReceiptRow).where(ReceiptRow.message_id == message.id).order_by(ReceiptRow.at).limit(100)
    )
    entries = read_history(message.created_at, message.history)
    # A provider's clock counts whole seconds, and must not put a receipt before its send.
    earliest = max((entry["at"] for entry in entries if entry["status"] == "sent"), default=message.created_at)
    entries += [
        {"at": max(each.at, earliest), "receipt": each.kind, "provider": each.provider, "detail": _words(each)}
        for each in receipts
    ]
    return sorted(entries, key=lambda entry: entry["at"])


def _words(receipt: ReceiptRow) -> str | None:
    return receipt.link or receipt.detail or None


def get_event(conn: Connection, event_id: str) -> Event:
    if event := row(conn, select(Event).where(Event.id == event_id)):
        return event
    raise NotFound(f"There is no event {event_id!r}.")


def masked_data(conn: Connection, event: Event) -> Json:
    keys = [event.template_key, *([event.follow_up["parent_template"]] if event.follow_up else [])]
    return mask_data(event.data, [field for key in keys for field in get_template(conn, key).secret_fields])


@dataclass(frozen=True)
class Outcomes:
    by_state: dict[tuple[str, str | None], int]
    fanned_out: bool

    @property
    def counts(self) -> dict[str, int]:
        return {each: sum(n for (status, _), n in self.by_state.items() if status == each) for each in STATUSES}

    @property
    def done(self) -> bool:
        return self.fanned_out and not any(status in UNFINISHED for status, _ in self.by_state)


def event_outcomes(conn: Connection, event: Event) -> Outcomes:
    """Counts an event's messages exactly. They are read after the event, so `done` can be late but never early."""
    query = select(Message.status, Message.reason, func.count()).where(Message.event_id == event.id)
    counted = conn.execute(query.group_by(Message.status, Message.reason))
    return Outcomes({(status, reason): n for status, reason, n in counted}, event.fanned_out_at is not None)
