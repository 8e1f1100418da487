"""Receipts, suppressions and rollups."""

from datetime import datetime

from sqlalchemy import BigInteger, Index
from sqlalchemy.orm import Mapped, mapped_column

from pipeline.models.indexes import partial_index
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Base, Key, Serial

OWN_TRACKING = "zvonek"
"""The `provider` of the receipts that our own pixel and redirects make."""


class ReceiptRow(Base):
    __tablename__ = "receipts"
    __table_args__ = (
        Index(None, "provider", "received_at"),
        partial_index("ix_receipts_link", "link IS NOT NULL", "template_key", "at"),
    )

    # A hash of the provider's own id, so a repeat is the same row.
    id: Mapped[Key] = mapped_column(primary_key=True)
    message_id: Mapped[Key | None] = mapped_column(index=True)
    provider: Mapped[Key]
    kind: Mapped[str]
    detail: Mapped[str]
    at: Mapped[datetime]
    received_at: Mapped[datetime]
    # For a click that our own tracking saw: the address as it was written, never as rendered, and in which template.
    link: Mapped[str | None]
    template_key: Mapped[Key | None]


class Suppression(Base):
    """One reason not to send to an address, with its evidence. An address has at most one active row per reason.

    The row stays after a lift, for the timeline and so that evidence older than the lift cannot suppress again.
    """

    __tablename__ = "suppressions"
    __table_args__ = (
        Index(None, "created_at", "address_hash"),
        partial_index("ix_suppressions_active", "active", "address_hash", "reason", unique=True),
    )

    id: Mapped[Serial]
    address_hash: Mapped[Key] = mapped_column(index=True)
    # None once the person is erased.
    address: Mapped[Key | None] = mapped_column(index=True)
    reason: Mapped[str]
    note: Mapped[str]
    actor: Mapped[str]
    message_id: Mapped[Key | None] = mapped_column(index=True)
    created_at: Mapped[datetime]
    active: Mapped[bool]
    lifted_at: Mapped[datetime | None]


class RollupDelta(Base):
    """A change to a counter, inserted with the change of a message, so that workers never contend for a row."""

    __tablename__ = "rollup_deltas"

    id: Mapped[Serial]
    bucket: Mapped[datetime]
    template_key: Mapped[Key]
    brand: Mapped[Key] = mapped_column(server_default=DEFAULT_BRAND)
    channel: Mapped[Key]
    provider: Mapped[Key]
    domain: Mapped[Key]
    version: Mapped[int | None]
    cohort: Mapped[Key | None]
    measure: Mapped[Key]
    count: Mapped[int] = mapped_column(BigInteger)


class _Counter:
    bucket: Mapped[datetime] = mapped_column(primary_key=True, sort_order=-1)
    template_key: Mapped[Key] = mapped_column(primary_key=True)
    channel: Mapped[Key] = mapped_column(primary_key=True)
    provider: Mapped[Key] = mapped_column(primary_key=True)
    measure: Mapped[Key] = mapped_column(primary_key=True)
    brand: Mapped[Key] = mapped_column(primary_key=True, server_default=DEFAULT_BRAND)
    count: Mapped[int] = mapped_column(BigInteger)


class Rollup(_Counter, Base):
    __tablename__ = "rollups"


class DomainRollup(_Counter, Base):
    """Counters by mailbox domain.

    They are a separate table so that `Rollup` does not grow with the number of domains.
    """

    __tablename__ = "domain_rollups"

    domain: Mapped[Key] = mapped_column(primary_key=True, index=True)


class VersionRollup(_Counter, Base):
    """Counters by version and cohort, of the messages that have both. The key starts with what every reader names."""

    __tablename__ = "version_rollups"

    template_key: Mapped[Key] = mapped_column(primary_key=True, sort_order=-3)
    version: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    cohort: Mapped[Key] = mapped_column(primary_key=True)


class DailyDomainRollup(Base):
    """`DomainRollup` summed by UTC day over all templates and brands, for long periods."""

    __tablename__ = "daily_domain_rollups"

    bucket: Mapped[datetime] = mapped_column(primary_key=True)
    domain: Mapped[Key] = mapped_column(primary_key=True, index=True)
    channel: Mapped[Key] = mapped_column(primary_key=True)
    provider: Mapped[Key] = mapped_column(primary_key=True)
    measure: Mapped[Key] = mapped_column(primary_key=True)
    count: Mapped[int] = mapped_column(BigInteger)
