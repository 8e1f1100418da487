"""Accepts an event: validates it and stores it in one commit. No provider is called."""

import hashlib
import json
from typing import Annotated, Any, NamedTuple

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field
from sqlalchemy import Connection, select
from sqlalchemy.exc import IntegrityError

from pipeline.base import clock
from pipeline.base.addresses import search_key
from pipeline.base.clock import Moment
from pipeline.base.ids import new_id
from pipeline.intake.addressees import without_unusable_settings
from pipeline.intake.app_keys import stored_forms
from pipeline.intake.attachments import MOST_ATTACHMENTS, AttachmentRequest, Upload, read_uploads
from pipeline.intake.event_rows import insert_event
from pipeline.intake.follow_ups import plan_follow_ups
from pipeline.messages.attachments import store_contents
from pipeline.messages.plan import DeliveryPlan
from pipeline.models.events import Event
from pipeline.models.status import PRIORITIES
from pipeline.recipients.aliases import resolve_aliases
from pipeline.recipients.profiles import IdText, Origin, RecipientId, save_people
from pipeline.recipients.topics import AUDIENCE_LIMIT, People, TopicKey
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Invalid, TooLarge, UserError
from templates_store.base.orm import Json, among
from templates_store.base.prepared import Prepared
from templates_store.documents.brand_records import brand_exists
from templates_store.documents.channels import ADDRESS_FIELDS
from templates_store.engine.required_fields import missing_paths
from templates_store.store.versions import LiveTemplate

FAN_OUT = "fan_out"
DATA_LIMIT = 256 * 1024


class _EarlierEvent(NamedTuple):
    id: str
    body_hash: str | None


_BY_KEY = Prepared(_EarlierEvent, select(Event.id, Event.body_hash).where(among(Event.idempotency_key, "keys")))


class EventRequest(BaseModel):
    """What happened, and who should hear of it."""

    model_config = ConfigDict(extra="forbid", title="Event")

    template: IdText
    brand: IdText | None = Field(None, description="A brand's key. By default the template's brand.")
    data: Json | None = None
    to: Annotated[People | None, BeforeValidator(without_unusable_settings)] = Field(
        None, description="Recipient ids, or recipient objects to create or update."
    )
    topic: TopicKey | None = None
    excluded: list[RecipientId] | None = Field(None, alias="except", max_length=AUDIENCE_LIMIT)
    send_at: Moment | None = None
    expires_at: Moment | None = None
    cancel_key: RecipientId | None = None
    references: Annotated[list[RecipientId], Field(max_length=10)] | None = None
    attachments: list[AttachmentRequest] | None = Field(None, max_length=MOST_ATTACHMENTS)


class IdempotencyKey:
    """An idempotency key, with the parsed body of the request that carried it."""

    def __init__(self, key: str, body: Any) -> None:
        if not 0 < len(key) <= 255:
            raise Invalid.field("Idempotency-Key", "use 1 to 255 characters")
        self.key = key
        self._body = json.dumps(body, sort_keys=True).encode()

    def hash(self, event_id: str) -> str:
        # Salted, since the body may hold a short secret that a plain hash would give away.
        return hashlib.sha256(event_id.encode() + self._body).hexdigest()

    def earlier(self, service: Service) -> str | None:
        """The id of the event that an earlier request with this key made. Raises Conflict if its body differed."""
        with service.db.autocommit() as conn:
            found = next(iter(_BY_KEY.run(conn, {"keys": stored_forms(self.key)})), None)
        if found and found.body_hash != self.hash(found.id):
            raise Conflict("This Idempotency-Key was used with a different body.", {"event": found.id})
        return found.id if found else None


def accept(service: Service, call: EventRequest, actor: str, idempotency_key: IdempotencyKey | None = None) -> str:
    """Stores the event and returns its id, or the id of the earlier event with the same key and body."""
    uploads = read_uploads(call.attachments or [])
    try:
        with service.db.write() as conn:
            event_id = store_event(conn, service, call, actor, idempotency_key, uploads=uploads)
    except (IntegrityError, UserError):
        # The unique key decides between parallel calls; a repeat also stays valid if the template has changed.
        if idempotency_key and (earlier := idempotency_key.earlier(service)):
            return earlier
        raise
    service.wake(FAN_OUT)
    return event_id


