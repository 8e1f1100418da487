"""The storm brake: pauses a template that suddenly makes far more messages than it ever has.

It runs in every fan-out, so it counts in memory and reads the rollups only every few seconds. A template's history is
read only once the count is high enough to matter.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, func, select

from pipeline.messages.pauses import Scope, find_pause, hold
from pipeline.messages.rollups import BUCKET_MINUTES, Selection, bucket_of, counters
from pipeline.models.events import Event
from pipeline.models.incidents import PastPause
from pipeline.models.messages import Message
from pipeline.runtime.thresholds import Thresholds, get_thresholds
from templates_store.base.orm import rows

ACTOR = "storm brake"
BUCKET = timedelta(minutes=BUCKET_MINUTES)
HISTORY_NEEDED = timedelta(days=7)
# Long enough to take in a monthly run.
HISTORY_USED = timedelta(days=35)
# The latest half hour is not yet history, or a storm that builds up would raise its own limit.
SETTLING = timedelta(minutes=30)
# A release says that this traffic is meant. The brake stays off until it has become history.
OFF_AFTER_RELEASE = timedelta(hours=1)
COUNT_LASTS = timedelta(seconds=5)
BASELINE_LASTS = timedelta(minutes=10)


@dataclass
class _Gauge:
    thresholds: Thresholds = field(default_factory=Thresholds)
    count: int = 0
    counted_at: datetime | None = None
    is_judged: bool = False
    """Nothing can come of this count: the brake is on already, or stays off."""
    busiest: int | None = None
    busiest_at: datetime | None = None


_gauges: WeakKeyDictionary[Engine, dict[str, _Gauge]] = WeakKeyDictionary()


def watch(conn: Connection, made: dict[str, int], now: datetime) -> None:
    """Counts the messages about to be added, by template, and brakes if needed. Runs in the fan-out's transaction."""
    gauges = _gauges.setdefault(conn.engine, defaultdict(_Gauge))
    for key, count in sorted(made.items()):
        gauge = gauges[key]
        if not _is_fresh(gauge.counted_at, COUNT_LASTS, now):
            gauge.thresholds, gauge.counted_at = get_thresholds(conn), now
            gauge.count, gauge.is_judged = _made_lately(conn, key, gauge, now), not gauge.thresholds.storm_brake
        gauge.count += count
        if gauge.count >= gauge.thresholds.storm_messages and not gauge.is_judged:
            _judge(conn, key, gauge, count, now)


def _judge(conn: Connection, key: str, gauge: _Gauge, adding: int, now: datetime) -> None:
    if not _is_fresh(gauge.busiest_at, BASELINE_LASTS, now):
        gauge.busiest, gauge.busiest_at = busiest_ten_minutes(conn, key, now), now
    limit = max(gauge.thresholds.storm_messages, gauge.thresholds.storm_factor * (gauge.busiest or 0))
    if gauge.busiest is None or gauge.count < limit:
        return
    scope, lately = Scope("storm", key), _past_storms(conn, key, now - OFF_AFTER_RELEASE)
    if find_pause(conn, str(scope)) or any(each.outcome == "released" for each in lately):
        gauge.is_judged = True
        return
    # The count in memory may include work that was rolled back, or a storm that has been dealt with.
    lifted_at = max((each.ended_at for each in lately), default=None)
    if lifted_at and lifted_at >= bucket_of(now - BUCKET):
        gauge.count = _made_after(conn, key, lifted_at, limit) + adding
    else:
        gauge.count = _made_lately(conn, key, gauge, now) + adding
    if gauge.count >= limit:
        note = f"{gauge.count:,} messages within 10 minutes. Its busiest 10 minutes before had {gauge.busiest:,}."
        hold(conn, scope, ACTOR, note)
        gauge.is_judged = True


def _is_fresh(at: datetime | None, lasts: timedelta, now: datetime) -> bool:
    return at is not None and abs(now - at) < lasts


def _made_lately(conn: Connection, key: str, gauge: _Gauge, now: datetime) -> int:
    """Counts the messages of this bucket and the one before.

    Once the count matters, broadcasts are subtracted, and so are cancelled messages: cancelling a week of scheduled
    events or follow-ups makes all their messages at once.
    """
    since = bucket_of(now - BUCKET)
    count = sum(_made_by_bucket(conn, Selection(since, template=key)).values())
    if count < gauge.thresholds.storm_messages:
        return count
    count -= sum(_made_by_bucket(conn, Selection(since, template=key), "skipped:cancelled").values())
    lately = (Event.broadcast, Event.template_key == key, Event.due_at >= since)
    return max(count - (conn.scalar(select(func.sum(Event.message_count)).where(*lately)) or 0), 0)


def _made_after(conn: Connection, key: str, moment: datetime, most: int) -> int:
    """Counts the messages made after a moment. It reads the rows, since a rollup bucket cannot be split."""
    made = select(Message.id).join(Event, Event.id == Message.event_id).where(~Event.broadcast)
    made = made.where(Event.cancelled_at.is_(None))
    made = made.where(Message.template_key == key, Message.dated_at > moment, Message.created_at > moment)
    return conn.scalar(select(func.count()).select_from(made.limit(most).subquery())) or 0


def busiest_ten_minutes(conn: Connection, key: str, now: datetime) -> int | None:
    """The template's highest count in ten minutes, or None with under a week of history.

    Storms that were discarded or folded do not count as history.
    """
    made = _made_by_bucket(conn, Selection(now - HISTORY_USED, now - SETTLING, key))
    if not made or min(made) > now - HISTORY_NEEDED:
        return None
    for storm in _past_storms(conn, key, now - HISTORY_USED):
        if storm.outcome != "released":
            made = {at: n for at, n in made.items() if not storm.created_at - 2 * BUCKET <= at <= storm.ended_at}
    return max((count + made.get(at + BUCKET, 0) for at, count in made.items()), default=0)


def _made_by_bucket(conn: Connection, selection: Selection, measure: str = "created") -> dict[datetime, int]:
    table = counters(selection)
    made = select(table.c.bucket, func.sum(table.c["count"])).where(table.c.measure == measure)
    return {bucket: int(count) for bucket, count in conn.execute(made.group_by(table.c.bucket))}


def _past_storms(conn: Connection, key: str, since: datetime) -> list[PastPause]:
    return rows(conn, select(PastPause).where(PastPause.scope == f"storm:{key}", PastPause.ended_at >= since))
