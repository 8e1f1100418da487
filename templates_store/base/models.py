"""The tables of templates, versions, shared parts, brands and requests to publish."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Json, Key

DEFAULT_BRAND = "default"


class Template(Base):
    __tablename__ = "templates"

    key: Mapped[Key] = mapped_column(primary_key=True)
    draft: Mapped[Json]
    revision: Mapped[int]
    edited_at: Mapped[datetime]
    edited_by: Mapped[str]
    live_version: Mapped[int | None]
    # Every field that any version called secret: old events still hold its values.
    secret_fields: Mapped[list[str]]
    created_at: Mapped[datetime]
    archived_at: Mapped[datetime | None]
    # Why an upgrade could not publish the live version again with the corrected renderer. Publishing clears it.
    upgrade_problem: Mapped[str | None]
    # The running experiment's `Split`. It is copied here so that a sender needs no further query.
    split: Mapped[Json | None]


class Version(Base):
    """A published template. Rows never change, so they are cached by key and number."""

    __tablename__ = "versions"

    template_key: Mapped[Key] = mapped_column(ForeignKey("templates.key"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    document: Mapped[Json]
    compiled: Mapped[Json]
    published_at: Mapped[datetime]
    published_by: Mapped[str]
    note: Mapped[str]
    # For a version older than the counts by version: when they began.
    counted_since: Mapped[datetime | None]


class Experiment(Base):
    """A new version, tried on a share of the recipients beside the live one."""

    __tablename__ = "experiments"

    template_key: Mapped[Key] = mapped_column(ForeignKey("templates.key"), primary_key=True)
    # The new version's number at the start.
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    share: Mapped[int]
    # The latest of each side, since a change of a shared part publishes both again.
    old_version: Mapped[int]
    new_version: Mapped[int]
    started_at: Mapped[datetime]
    started_by: Mapped[str]
    # All None while it runs. `outcome` is an `experiments.Outcome`.
    outcome: Mapped[Key | None]
    detail: Mapped[str | None]
    ended_at: Mapped[datetime | None]
    ended_by: Mapped[str | None]
    # By side, how many people did what, as last counted.
    results: Mapped[Json | None]
    counted_at: Mapped[datetime | None]
    # When a worker is to look at it next. None once late opens and goals no longer matter.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    # It has ended by itself, and the editor has yet to be told.
    owes_notice: Mapped[bool] = mapped_column(default=False)
    # The event of the broadcast whose first part decides it, and how long after the broadcast's time.
    broadcast: Mapped[Key | None]
    wait: Mapped[str | None]


class SharedPart(Base):
    """A layout or a phrase, as staff last saved it. Versions hold copies."""

    __tablename__ = "shared_parts"

    kind: Mapped[Key] = mapped_column(primary_key=True)
    key: Mapped[Key] = mapped_column(primary_key=True)
    value: Mapped[Json]
    edited_at: Mapped[datetime]
    edited_by: Mapped[str]


class BrandRecord(Base):
    """A brand, and which of its revisions are in force. The row outlives a deletion, for the mail that wore it."""

    __tablename__ = "brands"

    key: Mapped[Key] = mapped_column(primary_key=True)
    name: Mapped[str]
    # False once it is deleted, and until its first revision.
    is_live: Mapped[bool]
    # Both are 0 until then, and only ever grow. Templates with secrets wear the approved one.
    revision: Mapped[int]
    approved_revision: Mapped[int]
    # What an import saved without publishing it.
    draft: Mapped[Json | None]
    edited_at: Mapped[datetime]
    edited_by: Mapped[str]


class BrandRevision(Base):
    """A published state of a brand. Rows never change."""

    __tablename__ = "brand_revisions"

    brand_key: Mapped[Key] = mapped_column(ForeignKey("brands.key"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    value: Mapped[Json]
    published_at: Mapped[datetime]
    published_by: Mapped[str]


class PublishRequest(Base):
    """An editor's request for an admin to publish."""

    __tablename__ = "publish_requests"

    template_key: Mapped[Key] = mapped_column(ForeignKey("templates.key", ondelete="CASCADE"), primary_key=True)
    # `approvals.Pending`
    source: Mapped[Key] = mapped_column(primary_key=True)
    revision: Mapped[int]
    asked_at: Mapped[datetime]
    asked_by: Mapped[str]
    note: Mapped[str]
    declined_by: Mapped[str | None]
    answer: Mapped[str | None]
