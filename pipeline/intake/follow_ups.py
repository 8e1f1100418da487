"""Follow-ups are scheduled events with a parent. They are stored with it, and go to whoever it made messages for."""

from collections.abc import Callable, Collection, Sequence
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, or_, select, update

from pipeline.base.ids import new_id
from pipeline.messages.pauses import find_pause
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.timelines import PlannedStep, goal_detail, goal_that_stops, goals_of
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import PRIORITIES, becomes
from pipeline.recipients.goals import find_reached
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, among
from templates_store.store.versions import LiveTemplate

LOOK_AGAIN = timedelta(minutes=1)
HOLDS_SECRETS = "A template with secret fields has no follow-ups, and is none."

_AUDIENCE = (
    select(Message.recipient_id)
    .where(Message.event_id == bindparam("parent_id"), Message.recipient_id > bindparam("cursor"))
    .distinct()
    .order_by(Message.recipient_id)
    .limit(bindparam("most"))
)
_UNFINISHED = select(Event.id).where(among(Event.id, "ids"), Event.fanned_out_at.is_(None))


def plan_follow_ups(
    find_live: Callable[[frozenset[str]], dict[str, LiveTemplate]], live: LiveTemplate, parent: Json
) -> list[Json]:
    """The rows of an event's follow-ups. It calls `find_live` once, and not at all for a template without any."""
    if not (steps := live.document.follow_ups):
        return []
    templates = find_live(frozenset(step.template for step in steps))
    about_parent = {"parent_template": live.key, "goal": live.document.goal, "topic": parent["topic_key"]}
    shared = {name: parent[name] for name in ("data", "broadcast", "actor", "created_at")}
    return [
        {
            "id": new_id("evt"),
            "parent_id": parent["id"],
            "follow_up": step.model_dump(by_alias=True, exclude_none=True) | about_parent | {"number": number},
            "template_key": step.template,
            "brand": parent["brand"] or live.document.brand,
            **dict.fromkeys(("send_at", "due_at"), parent["send_at"] + step.delay),
            **_rules_of(templates[step.template], parent["broadcast"]),
            **shared,
        }
        for number, step in enumerate(steps)
    ]


def _rules_of(live: LiveTemplate, broadcast: bool) -> Json:
    return {
        "plan": DeliveryPlan.of(live.document).model_dump(mode="json", by_alias=True, exclude_defaults=True),
        "priority": PRIORITIES["bulk" if broadcast else live.document.priority],
        "goal": live.document.goal,
    }


def ready_to_fan_out(conn: Connection, service: Service, events: list[Event], now: datetime) -> list[Event]:
    """Takes due, locked events. It puts off the follow-ups that must wait, and starts the others."""
    starting = [event for event in events if event.parent_id and not event.cursor]
    if not starting:
        return events
    held = set(conn.scalars(_UNFINISHED, {"ids": {event.parent_id for event in starting}}))
    paused = {each.id for each in starting if each.broadcast and find_pause(conn, f"event:{each.parent_id}")}
    waiting = {each.id for each in starting if each.parent_id in held or (each.id in paused and not each.cancelled_at)}
    if waiting:
        conn.execute(update(Event).where(Event.id.in_(waiting)).values(due_at=now + LOOK_AGAIN))
    keys = {key for each in starting for key in (each.template_key, PlannedStep.of(each).parent_template)}
    templates = service.versions.live_by_key(conn, keys)
    started = {each.id: _start(conn, each, templates, now) for each in starting if each.id not in waiting}
    return [started.get(event.id, event) for event in events if event.id not in waiting]


def _start(conn: Connection, event: Event, templates: dict[str, LiveTemplate], now: datetime) -> Event:
    """A follow-up goes by the rules of its own day, or its template could not drop a channel while any is planned."""
    if event.cancelled_at:
        return event
    step, live = PlannedStep.of(event), templates[event.template_key]
    values = _rules_of(live, event.broadcast)
    if live.secret_fields or templates[step.parent_template].secret_fields:
        values = {"cancelled_at": now, "data": {}, "follow_up": (event.follow_up or {}) | {"refusal": HOLDS_SECRETS}}
    if changed := {name: value for name, value in values.items() if value != getattr(event, name)}:
        conn.execute(update(Event).where(Event.id == event.id).values(changed))
    return event.with_values(changed)


def parents_audience(conn: Connection, event: Event, cursor: str, most: int) -> list[str]:
    found = conn.scalars(_AUDIENCE, {"parent_id": event.parent_id, "cursor": cursor, "most": most})
    return [each for each in found if each]


def release_follow_ups(conn: Connection, parent_ids: Collection[str], now: datetime) -> None:
    """Brings forward those that were put off for these events. One that is missed here goes after `LOOK_AGAIN`."""
    if parent_ids:
        overdue = or_(Event.send_at <= now, Event.cancelled_at.is_not(None))
        put_off = select(Event.id).where(Event.parent_id.in_(parent_ids), Event.due_at > now, overdue)
        free = put_off.with_for_update(skip_locked=True, key_share=True)
        conn.execute(update(Event).where(Event.id.in_(free)).values(due_at=now))


def skip_stopped(conn: Connection, made: Sequence[tuple[Event, list[Message]]]) -> None:
    """Changes new messages before they are stored, so that none is shown as waiting that will never go."""
    people = {each.recipient_id or "" for event, messages in made if goals_of(event) for each in messages}
    reached = find_reached(conn, people)
    for event, messages in made:
        refusal = event.parent_id and PlannedStep.of(event).refusal
        for message in messages if refusal or reached else ():
            if refusal:
                message.detail = refusal
            elif message.status == "waiting" and (goal := goal_that_stops(event, message.recipient_id, reached)):
                vars(message).update(becomes("skipped", "goal_reached", goal_detail(goal)))
