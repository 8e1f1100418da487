from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.orm import Base, Json, Key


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
