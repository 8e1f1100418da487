"""A trial's timeline, with two weeks of people in it: some are through, and some still have follow-ups planned."""

from datetime import datetime, timedelta
from random import Random

from sqlalchemy import Connection

from dashboard.demo.cast import PEOPLE
from dashboard.demo.history import ACTOR
from pipeline.authoring import publishing
from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.intake.chunks import Chunk
from pipeline.intake.event_rows import insert_events
from pipeline.intake.fan_out import messages_of
from pipeline.intake.follow_ups import plan_follow_ups
from pipeline.intake.goals import CREDITED_WITHIN
from pipeline.messages.changes import add_messages
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.rollups import Deltas
from pipeline.messages.timelines import ENTERED, REACHED_GOAL, PlannedStep, goal_detail, obstacle_to
from pipeline.models.events import Event
from pipeline.models.messages import EVERYBODY, Message
from pipeline.models.status import PRIORITIES, becomes
from pipeline.recipients.goals import record_goal
from pipeline.recipients.profiles import Person
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.documents.document import parse_document
from templates_store.store.versions import LiveTemplate

FIRST, GOAL = "trial-started", "subscribed"
ENTRANTS = PEOPLE[100:184]
APART = timedelta(hours=4)
SAMPLE = {"url": "https://example.com/start"}
TIMELINE = {
    "goal": GOAL,
    "follow_ups": [
        {"template": "trial-tips", "after": "3d", "unless": "clicked"},
        {
            "template": "trial-offer",
            "after": "7d",
            "if": [{"field": "recipient.attributes.plan", "op": "is", "value": "free"}],
        },
    ],
}
# The follow-ups come first, since the first template is checked against them.
TEXTS = {
    "trial-tips": ("Trial tips", "Three things to try first", "Invite a colleague, import a list, and send a test."),
    "trial-offer": ("Trial offer", "A month on us", "Choose a paid plan this week, and the first month is free."),
    FIRST: ("Trial welcome", "Your trial has begun", "Everything is open to you for the next 14 days."),
}


def seed(service: Service) -> None:
    for key, (name, subject, text) in TEXTS.items():
        body = f'<h1>{subject}</h1><p>{text}</p><p><a href="{{{{ data.url }}}}" data-button>Open my account</a></p>'
        content = {"en": {"email": {"format": "rich", "subject": subject, "body": body}}}
        written = {"name": name, "category": "account", "sample": SAMPLE, "tracking": {"clicks": True}}
        document = parse_document(written | {"content": content} | (TIMELINE if key == FIRST else {}))
        publishing.save(service, key, document, "editor@example.com")
        publishing.publish(service, key, "editor@example.com", as_admin=False)
    chance, deltas, messages = Random(3), Deltas(), list[Message]()
    with service.db.write() as conn:
        live = service.versions.live_by_key(conn, [FIRST])[FIRST]
        for number, person in enumerate(ENTRANTS, 1):
            events = _events(
                conn, service, live, clock.now() - APART * number + timedelta(minutes=chance.randrange(99))
            )
            messages += _history(conn, chance, person, events, deltas)
        add_messages(conn, messages)
        deltas.write(conn)


def _events(conn: Connection, service: Service, live: LiveTemplate, at: datetime) -> list[Event]:
    """Stores one person's event and its follow-ups, and returns those that have fallen due."""
    first: Json = {
        "id": new_id("evt", at),
        "template_key": FIRST,
        "data": SAMPLE,
        "plan": DeliveryPlan.of(live.document).model_dump(mode="json", exclude_defaults=True),
        "priority": PRIORITIES["normal"],
        "goal": GOAL,
        "has_follow_ups": True,
        "actor": ACTOR,
        "broadcast": False,
        **dict.fromkeys(("brand", "topic_key")),
        **dict.fromkeys(("created_at", "send_at", "due_at"), at),
    }
    planned = plan_follow_ups(lambda keys: service.versions.live_by_key(conn, keys), live, first)
    events = [first, *(each | {"id": new_id("evt", at)} for each in planned)]
    due = [each for each in events if each["send_at"] < clock.now()]
    for each in due:
        each.update(fanned_out_at=each["send_at"], audience=1, message_count=1)
    insert_events(conn, events, [], [])
    return [Event(**each) for each in due]


def _history(conn: Connection, chance: Random, person: Person, events: list[Event], deltas: Deltas) -> list[Message]:
    entered_at, luck = events[0].send_at, chance.random()
    goal_at: datetime | None = entered_at + timedelta(days=chance.uniform(0.5, 9))
    goal_at = goal_at if goal_at and goal_at < clock.now() and chance.random() < 0.35 else None
    did = {mark for mark, share in (("opened", 0.6), ("clicked", 0.3)) if luck < share}
    messages = []
    for event in events:
        at = event.send_at
        ((message,),) = messages_of(conn, [Chunk(event, {person.id: {}}, "", True)], at)
        obstacle = event.parent_id and obstacle_to(PlannedStep.of(event), did, person.model_dump(), SAMPLE, at)
        if goal_at and goal_at < at:
            obstacle = "goal_reached", goal_detail(GOAL)
        marks = {
            f"{mark}_at": at + timedelta(minutes=5) for mark in did if not event.parent_id or chance.random() < 0.7
        }
        values = becomes("skipped", *obstacle) if obstacle else _delivered(person, at) | marks
        messages.append(message.with_values(values | {"id": new_id("msg", at)}))
        deltas.add_event(event.template_key, at)
    deltas.add_to_funnel(FIRST, entered_at, ENTERED, 1)
    if goal_at:
        record_goal(conn, person.id, GOAL, goal_at, goal_at)
        deltas.add_to_funnel(FIRST, entered_at, REACHED_GOAL, 1)
        for last in [each for each in messages if each.sent_at and each.sent_at > goal_at - CREDITED_WITHIN][-1:]:
            last.converted_at = goal_at
    return messages


def _delivered(person: Person, at: datetime) -> Json:
    sent: Json = {
        "provider": "capture",
        "attempts": 1,
        "sent_at": at,
        "version": 1,
        "cohort": EVERYBODY,
        "locale": "en",
    }
    variables = {"recipient": person.model_dump(), "revision": 0}
    return becomes("delivered", variables=variables, tracks_opens=True, tracks_clicks=True, **sent)
