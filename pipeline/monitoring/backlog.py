"""Samples of the queue. Rollups tell what became of messages, but not how many were waiting at the time."""

from collections import defaultdict
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, select

from pipeline import clock
from pipeline.models.incidents import BacklogSample
from pipeline.models.messages import HELD, QUEUED, Message
from pipeline.service import Service
from templates_store.orm import Json, upsert

KEPT_FOR = timedelta(days=92)
# Held by trouble or by a person, as opposed to by design.
HELD_UP = ("provider_down", "paused", "storm")


def sample_backlog(service: Service) -> None:
    """Takes at most one sample a minute, however often it is called."""
    now = clock.now()
    minute = now.replace(second=0, microsecond=0)
    with service.db.read() as conn:
        if conn.scalar(select(BacklogSample.at).where(BacklogSample.at == minute).limit(1)):
            return
        measured = _measure(conn, now)
    sample = [{"at": minute, "channel": channel, "template_key": key, **each} for (channel, key), each in measured]
    with service.db.write() as conn:
        conn.execute(upsert(conn, BacklogSample).on_conflict_do_nothing(), sample)
        conn.execute(delete(BacklogSample).where(BacklogSample.at < now - KEPT_FOR))


def _measure(conn: Connection, now: datetime) -> list[tuple[tuple[str, str], Json]]:
    empty = {"due": 0, "held": 0, "oldest_seconds": 0}
    found: dict[tuple[str, str], Json] = defaultdict(empty.copy, {("", ""): empty})
    place = (Message.channel, Message.template_key)
    counting = select(*place, func.count(), func.min(Message.due_at)).group_by(*place)
    for channel, key, count, oldest in conn.execute(counting.where(QUEUED, Message.due_at <= now)):
        found[channel, key] |= {"due": count, "oldest_seconds": round((now - oldest).total_seconds())}
    for channel, key, count, _ in conn.execute(counting.where(HELD, Message.reason.in_(HELD_UP))):
        found[channel, key]["held"] = count
    return sorted(found.items())
