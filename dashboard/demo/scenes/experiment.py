"""An experiment that has run for three days, in which the new subject is opened more."""

from datetime import datetime, timedelta
from random import Random

from sqlalchemy import insert, update

from dashboard.demo.cast import PEOPLE, VISITOR
from dashboard.demo.history import ACTOR, made_up_message, receipts_of
from pipeline.authoring import publishing
from pipeline.authoring.experiments.watching import watch
from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.messages.changes import add_messages
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.rollups import Deltas
from pipeline.models.events import Event
from pipeline.models.status import PRIORITIES
from pipeline.models.tracking import ReceiptRow
from pipeline.recipients.suppressions import suppressed
from pipeline.runtime.service import Service
from templates_store.base.models import DEFAULT_BRAND, Experiment, Version
from templates_store.base.orm import Json
from templates_store.documents.document import Document
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Split, cohort_of

KEY, EDITOR, DAYS = "basket-left", "editor@example.com", 3
DATA = {"item": "blue teapot", "url": "https://example.com/basket"}
BODY = (
    "<h1>Still there</h1><p>We have kept your {{ data.item }} for you.</p>"
    '<p><a href="{{ data.url }}" data-button>See your basket</a></p>'
)
OPENED = {"old": 0.34, "new": 0.64}
CLICKED = {"old": 0.08, "new": 0.11}


def _document(subject: str) -> Document:
    content = {"en": {"email": {"format": "rich", "subject": subject, "body": BODY}}}
    return Document.model_validate(
        {"name": "Basket left behind", "sample": DATA, "tracking": {"clicks": True}, "content": content}
    )


def seed(service: Service) -> None:
    publishing.save(service, KEY, _document("A reminder about your basket"), EDITOR)
    publishing.publish(service, KEY, EDITOR, as_admin=False)
    publishing.save(service, KEY, document := _document("Your {{ data.item }} is waiting"), EDITOR)
    publishing.publish(service, KEY, EDITOR, as_admin=False, note="Name the item in the subject", share=50)
    chance, now, deltas = Random(5), clock.now(), Deltas()
    started = now - timedelta(days=DAYS, hours=1)
    with service.db.write() as conn:
        conn.execute(update(Experiment).filter_by(template_key=KEY).values(started_at=started))
        conn.execute(update(Version).filter_by(template_key=KEY).values(published_at=started))
        split = Split.read(get_template(conn, KEY).split)
        assert split
        stopped = suppressed(conn, (person.email or "" for person in PEOPLE))
        people = [person for person in PEOPLE if person is not VISITOR and person.email not in stopped]
        events, messages = [], []
        for turn in range(turns := DAYS * 8):
            at, audience = started + timedelta(hours=3 * turn + 1), people[turn::turns]
            events.append(_event(document, at, len(audience)))
            deltas.add_event(KEY, at)
            for person in audience:
                message = made_up_message(chance, events[-1], person, ("delivered", None, None), now)
                side = split.side_of(person.id)
                message.version, message.cohort = 2 if side == "new" else 1, cohort_of(split.number, side)
                luck, later = chance.random(), at + timedelta(minutes=chance.uniform(2, 90))
                message.locale, message.tracks_clicks, message.complained_at = "en", True, None
                message.opened_at = later if luck < OPENED[side] else None
                message.clicked_at = later if luck < CLICKED[side] else None
                messages.append(message)
        conn.execute(insert(Event), events)
        add_messages(conn, messages)
        conn.execute(insert(ReceiptRow), [receipt for message in messages for receipt in receipts_of(message)])
        deltas.write(conn)
    watch(service)


def _event(document: Document, at: datetime, size: int) -> Json:
    return {
        "id": new_id("evt", at),
        "template_key": KEY,
        "brand": DEFAULT_BRAND,
        "data": DATA,
        "plan": DeliveryPlan.of(document).model_dump(mode="json", exclude_defaults=True),
        "priority": PRIORITIES[document.priority],
        "actor": ACTOR,
        **dict.fromkeys(("audience", "message_count"), size),
        **dict.fromkeys(("created_at", "send_at", "due_at", "fanned_out_at"), at),
    }
