"""The clock of the whole process. Only the testing mode moves it away from the real time."""

from datetime import UTC, datetime, timedelta

_offset = timedelta()


def now() -> datetime:
    return datetime.now(UTC) + _offset


def real_now() -> datetime:
    """For what must agree with the world outside in the testing mode too, such as a log-in or a signature."""
    return datetime.now(UTC)


def offset() -> timedelta:
    return _offset


def set_offset(ahead: timedelta) -> None:
    global _offset
    _offset = ahead
