"""Remembers that there is no endpoint, so that an install without webhooks does not ask at every tick."""

import threading
import time
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, Pool, select

from pipeline.models.feed import Webhook

# A new endpoint wakes a worker at once. This is how long the others, or one that missed the call, may not know.
TRUSTED_SECONDS = 30

_found_none_at: WeakKeyDictionary[Pool, float] = WeakKeyDictionary()
# Held during the query, so that an answer from before a commit cannot be remembered after `look_again`.
_lock = threading.Lock()


def any_endpoint(conn: Connection) -> bool:
    pool, now = conn.engine.pool, time.monotonic()
    with _lock:
        if now < _found_none_at.get(pool, -TRUSTED_SECONDS) + TRUSTED_SECONDS:
            return False
        if conn.scalar(select(Webhook.key).limit(1)) is not None:
            return True
        _found_none_at[pool] = now
        return False


def look_again(engine: Engine) -> None:
    """Call it after the commit that added an endpoint."""
    with _lock:
        _found_none_at.pop(engine.pool, None)
