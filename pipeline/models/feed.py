"""The tables of the change feed and of the webhooks that read it. `pipeline.feed` explains how they work together."""

from datetime import datetime

from sqlalchemy import BigInteger, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Key, Serial


class PendingBatch(Base):
    """Changes that were written together, and have no positions yet."""

    __tablename__ = "feed_pending"

    id: Mapped[Serial]
    # See `pipeline.feed.entries.encode_batch`.
    batch: Mapped[str]


class FeedChunk(Base):
    """The changes at a run of positions. Rows never change."""

    __tablename__ = "feed_chunks"

    last: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    size: Mapped[int]
    # Random. A cursor repeats it, which tells these changes from others at the same positions before a restore.
    tag: Mapped[int]
    # One bit for each type of change in it.
    types: Mapped[int]
    newest_at: Mapped[datetime]
    # A JSON list of batches, compressed with zlib.
    batches: Mapped[bytes]


class FeedBounds(Base):
    """One row, made with the first chunk. The feed holds the positions after `trimmed`, up to `head`."""

    __tablename__ = "feed_bounds"

    id: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    trimmed: Mapped[int] = mapped_column(BigInteger)
    head: Mapped[int] = mapped_column(BigInteger)


class Webhook(Base):
    """An endpoint of the app to which changes are posted."""

    __tablename__ = "webhooks"

    key: Mapped[Key] = mapped_column(primary_key=True)
    url: Mapped[str]
    # None for every type, also those of later releases.
    types: Mapped[list[str] | None]
    created_at: Mapped[datetime]
    # Counts the changes by staff and keys, so that a worker notices them.
    revision: Mapped[int] = mapped_column(default=0)

    # Both are encrypted. After a rotation the former one signs too, until its time is up.
    secret: Mapped[str]
    former_secret: Mapped[str | None]
    former_secret_until: Mapped[datetime | None]

    # Every change up to this position was accepted, waits as a retry, or is of a type that it does not take.
    position: Mapped[int] = mapped_column(BigInteger)
    # When the feed last dropped a change before this endpoint had accepted it.
    missed_at: Mapped[datetime | None]

    off_at: Mapped[datetime | None]
    # `gone` after a 410, or `staff`.
    off_reason: Mapped[str | None]
    accepted_at: Mapped[datetime | None]
    # The run of failed requests since it last accepted one, and the latest one's cause.
    failures: Mapped[int] = mapped_column(default=0)
    failing_since: Mapped[datetime | None]
    problem: Mapped[str | None]
    # No request starts before this time.
    resting_until: Mapped[datetime | None]

    # One worker at a time posts to it.
    lease: Mapped[str | None]
    lease_until: Mapped[datetime | None]


class WebhookRetry(Base):
    """A change that an endpoint has not accepted yet."""

    __tablename__ = "webhook_retries"
    __table_args__ = (Index(None, "webhook_key", "due_at"),)

    webhook_key: Mapped[Key] = mapped_column(ForeignKey("webhooks.key", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    attempts: Mapped[int]
    first_failed_at: Mapped[datetime]
    due_at: Mapped[datetime]


class WebhookAttempt(Base):
    """One request and its answer. Only the latest of each endpoint are kept."""

    __tablename__ = "webhook_attempts"

    id: Mapped[Serial]
    webhook_key: Mapped[Key] = mapped_column(ForeignKey("webhooks.key", ondelete="CASCADE"), index=True)
    change_id: Mapped[str]
    type: Mapped[str]
    number: Mapped[int]
    at: Mapped[datetime]
    milliseconds: Mapped[int]
    accepted: Mapped[bool]
    # None if there was no answer. `answer` then says why.
    status: Mapped[int | None]
    answer: Mapped[str]
