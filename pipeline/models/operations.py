"""The tables that workers coordinate through: circuits, heartbeats, leases, tasks, pauses, policies and rates."""

from datetime import datetime

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Json, Key


class Circuit(Base):
    __tablename__ = "circuits"

    channel: Mapped[Key] = mapped_column(primary_key=True)
    provider: Mapped[Key] = mapped_column(primary_key=True)
    # `closed`; `open`; or `trial`: a probe has passed, and one message at a time goes until one succeeds.
    state: Mapped[str]
    failures: Mapped[int]
    detail: Mapped[str]
    opened_at: Mapped[datetime | None]
    probe_at: Mapped[datetime | None]
    # Checksums of the different recipients who got an unclear failure since the provider last accepted a message.
    suspects: Mapped[list[str] | None]
    # The time of the latest unclear failure, until the provider accepts a message that was sent after it.
    doubted_at: Mapped[datetime | None]
    # When an accepted message was last sent. Kept up only during a doubt, so that ordinary sending writes no row.
    worked_at: Mapped[datetime | None]


class Worker(Base):
    __tablename__ = "workers"

    id: Mapped[Key] = mapped_column(primary_key=True)
    host: Mapped[str]
    pid: Mapped[int]
    started_at: Mapped[datetime]
    seen_at: Mapped[datetime]


class Lease(Base):
    """A name reserved until a time: one process's turn at a periodic job, or the window after a `first_at_once`."""

    __tablename__ = "leases"

    name: Mapped[Key] = mapped_column(primary_key=True)
    until: Mapped[datetime]


class Task(Base):
    """Long work that staff start and watch, done in steps by the workers."""

    __tablename__ = "tasks"

    id: Mapped[Key] = mapped_column(primary_key=True)
    kind: Mapped[Key]
    # `running`, `done`, `failed` or `cancelled`.
    status: Mapped[Key] = mapped_column(index=True)
    state: Mapped[Json]
    progress: Mapped[int] = mapped_column(BigInteger)
    total: Mapped[int | None] = mapped_column(BigInteger)
    error: Mapped[str | None]
    actor: Mapped[str]
    created_at: Mapped[datetime]
    due_at: Mapped[datetime]
    finished_at: Mapped[datetime | None]


class Pause(Base):
    """A pause in force. The messages that it covers are held until the row is deleted."""

    __tablename__ = "pauses"

    # `all`, `channel:email`, `template:KEY`, `event:ID`; or `storm:KEY`, which spares critical mail and broadcasts.
    scope: Mapped[Key] = mapped_column(primary_key=True)
    actor: Mapped[str]
    note: Mapped[str]
    created_at: Mapped[datetime]


class Policy(Base):
    """What staff set for the whole installation, such as `caps`."""

    __tablename__ = "policies"

    name: Mapped[Key] = mapped_column(primary_key=True)
    value: Mapped[Json]


class RateAllowance(Base):
    """How much of a provider's rate, or a paced device's, all workers together have used."""

    __tablename__ = "allowances"

    provider: Mapped[Key] = mapped_column(primary_key=True)
    spent_until: Mapped[datetime]
