"""The latest test that staff sent through each provider."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from templates_store.base.orm import Base, Json, Key


class ProviderTest(Base):
    """A test has no message row and is in no statistic, so its receipts are kept here."""

    __tablename__ = "provider_tests"

    channel: Mapped[Key] = mapped_column(primary_key=True)
    provider: Mapped[Key] = mapped_column(primary_key=True)
    # What the provider got as the message's id.
    id: Mapped[Key]
    actor: Mapped[str]
    # A member of staff, and which of their destinations.
    sent_to: Mapped[str]
    sent_at: Mapped[datetime]
    # A `SendOutcome`. None until the provider has answered.
    outcome: Mapped[str | None]
    detail: Mapped[str]
    provider_key: Mapped[Key | None]
    # By kind: {"at": when the first such receipt reached us, "detail": …}
    receipts: Mapped[Json]
