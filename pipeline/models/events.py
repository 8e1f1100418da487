"""Events, the people they name, and the references by which they are found."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from pipeline.models.indexes import partial_index
from templates_store.base.orm import Base, Json, Key


class Event(Base):
    __tablename__ = "events"
    __table_args__ = (
        Index(None, "template_key", "id"),
        partial_index("ix_events_pending", "fanned_out_at IS NULL", "priority", "due_at"),
        partial_index("ix_events_cancel_key", "cancel_key IS NOT NULL", "cancel_key"),
        partial_index("ix_events_broadcasts", "broadcast", "id"),
        partial_index("ix_events_parent_id", "parent_id IS NOT NULL", "parent_id"),
        partial_index("ix_events_pending_topic", "fanned_out_at IS NULL AND topic_key IS NOT NULL", "topic_key"),
    )

    id: Mapped[Key] = mapped_column(primary_key=True)
    template_key: Mapped[Key]
    # None leaves it to the template.
    brand: Mapped[Key | None]
    data: Mapped[Json]
    # Of `data`. See `pipeline.messages.weight`.
    weight: Mapped[int | None]
    # What `data` was before each correction, so that a message already sent still shows what it said.
    earlier_data: Mapped[list[Json]] = mapped_column(default=[])
    secrets_wiped_at: Mapped[datetime | None]
    # Each is an `Attachment`. They are listed here so that mail without any costs no further query.
    attachments: Mapped[list[Json] | None]
    # `intake.plan.Plan`: the channels and routing, fixed when the event is accepted.
    plan: Mapped[Json]
    priority: Mapped[int]
    topic_key: Mapped[Key | None]
    # Its `where`, and a topic whose members it leaves out.
    condition: Mapped[list[Json] | None]
    except_topic_key: Mapped[Key | None]
    broadcast: Mapped[bool] = mapped_column(default=False)
    actor: Mapped[str]
    idempotency_key: Mapped[Key | None] = mapped_column(unique=True)
    body_hash: Mapped[str | None]
    cancel_key: Mapped[Key | None]
    created_at: Mapped[datetime]
    send_at: Mapped[datetime]
    # An `intake.local_time.LocalTime`, if it goes by each recipient's own clock.
    local_time: Mapped[Json | None]
    expires_at: Mapped[datetime | None]
    cancelled_at: Mapped[datetime | None]

    # Its template's goal.
    goal: Mapped[Key | None]
    has_follow_ups: Mapped[bool | None]
    # On a follow-up: the event whose audience it goes to, which may be purged first, and a `timelines.PlannedStep`.
    parent_id: Mapped[Key | None]
    follow_up: Mapped[Json | None]

    # When the next chunk is due, and the last recipient id that the fan-out has passed.
    due_at: Mapped[datetime]
    cursor: Mapped[Key] = mapped_column(default="")
    audience: Mapped[int] = mapped_column(default=0)
    message_count: Mapped[int] = mapped_column(default=0)
    fanned_out_at: Mapped[datetime | None]
    # How often the fan-out has raised and put the event off.
    faults: Mapped[int | None]


class Addressee(Base):
    """A person named in an event's `to` or `except`, kept until the event is fanned out.

    One whom its `where` left out is kept for as long as the event.
    """

    __tablename__ = "addressees"

    event_id: Mapped[Key] = mapped_column(ForeignKey("events.id", ondelete="CASCADE"), primary_key=True)
    recipient_id: Mapped[Key] = mapped_column(primary_key=True, index=True)
    excluded: Mapped[bool]
    # By channel: [address, key], as the call gave it.
    pinned: Mapped[Json]


class EventReference(Base):
    """A text by which support can find an event: one of its `references`, or its idempotency key."""

    __tablename__ = "event_references"

    search_key: Mapped[Key] = mapped_column(primary_key=True)
    event_id: Mapped[Key] = mapped_column(ForeignKey("events.id", ondelete="CASCADE"), primary_key=True, index=True)
    text: Mapped[str]
