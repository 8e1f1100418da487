"""Two weeks of made-up history. Four days ago the provider was down; two days ago one domain blocked us."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

from sqlalchemy import insert

from dashboard.demo.brands import add_brands, some_brand
from dashboard.demo.cast import happening
from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.messages.changes import add_messages
from pipeline.messages.history import stored_entry
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.rollups import Deltas, compact
from pipeline.models.events import Event, EventReference
from pipeline.models.messages import EVERYBODY, Message
from pipeline.models.status import PRIORITIES, TAKEN
from pipeline.models.tracking import ReceiptRow
from pipeline.recipients.profiles import Person
from pipeline.recipients.suppressions import Evidence, suppress
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.files.starters import STARTERS

ACTOR = "key Demo shop"
OUTAGE = (timedelta(days=4, hours=5), timedelta(days=3, hours=20))
BLOCKING = (timedelta(days=2, hours=12), timedelta(days=1, hours=12))
# Longer than the starters' own, so that the outage's failures can be replayed for as long as the charts show them.
LIFETIME = timedelta(days=14)
Fate = tuple[str, str | None, str | None]


def write_history(service: Service) -> None:
    chance, now, deltas = Random(7), clock.now(), Deltas()
    events, messages, dead = list[Json](), [], dict[str, Message]()
    with service.db.write() as conn:
        revisions = add_brands(conn)
    for at in _moments(chance, now):
        template, data, person = happening(chance)
        brand = some_brand(Random(len(events)))
        events.append(_event(template, data, at) | {"brand": brand})
        deltas.add_event(template, at, brand)
        address = person.email or ""
        fate = ("skipped", "suppressed", None) if address in dead else _fate(chance, now - at, address)
        messages.append(message := made_up_message(chance, events[-1], person, fate, now))
        if message.variables:
            message.variables["brand"] = revisions[brand]
        if message.reason == "hard_bounce" or message.complained_at:
            dead[address] = message
    with service.db.write() as conn:
        conn.execute(insert(Event), events)
        orders = ((event["id"], event["data"]["order"]) for event in events if "order" in event["data"])
        conn.execute(insert(EventReference), [{"event_id": id, "text": n, "search_key": n.lower()} for id, n in orders])
        add_messages(conn, messages)
        conn.execute(insert(ReceiptRow), [receipt for message in messages for receipt in receipts_of(message)])
        deltas.write(conn)
        for address, message in dead.items():
            words = message.detail or ""
            evidence = Evidence(
                "complaint" if message.complained_at else "hard_bounce", message.dated_at, "capture", words, message.id
            )
            suppress(conn, address, evidence)
    compact(service.db)


def _moments(chance: Random, now: datetime) -> Iterator[datetime]:
    at = now - timedelta(days=14)
    while at < now - timedelta(minutes=1):
        yield at
        hourly = (26 if 6 <= at.hour < 20 else 6) * (0.6 if at.weekday() >= 5 else 1)
        at += timedelta(hours=chance.expovariate(hourly))


def _fate(chance: Random, age: timedelta, address: str) -> Fate:
    if OUTAGE[0] > age > OUTAGE[1] and chance.random() < 0.9:
        if chance.random() < 0.04:
            return "unknown", "no_answer", "No answer from the provider: timed out"
        return "failed", "retries_exhausted", "HTTP 503: Service unavailable"
    if BLOCKING[0] > age > BLOCKING[1] and address.endswith("@example.net"):
        return "bounced", "blocked", "550 5.7.1 Sender's reputation is too low"
    luck = chance.random()
    if luck < 0.003:
        return "bounced", "hard_bounce", "550 5.1.1 No such user"
    return ("bounced", "soft_bounce", "552 5.2.2 Mailbox full") if luck < 0.009 else ("delivered", None, None)


def _event(template: str, data: Json, at: datetime) -> Json:
    document = STARTERS[template]
    plan = DeliveryPlan.of(document).model_dump(mode="json", exclude_defaults=True) | {
        "channels": [{"channel": "email"}]
    }
    return {
        "id": new_id("evt", at),
        "template_key": template,
        "data": data,
        "plan": plan,
        "priority": PRIORITIES[document.priority],
        "actor": ACTOR,
        "audience": 1,
        "message_count": 1,
        **dict.fromkeys(("created_at", "send_at", "due_at", "fanned_out_at"), at),
    }


def made_up_message(chance: Random, event: Json, person: Person, fate: Fate, now: datetime) -> Message:
    status, reason, detail = fate
    at: datetime = event["created_at"]
    attempted = at + timedelta(seconds=chance.lognormvariate(-1.2, 0.7))
    message = Message(
        id=new_id("msg", at),
        event_id=event["id"],
        template_key=event["template_key"],
        brand=event["brand"],
        recipient_id=person.id,
        channel="email",
        priority=event["priority"],
        address=person.email,
        address_key=person.email,
        status=status,
        reason=reason,
        detail=detail,
        created_at=at,
        ready_at=at,
        due_at=at,
        dated_at=attempted,
        expires_at=at + (timedelta(minutes=30) if event["priority"] == PRIORITIES["critical"] else LIFETIME),
        history=[stored_entry(at, at, "waiting", reason="queued")],
    )
    if status != "skipped":
        message.provider, message.attempts, message.version = "capture", 7 if status == "failed" else 1, 1
        message.cohort = EVERYBODY
        message.locale = "cs" if person.locale == "cs" else "en"
        message.variables = {"recipient": person.model_dump(), "revision": 0}
    if status in TAKEN:
        message.sent_at, message.tracks_opens = attempted, True
        message.history.append(stored_entry(at, attempted, "sent", "capture"))
    ended = attempted + timedelta(seconds=2)
    message.history.append(stored_entry(at, ended, status, reason=reason, detail=detail))
    if status == "delivered":
        luck, later = chance.random(), min(attempted + timedelta(minutes=chance.expovariate(1 / 40)), now)
        message.opened_at = later if luck < 0.46 else None
        message.machine_opened_at = later if luck > 0.8 else None
        message.complained_at = later if 0.3 < luck < 0.3006 else None
    return message


def receipts_of(message: Message) -> Iterator[Json]:
    if message.sent_at:
        times = {message.reason or "delivered": message.sent_at + timedelta(seconds=2)}
        times |= {
            kind: getattr(message, f"{kind}_at") for kind in ("opened", "machine_opened", "clicked", "complained")
        }
        for kind, at in times.items():
            if at:
                values = {"kind": kind, "detail": message.detail or "", "at": at, "received_at": at}
                yield {"id": new_id("demo"), "message_id": message.id, "provider": "capture", **values}