def store_event(
    conn: Connection,
    service: Service,
    call: EventRequest,
    actor: str,
    idempotency_key: IdempotencyKey | None = None,
    *,
    broadcast: bool = False,
    uploads: list[Upload] | None = None,
) -> str:
    """`uploads` are the call's attachments, if the caller has decoded them before taking the write lock."""
    uploads = uploads or read_uploads(call.attachments or [])
    live = checked_template(conn, service, call)
    now, event_id = clock.now(), new_id("evt")
    send_at = max(call.send_at or now, now)
    if call.expires_at and call.send_at and call.expires_at <= call.send_at:
        raise Invalid.field("expires_at", "must be later than send_at")
    event = {
        "id": event_id,
        "template_key": live.key,
        "brand": call.brand,
        "data": call.data or {},
        "attachments": [each.attachment._asdict() for each in uploads] or None,
        "plan": DeliveryPlan.of(live.document).model_dump(mode="json", exclude_defaults=True),
        "priority": PRIORITIES["bulk" if broadcast else live.document.priority],
        "topic_key": call.topic,
        "broadcast": broadcast,
        "actor": actor,
        "idempotency_key": idempotency_key and idempotency_key.key,
        "body_hash": idempotency_key and idempotency_key.hash(event_id),
        "cancel_key": call.cancel_key,
        "created_at": now,
        "send_at": send_at,
        "due_at": send_at,
        "expires_at": call.expires_at,
        "goal": live.document.goal,
        "has_follow_ups": bool(live.document.follow_ups) or None,
    }
    aliases = save_people(conn, call.to or [], Origin(actor, "event"))
    aliases |= resolve_aliases(conn, call.excluded or [])
    addressees = [{"event_id": event_id, "recipient_id": id, **rest} for id, rest in _addressees(call, aliases).items()]
    words = {
        search_key(text): text
        for text in [*([idempotency_key.key] if idempotency_key else []), *(call.references or [])]
    }
    references = [{"event_id": event_id, "search_key": key, "text": text} for key, text in words.items()]
    insert_event(conn, event, addressees, references, plan_follow_ups(conn, service, live, event))
    store_contents(conn, event_id, {each.attachment.sha256: each.content for each in uploads})
    return event_id


def checked_template(conn: Connection, service: Service, call: EventRequest) -> LiveTemplate:
    if call.to is None and call.topic is None:
        raise Invalid.field("to", "give `to`, `topic` or both")
    live = service.versions.live(conn, call.template)
    if live is None:
        raise Invalid.field("template", f"no template {call.template!r} is published")
    if live.archived:
        raise Invalid.field("template", f"the template {call.template!r} is archived")
    if call.brand and not brand_exists(conn, call.brand):
        raise Invalid.field("brand", f"there is no brand {call.brand!r}")
    check_data(live, call.data or {})
    return live


def check_data(live: LiveTemplate, data: Json, *, by_name: bool = False) -> None:
    """A refusal calls the template by its key, as an app does, or `by_name`, as staff do."""
    if len(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()) > DATA_LIMIT:
        raise TooLarge("data: is over the limit of 256 KB", {"data": ["is over the limit of 256 KB"]})
    if missing := missing_paths(live.renderer.compiled.needs, data):
        called = f"“{live.document.name or live.key}”" if by_name else repr(live.key)
        raise Invalid.fields({f"data.{path}": [f"the template {called} needs this field"] for path in missing})


def _addressees(call: EventRequest, aliases: dict[str, str]) -> dict[str, Json]:
    """An address given with a merged id is ignored, since the mail's links are those of the recipient who remains."""
    addressees: dict[str, Json] = {}
    for person in call.to or []:
        pinned = addressees.setdefault(aliases.get(person.id, person.id), {"excluded": False, "pinned": {}})["pinned"]
        for channel, field in ADDRESS_FIELDS.items():
            if person.id not in aliases and (address := person.addresses.get(field)):
                pinned[channel] = [address.text, address.key]
    return addressees | {aliases.get(each, each): {"excluded": True, "pinned": {}} for each in call.excluded or []}
