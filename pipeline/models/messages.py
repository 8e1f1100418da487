"""The messages table."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ColumnElement, Index, UniqueConstraint, func, text
from sqlalchemy.orm import Mapped, mapped_column

from pipeline.models.indexes import partial_index
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Base, Json, Key

QUEUED = text("status = 'waiting' AND NOT held")
HELD = text("held")
# By trouble or by a person, as opposed to by design.
HELD_UP = text("held AND reason IN ('provider_down', 'paused', 'storm')")
AWAITS_PROVIDER = text("held AND reason = 'provider_down'")
# What a cap looks at: the messages that count towards it, open digests, and those that wait their turn.
# With `IS NOT NULL`, PostgreSQL could read this whole index in search of one digest.
UNDER_CAPS = text("((attempts > 0 AND exempt IS NULL) OR digest_key > '')")
IN_LINE = text("status = 'waiting' AND reason = 'cap' AND digest_id IS NULL")
TO_RESEND = text("status = 'unknown' AND resends_left > 0")
EVERYBODY = "all"
"""The `cohort` of a message that is in no experiment."""


class Message(Base):
    """Rows are added and changed only through `pipeline.messages.changes`, which keeps history and rollups in step."""

    __tablename__ = "messages"
    __table_args__ = (
        # On PostgreSQL, these two and the primary key leave room in their pages for later versions of the rows.
        UniqueConstraint("event_id", "recipient_id", "channel", "device_id", "copy", name="uq_messages_once"),
        Index(None, "event_id", "id"),
        Index(None, "recipient_id", "dated_at"),
        Index(None, "address_key", "dated_at"),
        Index(None, "dated_at", "id"),
        Index(None, "status", "dated_at"),
        Index(None, "template_key", "dated_at"),
        partial_index("ix_messages_queued", QUEUED.text, "channel", "priority", "due_at"),
        partial_index("ix_messages_held", HELD.text, "reason", "channel", "template_key", "event_id"),
        # These repeat a column of their condition, or SQLite would prefer an index that it can search by that.
        partial_index("ix_messages_held_expiry", HELD_UP.text, "reason", "expires_at"),
        partial_index("ix_messages_held_provider", AWAITS_PROVIDER.text, "reason", "channel", "provider"),
        partial_index("ix_messages_to_resend", TO_RESEND.text, "status", "due_at"),
        partial_index("ix_messages_in_line", IN_LINE.text, "recipient_id", "channel", "status", "reason"),
        partial_index("ix_messages_under_caps", UNDER_CAPS.text, "recipient_id", "channel", "dated_at"),
        partial_index("ix_messages_provider_key", "provider_key IS NOT NULL", "provider_key"),
        partial_index("ix_messages_complained", "complained_at IS NOT NULL", "dated_at"),
        partial_index("ix_messages_digest_id", "digest_id IS NOT NULL", "digest_id", "id"),
        partial_index("ix_messages_digest_key", "digest_key IS NOT NULL", "digest_key", unique=True),
    )

    id: Mapped[Key] = mapped_column(primary_key=True)
    # None for a digest.
    event_id: Mapped[Key | None]
    template_key: Mapped[Key]
    # The one it would wear when it was made, and then the one it wore at its latest attempt.
    brand: Mapped[Key] = mapped_column(default=DEFAULT_BRAND, server_default=DEFAULT_BRAND)
    # None once the person is erased.
    recipient_id: Mapped[Key | None]
    channel: Mapped[Key]
    device_id: Mapped[Key] = mapped_column(default="")
    # 0 from the fan-out; counts up each time staff send the message again.
    # Below 0, it is from the fan-out too, and was moved here by a merge of two recipients who both had this event.
    copy: Mapped[int] = mapped_column(default=0)
    # Under `routing: first`, the channel's place in the order.
    step: Mapped[int | None]
    priority: Mapped[int]
    # See `pipeline.messages.weight`.
    weight: Mapped[int | None]

    address: Mapped[str | None]
    address_key: Mapped[Key | None]
    pinned: Mapped[bool] = mapped_column(default=False)
    domain: Mapped[Key] = mapped_column(default="")

    status: Mapped[Key]
    reason: Mapped[Key | None]
    detail: Mapped[str | None]
    # See `pipeline.messages.history`.
    history: Mapped[list[Any]] = mapped_column(JSON(none_as_null=True))
    # Out of the queue until something lets it go: a resume, a closed circuit, its digest, the channel before it.
    held: Mapped[bool] = mapped_column(default=False)

    created_at: Mapped[datetime]
    # The time under which charts and lists file it: its creation, then its latest attempt or its end.
    dated_at: Mapped[datetime]
    # When waiting by design ends. Expiry and the time to the provider count from here.
    ready_at: Mapped[datetime]
    due_at: Mapped[datetime]
    expires_at: Mapped[datetime]

    # Counts every hand-over to a provider, so it also tells a late answer from the present one.
    attempts: Mapped[int] = mapped_column(default=0)
    retries: Mapped[int] = mapped_column(default=0)
    resends_left: Mapped[int] = mapped_column(default=0)
    lease_until: Mapped[datetime | None]
    # When a provider last refused it in words that may have been about us. See `pipeline.delivery.circuits`.
    refused_at: Mapped[datetime | None]
    # Receipts from before a replay speak of the earlier send.
    replayed_at: Mapped[datetime | None]

    version: Mapped[int | None]
    # Set with `version`: `EVERYBODY`, or its side of an experiment. Without it, the message is in no count by version,
    # as is true of those that were sent before there were such counts.
    cohort: Mapped[Key | None]
    locale: Mapped[str | None]
    # {"recipient": the values used, "revision": which of the event's data, "brand": the brand's revision}; with
    # `version`, enough to render again. Without "brand", it wore the version's own copy. Empty values are left out.
    variables: Mapped[Json | None]
    provider: Mapped[Key | None]
    provider_id: Mapped[str | None]
    provider_key: Mapped[Key | None]
    segments: Mapped[int | None]
    sent_at: Mapped[datetime | None]

    # True if, as it was sent, an open or a click could be reported. Rates are of these messages.
    tracks_opens: Mapped[bool | None]
    tracks_clicks: Mapped[bool | None]
    opened_at: Mapped[datetime | None]
    machine_opened_at: Mapped[datetime | None]
    clicked_at: Mapped[datetime | None]
    machine_clicked_at: Mapped[datetime | None]
    complained_at: Mapped[datetime | None]
    unsubscribed_at: Mapped[datetime | None]
    read_at: Mapped[datetime | None]
    # When the goal that is credited to it was reported.
    converted_at: Mapped[datetime | None]
    # If its event has a goal, follow-ups or a parent: where a funnel counts it. See `pipeline.messages.timelines`.
    funnel: Mapped[Json | None]

    # On a member: the digest that carries it.
    digest_id: Mapped[Key | None]
    # On a digest, while it is open: what its members have in common.
    digest_key: Mapped[Key | None]
    # On a digest: its kind and group, and once it is sent, its count and what it listed. A copy names
    # its `original`, to which the members go on pointing.
    digest: Mapped[Json | None]
    # Goes as an ordinary message although its template digests.
    alone: Mapped[bool] = mapped_column(default=False)
    # True if it went as critical or mandatory, and so counts towards no cap.
    exempt: Mapped[bool | None]


def original_digest(message: Any) -> ColumnElement[str]:
    """What a digest and its copies have in common: the id of the first. `message` is the model or an alias of it."""
    return func.coalesce(message.digest["original"].as_string(), message.id)
