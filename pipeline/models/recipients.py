"""Recipients, their changes and devices, and topics."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from pipeline.base import clock
from pipeline.models.indexes import partial_index
from templates_store.base.orm import Base, Json, Key, Serial


class Recipient(Base):
    __tablename__ = "recipients"
    __table_args__ = (
        Index(None, "created_at", "id"),
        partial_index("ix_recipients_id_key", "id_key IS NOT NULL", "id_key"),
        partial_index("ix_recipients_surname_key", "surname_key IS NOT NULL", "surname_key"),
        partial_index("ix_recipients_rejudge_since", "rejudge_since IS NOT NULL", "rejudge_since"),
    )

    id: Mapped[Key] = mapped_column(primary_key=True)
    # The id as a search compares it, where that differs from the id itself.
    id_key: Mapped[Key | None]
    # Stands for the person in links and tokens, since the app's id may itself be an address.
    handle: Mapped[Key] = mapped_column(unique=True)
    # An address without its key is unusable, and kept as it was given.
    email: Mapped[str | None]
    email_key: Mapped[Key | None] = mapped_column(index=True)
    phone: Mapped[str | None]
    phone_key: Mapped[Key | None] = mapped_column(index=True)
    name: Mapped[str | None]
    name_key: Mapped[Key | None] = mapped_column(index=True)
    # `name_key` with its last word first, for a name of several words.
    surname_key: Mapped[Key | None]
    locale: Mapped[str | None]
    timezone: Mapped[str | None]
    attributes: Mapped[Json]
    # {"choices": {category or "*": {channel or "*": bool}}, "quiet_hours": {"from": "22:00", "to": "07:00"}}
    preferences: Mapped[Json]
    created_at: Mapped[datetime]
    # Set by every update, whoever makes it, and cleared once the person's waiting messages have been judged again.
    rejudge_since: Mapped[datetime | None] = mapped_column(onupdate=clock.now)


class RecipientAlias(Base):
    """The id of a recipient who was merged into another."""

    __tablename__ = "recipient_aliases"

    id: Mapped[Key] = mapped_column(primary_key=True)
    recipient_id: Mapped[Key] = mapped_column(ForeignKey("recipients.id", ondelete="CASCADE"), index=True)
    # The handle in the links of the mail that went to this id. They can now only unsubscribe.
    handle: Mapped[Key] = mapped_column(unique=True)


class RecipientChange(Base):
    """One change of a person's `email`, `phone`, `timezone` or `preferences`, or a `merge`."""

    __tablename__ = "recipient_changes"

    id: Mapped[Serial]
    recipient_id: Mapped[Key] = mapped_column(ForeignKey("recipients.id", ondelete="CASCADE"), index=True)
    at: Mapped[datetime]
    field: Mapped[str]
    # {"old": …, "new": …}
    change: Mapped[Json]
    former_key: Mapped[Key | None] = mapped_column(index=True)
    actor: Mapped[str]
    way: Mapped[str]
    note: Mapped[str] = mapped_column(default="")
    # The message whose link they followed. Its template is kept too, since the change outlives the message.
    message_id: Mapped[Key | None]
    template_key: Mapped[Key | None]


class Device(Base):
    __tablename__ = "devices"

    id: Mapped[Key] = mapped_column(primary_key=True)
    recipient_id: Mapped[Key] = mapped_column(ForeignKey("recipients.id", ondelete="CASCADE"), index=True)
    provider: Mapped[str]
    # What the provider needs to reach it: {"token": …} or a Web Push subscription.
    target: Mapped[Json]
    target_hash: Mapped[Key] = mapped_column(unique=True)
    label: Mapped[str]
    created_at: Mapped[datetime]
    retired_at: Mapped[datetime | None]


class Topic(Base):
    __tablename__ = "topics"
    __table_args__ = (partial_index("ix_topics_segments", "condition IS NOT NULL", "key"),)

    key: Mapped[Key] = mapped_column(primary_key=True)
    name: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(index=True)
    # A segment's `where`. A segment has no rows in `topic_members`.
    condition: Mapped[list[Json] | None]


class TopicMember(Base):
    __tablename__ = "topic_members"

    topic_key: Mapped[Key] = mapped_column(ForeignKey("topics.key", ondelete="CASCADE"), primary_key=True)
    recipient_id: Mapped[Key] = mapped_column(
        ForeignKey("recipients.id", ondelete="CASCADE"), primary_key=True, index=True
    )
