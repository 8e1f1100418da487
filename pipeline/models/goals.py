"""The goals that people have reached."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Key


class ReachedGoal(Base):
    """The app's latest report of one goal for one person. It stops every event that was accepted before it."""

    __tablename__ = "reached_goals"

    recipient_id: Mapped[Key] = mapped_column(ForeignKey("recipients.id", ondelete="CASCADE"), primary_key=True)
    goal: Mapped[Key] = mapped_column(primary_key=True, index=True)
    reached_at: Mapped[datetime]
    # Events accepted up to this time have been credited and counted. It trails `reached_at` only during a report.
    counted_until: Mapped[datetime | None]
