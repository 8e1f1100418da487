import secrets
import time
from base64 import b32hexencode
from datetime import datetime


def new_id(prefix: str, at: datetime | None = None) -> str:
    """Sorts by the microsecond it was made, so new rows land at the end of an index; 104 bits are random."""
    microseconds = int(at.timestamp() * 1e6) if at else time.time_ns() // 1000
    return f"{prefix}_{b32hexencode(microseconds.to_bytes(7) + secrets.token_bytes(13)).decode().lower()}"
