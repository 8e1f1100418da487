"""The tokens of providers' callbacks that have been used."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Key


class CallbackToken(Base):
    """Ties a signature that does not cover its callback's body to the first body that came with it."""

    __tablename__ = "callback_tokens"

    token_hash: Mapped[Key] = mapped_column(primary_key=True)
    body_hash: Mapped[Key]
    expires_at: Mapped[datetime] = mapped_column(index=True)
