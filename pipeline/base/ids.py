"""Ids for new rows."""

import secrets
from base64 import b32hexencode
from datetime import datetime

from pipeline.base import clock


def new_id(prefix: str, at: datetime | None = None) -> str:
    """Makes an id with 104 random bits. Ids sort by creation time, so new rows land at the end of an index."""
    microseconds = int((at or clock.now()).timestamp() * 1e6)
    return f"{prefix}_{b32hexencode(microseconds.to_bytes(7) + secrets.token_bytes(13)).decode().lower()}"
