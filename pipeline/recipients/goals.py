"""Stores and reads the goals that people have reached."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, case, func, select

from pipeline.models.goals import ReachedGoal
from templates_store.base.orm import among, rows, upsert

MOST_NAMES = 100
_THEIRS = select(ReachedGoal).where(among(ReachedGoal.recipient_id, "ids"))

Reached = dict[tuple[str | None, str], datetime]
"""When a goal was last reported, by recipient and goal."""


def record_goal(
    conn: Connection, recipient_id: str, goal: str, at: datetime, counted_until: datetime | None = None
) -> datetime | None:
    """Stores a report, and returns up to when earlier ones have been counted. Neither time ever goes back."""
    new = upsert(conn, ReachedGoal).values(
        recipient_id=recipient_id, goal=goal, reached_at=at, counted_until=counted_until
    )

    def later(name: str) -> ColumnElement[datetime]:
        stored, given = getattr(ReachedGoal, name), new.excluded[name]
        return case((stored > given, stored), else_=func.coalesce(given, stored))

    times = {name: later(name) for name in ("reached_at", "counted_until")}
    statement = new.on_conflict_do_update(index_elements=["recipient_id", "goal"], set_=times)
    return conn.scalar(statement.returning(ReachedGoal.counted_until))


def find_reached(conn: Connection, recipient_ids: Collection[str]) -> Reached:
    found = rows(conn, _THEIRS, {"ids": recipient_ids}) if recipient_ids else []
    return {(each.recipient_id, each.goal): each.reached_at for each in found}


def copy_goals(conn: Connection, from_id: str, recipient_id: str) -> None:
    for each in rows(conn, _THEIRS, {"ids": [from_id]}):
        record_goal(conn, recipient_id, each.goal, each.reached_at, each.counted_until)


def reported_names(conn: Connection) -> list[str]:
    """The goals that the app has reported. It hops through the index, one look-up for each name."""
    names: list[str] = []
    while len(names) < MOST_NAMES:
        following = select(func.min(ReachedGoal.goal)).where(ReachedGoal.goal > (names[-1] if names else ""))
        if (name := conn.scalar(following)) is None:
            break
        names.append(name)
    return names
