"""Takes the app's report that a person has reached a goal: stops what was to lead them there, and credits a message."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, Connection, func, or_, select, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.intake.chunks import Chunk
from pipeline.intake.fan_out import messages_of
from pipeline.intake.planned import events_to_come
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.messages.rollups import Deltas
from pipeline.messages.routing import REACHED
from pipeline.messages.timelines import REACHED_GOAL, goal_detail, goal_that_stops, goals_of, has_goal, opens_funnel
from pipeline.models.events import Event
from pipeline.models.goals import ReachedGoal
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.recipients.aliases import resolve_alias
from pipeline.recipients.goals import Reached, find_reached, record_goal
from pipeline.recipients.profiles import hold_recipients
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, rows

CREDITED_WITHIN = timedelta(days=7)


def report_goal(service: Service, goal: str, recipient_id: str) -> int:
    """Returns how many messages this report stopped, also those not yet made. An unknown person has none.

    The first commit puts the goal in force. The second tidies and counts; if it is lost, a repeat makes up for it.
    """
    with service.db.write() as conn:
        now = clock.now()
        if (person := _held_id(conn, recipient_id)) is None:
            return 0
        earlier = find_reached(conn, [person])
        counted_until = record_goal(conn, person, goal, now)
    if counted_until:
        earlier[person, goal] = counted_until
    else:
        earlier.pop((person, goal), None)
    with service.db.write() as conn:
        return _settle(conn, goal, person, earlier, now)


def _held_id(conn: Connection, recipient_id: str) -> str | None:
    held = hold_recipients(conn, [recipient_id]) or hold_recipients(conn, [resolve_alias(conn, recipient_id)])
    return next(iter(held), None)


def _settle(conn: Connection, goal: str, person: str, earlier: Reached, now: datetime) -> int:
    counted_until = earlier.get((person, goal))
    fresh = [has_goal(goal), Event.created_at <= now, *([Event.created_at > counted_until] if counted_until else [])]
    # Read before the messages, so that an event which is fanned out in between is counted once.
    to_come = [
        event
        for event in events_to_come(conn, person)
        if goal in goals_of(event) and event.created_at <= now and not goal_that_stops(event, person, earlier)
    ]
    theirs = (Message.recipient_id == person, Message.funnel.is_not(None))
    # The empty suffix keeps the planner on the person's messages, and off everybody's that wait.
    is_waiting = (Message.status.concat("") == "waiting", Message.copy <= 0)
    waiting = conn.scalars(
        select(Message.id).join(Event, Event.id == Message.event_id).where(*theirs, *is_waiting, *fresh)
    )
    last_sent = _last_sent(conn, [*theirs, *fresh], now)
    # Messages before the goal's row: the order in which an erasure locks them.
    locked = lock_messages(conn, [*waiting, *filter(None, [last_sent])])
    skipped = becomes("skipped", "goal_reached", goal_detail(goal))
    changes: list[tuple[Message, Json]] = [(each, skipped) for each in locked.values() if each.status == "waiting"]
    made = {each.event_id for each, _ in changes}
    stopped = len(changes)
    if _take_turn(conn, goal, person, counted_until, now):
        unmade = [Chunk(event, {person: {}}, "", True) for event in to_come if event.id not in made]
        stopped += sum(map(len, messages_of(conn, unmade, now))) if unmade else 0
        if (credited := locked.get(last_sent or "")) and credited.status in REACHED and not credited.converted_at:
            changes.append((credited, {"converted_at": now}))
        entered = rows(conn, select(Event).where(Event.id.in_(select(Message.event_id).where(*theirs)), *fresh))
        _count_in_funnels(conn, [*entered, *to_come])
    apply_changes(conn, changes, now)
    return stopped


def _last_sent(conn: Connection, which: Sequence[ColumnElement[bool]], now: datetime) -> str | None:
    """The last of these messages that went within `CREDITED_WITHIN`. For a digested one, that is its digest."""
    carrier = aliased(Message)
    return conn.scalar(
        select(carrier.id)
        .select_from(Message)
        .join(Event, Event.id == Message.event_id)
        .join(carrier, carrier.id == func.coalesce(Message.digest_id, Message.id))
        .where(*which, or_(Message.digest_id.is_(None), Message.status.concat("") == "digested"))
        .where(carrier.status.concat("").in_(REACHED), carrier.sent_at >= now - CREDITED_WITHIN)
        .order_by(carrier.sent_at.desc(), carrier.id.desc())
        .limit(1)
    )


def _take_turn(conn: Connection, goal: str, person: str, counted_until: datetime | None, now: datetime) -> bool:
    """Of two reports at once, only one counts."""
    unmoved = update(ReachedGoal).filter_by(recipient_id=person, goal=goal, counted_until=counted_until)
    return bool(conn.execute(unmoved.values(counted_until=max(now, counted_until or now))).rowcount)


def _count_in_funnels(conn: Connection, events: list[Event]) -> None:
    deltas = Deltas()
    for event in {each.id: each for each in events if opens_funnel(each)}.values():
        deltas.add_to_funnel(event.template_key, event.send_at, REACHED_GOAL, 1)
    deltas.write(conn)
