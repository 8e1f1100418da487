"""The storm brake."""

from datetime import datetime

from sqlalchemy import Connection


def watch(conn: Connection, made: dict[str, int], now: datetime) -> None:
    """Runs in the fan-out's transaction, with the number of messages it is about to add for each template."""
