"""Finds out whether a pause that has ended left messages behind, without reading those that are still rightly held."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from sqlalchemy import Connection, select

from pipeline.messages.changes import Condition
from pipeline.models.messages import HELD, Message

_GROUP = (Message.channel, Message.template_key)


def any_released(conn: Connection, scopes: Collection[str]) -> bool:
    """`scopes` are those of the pauses in force. It takes a few index seeks for each channel and template held."""
    if any(f"storm:{template}" not in scopes for _, template in _groups(conn, "storm")):
        return True
    if "all" in scopes:
        return False
    events = sorted(scope.removeprefix("event:") for scope in scopes if scope.startswith("event:"))
    for channel, template in _groups(conn, "paused", scopes):
        if f"template:{template}" not in scopes:
            group = select(Message.channel).where(HELD).filter_by(reason="paused", channel=channel)
            group = group.where(Message.template_key == template).order_by(Message.event_id).limit(1)
            if not events or any(conn.scalar(group.where(*gap)) for gap in _gaps(events)):
                return True
    return False


def _groups(conn: Connection, reason: str, scopes: Collection[str] = ()) -> Iterator[tuple[str, str]]:
    """A channel that `scopes` pause is passed over in one seek, however many templates it holds."""
    ordered = select(*_GROUP).where(HELD, Message.reason == reason).order_by(*_GROUP).limit(1)
    found = conn.execute(ordered).first()
    while found:
        channel, template = found
        found = None
        # Two seeks, because SQLite reads on through the equal rows when it compares a pair.
        if f"channel:{channel}" not in scopes:
            yield channel, template
            found = conn.execute(ordered.where(Message.channel == channel, Message.template_key > template)).first()
        found = found or conn.execute(ordered.where(Message.channel > channel)).first()


def _gaps(events: list[str]) -> Iterator[tuple[Condition, ...]]:
    """The ranges that hold every other event. `NOT IN` would read the rows of these too."""
    yield (Message.event_id.is_(None),)
    yield (Message.event_id < events[0],)
    for low, high in pairwise(events):
        yield Message.event_id > low, Message.event_id < high
    yield (Message.event_id > events[-1],)
