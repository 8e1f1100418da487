"""Categories and choices, a finished broadcast and a scheduled one, and twelve comments that become one mail."""

import threading
from dataclasses import replace
from datetime import timedelta
from random import Random

from sqlalchemy import Connection, select, update

from dashboard.demo.cast import PEOPLE
from dashboard.demo.history import ACTOR
from pipeline.authoring import publishing
from pipeline.base import clock
from pipeline.base.tracking_urls import Click
from pipeline.broadcasts.sending import BroadcastRequest, start
from pipeline.delivery.digests.opening import send_now
from pipeline.intake.events import EventRequest, IdempotencyKey
from pipeline.intake.single_calls import accept
from pipeline.messages.changes import MessageChange, apply_changes, change_some
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.recipients.preferences import change_preferences
from pipeline.recipients.topics import create_topic, join_topic, rename_topic
from pipeline.runtime.service import Service
from pipeline.support.self_service import CENTRE, ONE_CLICK
from pipeline.tracking.hits import Hit, record_hits
from pipeline.worker.jobs import QUEUE_JOBS
from templates_store.base.orm import Json, rows
from templates_store.documents.document import parse_document
from templates_store.rendering.written_links import written_links

EDITOR, ZONE = "editor@example.com", "Europe/Prague"
READERS, COMMENTED_ON = PEOPLE[100:260], PEOPLE[21]
LAUNCH = {
    "headline": "Saved searches are here",
    "text": "Save any search with one click, and we will tell you when something new matches it. It is on every plan.",
    "button": "Try it",
    "url": "https://example.com/searches",
}
WEBINAR = {
    "headline": "Join our webinar on Thursday",
    "text": "Thirty minutes on getting the most out of saved searches, with time for your questions at the end.",
    "button": "Keep me a seat",
    "url": "https://example.com/webinar",
}
_BODY = "<h1>{{ data.headline }}</h1><p>{{ data.text }}</p>"
_BODY += '<p><a href="{{ data.url }}" data-button>{{ data.button }}</a></p>'
_BODY += '<p>See <a href="https://example.com/changelog">all that is new</a>, '
_BODY += 'or <a href="https://example.com/help">ask us anything</a>.</p>'
PRODUCT_NEWS = {
    "name": "Product news",
    "category": "news",
    "sample": LAUNCH,
    "tracking": {"clicks": True},
    "content": {"en": {"email": {"format": "rich", "subject": "{{ data.headline }}", "body": _BODY}}},
}
REPLIES = ("Good point!", "I had the same trouble.", "Could you say more?", "That fixed it for me, thank you.")


def seed(service: Service) -> None:
    publishing.save(service, "product-news", parse_document(PRODUCT_NEWS), EDITOR)
    publishing.publish(service, "product-news", EDITOR, as_admin=False, note="First version")
    with service.db.write() as conn:
        _topics_and_choices(conn)
    launch = BroadcastRequest("Saved searches launch", "product-news", "newsletter", LAUNCH, ZONE)
    sent, comments = start(service, launch, EDITOR, IdempotencyKey("demo-launch", {})), _twelve_comments(service)
    _drain(service, "fan_out")
    # A visitor should not have to wait for the template's delay, nor then for its window.
    with service.db.write() as conn:
        now = clock.now()
        change_some(conn, [Message.event_id.in_(comments)], {"ready_at": now, "due_at": now}, now)
    _drain(service, "email")
    with service.db.write() as conn:
        for digest_id in set(conn.scalars(select(Message.digest_id).where(Message.event_id.in_(comments)))):
            if digest_id:
                send_now(conn, digest_id)
        _as_of_last_week(conn, sent)
        _opens_and_clicks(conn, service, sent)
    morning = (clock.now().astimezone(clock.zone(ZONE)) + timedelta(days=3)).replace(hour=9, minute=0, second=0)
    webinar = replace(launch, name="Webinar invitation", topic="customers", data=WEBINAR, send_at=morning)
    start(service, webinar, EDITOR, IdempotencyKey("demo-webinar", {}))


def _topics_and_choices(conn: Connection) -> None:
    rename_topic(conn, "customers", "All customers", EDITOR)
    create_topic(conn, "newsletter", "Newsletter readers", EDITOR)
    join_topic(conn, "newsletter", [person.id for person in READERS])
    for person in READERS[::23]:
        change_preferences(conn, person.id, {"choices": {"news": {"email": False}}}, ONE_CLICK)
    for person in PEOPLE[300::40]:
        change_preferences(conn, person.id, {"quiet_hours": {"from": "20:00", "to": "08:00"}}, CENTRE)


def _twelve_comments(service: Service) -> list[str]:
    common = {"template": "comment-reply", "to": [COMMENTED_ON.id], "references": ["twelve comments"]}
    post = {"post_id": 77, "url": "https://example.com/p/77"}
    replies = (post | {"author": PEOPLE[n].name, "excerpt": REPLIES[n % len(REPLIES)]} for n in range(12))
    return [accept(service, EventRequest.model_validate(common | {"data": data}), ACTOR) for data in replies]


def _drain(service: Service, name: str) -> None:
    next(job for job in QUEUE_JOBS if job.name == name).drain(service, threading.Event())


def _as_of_last_week(conn: Connection, event_id: str) -> None:
    """Moves the broadcast into the past, with what its readers have done since."""
    chance, at, changes = Random(3), clock.now() - timedelta(days=6, hours=3), []
    conn.execute(update(Event).filter_by(id=event_id).values(created_at=at, send_at=at, fanned_out_at=at))
    for message in rows(conn, select(Message).filter_by(event_id=event_id).order_by(Message.recipient_id)):
        values: Json = dict.fromkeys(("created_at", "ready_at", "due_at", "dated_at"), at)
        if message.status == "sent":
            luck, later = chance.random(), at + timedelta(hours=2)
            shares = {"unsubscribed_at": 0.015}
            values |= {"sent_at": at, **{mark: later for mark, share in shares.items() if luck < share}}
            if "unsubscribed_at" in values and message.recipient_id:
                change_preferences(conn, message.recipient_id, {"choices": {"news": {"email": False}}}, ONE_CLICK)
        changes.append(MessageChange(message, values))
    apply_changes(conn, changes, at)


def _opens_and_clicks(conn: Connection, service: Service, event_id: str) -> None:
    """Most readers who click take the button, and a few companies' scanners follow every link."""
    chance, hits = Random(5), []
    links = written_links(service.versions.renderer(conn, "product-news", 1)).by_id
    sent = select(Message).filter_by(event_id=event_id, status="sent").order_by(Message.recipient_id)
    for message in rows(conn, sent):
        luck, later = chance.random(), message.dated_at + timedelta(hours=2)
        if is_machine := luck > 0.94:
            later = message.dated_at + timedelta(seconds=1)
        if luck < 0.4 or is_machine:
            hits.append(Hit(message.id, later, is_machine))
        for place, link_id in enumerate(links):
            if is_machine or luck < 0.16 / (1 + 3 * place):
                click = Click(message.id, "product-news", 1, link_id, "")
                hits.append(Hit(message.id, later + timedelta(minutes=0 if is_machine else place), is_machine, click))
    record_hits(conn, service, hits)
