from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.orm import Base, Key


class InboxItem(Base):
    """What an in-app message says. Alone among messages, its text is stored."""

    __tablename__ = "inbox_items"
    __table_args__ = (Index(None, "recipient_id", "id"),)

    id: Mapped[Key] = mapped_column(primary_key=True)
    message_id: Mapped[Key] = mapped_column(unique=True)
    recipient_id: Mapped[Key] = mapped_column(ForeignKey("recipients.id", ondelete="CASCADE"))
    title: Mapped[str]
    body: Mapped[str]
    url: Mapped[str | None]
    created_at: Mapped[datetime]
    read_at: Mapped[datetime | None]
