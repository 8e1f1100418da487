"""A fair sample of people, so that an estimate takes the same time however many there are."""

from sqlalchemy import ColumnElement, true

from pipeline.models.recipients import Recipient


def sampled(share: float) -> ColumnElement[bool]:
    """Holds for about this share of recipients, and always the same ones: a handle is random hexadecimal digits."""
    return true() if share >= 1 else Recipient.handle < f"{int(share * 16**12):012x}"
