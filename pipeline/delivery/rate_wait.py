"""Keeps a sender from claiming while a provider's rate has no place for anything."""

import time
from datetime import datetime, timedelta

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.delivery.channel_state import ChannelState, read_channel_state

# A claim also fails what has expired and skips what was refused, and that should not show much later.
LONGEST = timedelta(minutes=1)
LOOK_SECONDS = 0.25


class RateWait:
    """Lasts until the next place, or until the channel changes: a new message may be critical, or to be skipped."""

    def __init__(self, db: Database, seen: ChannelState, until: datetime) -> None:
        self._db, self._seen, self._until = db, seen, min(until, clock.now() + LONGEST)
        self._looked_at = time.monotonic()

    def is_over(self) -> bool:
        now = clock.now()
        if now >= self._until:
            return True
        if time.monotonic() - self._looked_at < LOOK_SECONDS:
            return False
        self._looked_at = time.monotonic()
        with self._db.autocommit() as conn:
            state = read_channel_state(conn, self._seen.channel, now)
        return (state, state.due) != (self._seen, self._seen.due)
