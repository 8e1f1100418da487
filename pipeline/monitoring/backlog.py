"""Samples the size of the queue for the charts. Rollups cannot tell how many messages were waiting at a past time."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, and_, delete, func, or_, select, true

from pipeline.base import clock
from pipeline.messages.rollups import Selection
from pipeline.models.incidents import BacklogSample
from pipeline.models.messages import HELD_UP, QUEUED, Message
from pipeline.runtime.service import Service
from pipeline.tracking.series import step_of
from templates_store.base.orm import Json, upsert

KEPT_FOR = timedelta(days=92)


class Backlog(NamedTuple):
    due: int
    held: int
    oldest_seconds: int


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
    for channel, key, count, _ in conn.execute(counting.where(HELD_UP)):
        found[channel, key]["held"] = count
    return sorted(found.items())


def worst_by_step(conn: Connection, selection: Selection, edges: Sequence[datetime]) -> list[Backlog | None]:
    """The highest value of each figure in each step of a chart, or None for a step without samples."""
    given = ((BacklogSample.template_key, selection.template), (BacklogSample.channel, selection.channel))
    wanted = or_(BacklogSample.channel == "", and_(true(), *(column == value for column, value in given if value)))
    samples = (
        select(
            step_of(BacklogSample.at, edges).label("step"),
            func.sum(BacklogSample.due).label("due"),
            func.sum(BacklogSample.held).label("held"),
            func.max(BacklogSample.oldest_seconds).label("oldest_seconds"),
        )
        .where(BacklogSample.at >= edges[0], BacklogSample.at < edges[-1], wanted)
        .group_by(BacklogSample.at)
        .subquery()
    )
    worst = select(samples.c.step, *(func.max(samples.c[name]) for name in Backlog._fields)).group_by(samples.c.step)
    found = {step: Backlog(*map(int, figures)) for step, *figures in conn.execute(worst)}
    return [found.get(step) for step in range(len(edges) - 1)]
