"""Ids for new rows."""

import secrets
from base64 import b32hexdecode, b32hexencode
from datetime import UTC, datetime

from pipeline.base import clock


def new_id(prefix: str, at: datetime | None = None) -> str:
    """Makes an id with 104 random bits. Ids sort by creation time, so new rows land at the end of an index."""
    microseconds = int((at or clock.now()).timestamp() * 1e6)
    return f"{prefix}_{b32hexencode(microseconds.to_bytes(7) + secrets.token_bytes(13)).decode().lower()}"


def time_of(made_id: str) -> datetime:
    """When an id was made. Raises ValueError for other text."""
    microseconds = int.from_bytes(b32hexdecode(made_id.partition("_")[2], casefold=True)[:7])
    return datetime.fromtimestamp(microseconds / 1e6, UTC)
