"""Samples recipients, so that an estimate takes the same time however many there are."""

from sqlalchemy import ColumnElement, true

from pipeline.models.recipients import Recipient


def sampled(share: float) -> ColumnElement[bool]:
    """A condition that matches about this share of recipients, always the same ones. It relies on random handles."""
    return true() if share >= 1 else Recipient.handle < f"{int(share * 16**12):012x}"


def share_below(handle: str) -> float:
    """About what share of recipients have a handle up to this one."""
    return (int(handle[:12], 16) + 1) / float(16**12)
