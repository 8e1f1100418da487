from datetime import datetime

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.orm import Base, Key, Serial


class Staff(Base):
    __tablename__ = "staff"

    id: Mapped[Key] = mapped_column(primary_key=True)
    email: Mapped[Key] = mapped_column(unique=True)
    password_hash: Mapped[str | None]
    roles: Mapped[list[str]]
    active: Mapped[bool]
    timezone: Mapped[str | None]
    # What a cookie holds. A new one ends every log-in of this person.
    login_token: Mapped[Key] = mapped_column(unique=True)
    created_at: Mapped[datetime]
    last_login_at: Mapped[datetime | None]


class LoginAttempt(Base):
    __tablename__ = "login_attempts"
    __table_args__ = (Index(None, "email", "at"), Index(None, "source", "at"))

    id: Mapped[Serial]
    email: Mapped[Key]
    source: Mapped[Key]
    at: Mapped[datetime] = mapped_column(index=True)
