"""Validates events and stores them in the caller's transaction. No provider is called."""

import hashlib
import json
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, ConfigDict, Field
from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.base.addresses import search_key
from pipeline.base.clock import Moment
from pipeline.base.ids import new_id
from pipeline.intake.addressees import EventRecipients, without_unusable_settings
from pipeline.intake.app_keys import stored_forms
from pipeline.intake.attachments import MOST_ATTACHMENTS, AttachmentRequest, Upload, read_uploads
from pipeline.intake.by_address import AddressBook, keys_of
from pipeline.intake.event_rows import insert_events
from pipeline.intake.follow_ups import plan_follow_ups
from pipeline.messages.attachments import store_contents
from pipeline.messages.plan import DeliveryPlan
from pipeline.models.events import Event
from pipeline.models.status import PRIORITIES
from pipeline.recipients.aliases import resolve_aliases
from pipeline.recipients.profiles import IdText, Origin, Person, RecipientId, create_people, save_people
from pipeline.recipients.topics import AUDIENCE_LIMIT, TopicKey
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Invalid, TooLarge, UserError
from templates_store.base.few_errors import FewUnknownFields
from templates_store.base.orm import Json, among
from templates_store.base.prepared import Prepared
from templates_store.conditions.schema import Condition
from templates_store.documents.brand_records import brand_exists
from templates_store.documents.channels import ADDRESS_FIELDS
from templates_store.engine.required_fields import missing_paths
from templates_store.store.versions import LiveTemplate

FAN_OUT = "fan_out"
DATA_LIMIT = 256 * 1024


class _EarlierEvent(NamedTuple):
    id: str
    idempotency_key: str
    body_hash: str | None


_BY_KEY = Prepared(
    _EarlierEvent, select(Event.id, Event.idempotency_key, Event.body_hash).where(among(Event.idempotency_key, "keys"))
)


class EventRequest(FewUnknownFields):
    """What happened, and who should hear of it."""

    model_config = ConfigDict(extra="forbid", title="Event")

    template: IdText
    brand: IdText | None = Field(None, description="A brand's key. By default the template's brand.")
    data: Json | None = None
    to: Annotated[EventRecipients | None, BeforeValidator(without_unusable_settings)] = Field(
        None, description="Recipient ids, or recipient objects."
    )
    topic: TopicKey | None = None
    excluded: list[RecipientId] | None = Field(None, alias="except", max_length=AUDIENCE_LIMIT)
    where: Condition | None = Field(None, description="Of the audience, only those who fit when it is fanned out.")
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
        found = earlier_events(service, [self]).get(self.key)
        if isinstance(found, Conflict):
            raise found
        return found


class Submission(NamedTuple):
    call: EventRequest
    idempotency_key: IdempotencyKey | None
    uploads: list[Upload]


class _Accepted(NamedTuple):
    submission: Submission
    event: Json
    follow_ups: list[Json]
    people: list[Person]
    """The call's `to`, each with an id."""


def earlier_events(service: Service, keys: Sequence[IdempotencyKey]) -> dict[str, str | Conflict]:
    """For each key that was used before: the id of its event, or a Conflict if that had a different body."""
    if not (by_form := {form: key for key in keys for form in stored_forms(key.key)}):
        return {}
    with service.db.autocommit() as conn:
        found = [(by_form[each.idempotency_key], each) for each in _BY_KEY.run(conn, {"keys": by_form})]
    differs = "This Idempotency-Key was used with a different body."
    return {
        key.key: each.id if each.body_hash == key.hash(each.id) else Conflict(differs, {"event": each.id})
        for key, each in found
    }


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
    submission = Submission(call, idempotency_key, uploads or read_uploads(call.attachments or []))
    (outcome,) = store_events(conn, service, [submission], actor, broadcast=broadcast)
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def store_events(
    conn: Connection, service: Service, submissions: Sequence[Submission], actor: str, *, broadcast: bool = False
) -> list[str | UserError]:
    """Stores events with shared statements. Returns for each its id, or its refusal, which leaves nothing behind."""
    find_live, has_brand = cache(partial(service.versions.live, conn)), cache(partial(brand_exists, conn))
    named = [person for each in submissions for person in each.call.to or ()]
    book = AddressBook(conn, named)
    if (half := len(submissions) // 2) and book.is_outdated_by(named):
        # A notice to somebody's old address must not be taken for theirs once an earlier event has changed it.
        halves = submissions[:half], submissions[half:]
        return [each for some in halves for each in store_events(conn, service, some, actor, broadcast=broadcast)]
    find_steps = cache(partial(service.versions.live_by_key, conn))
    outcomes: list[str | UserError] = []
    accepted: list[_Accepted] = []
    for submission in submissions:
        try:
            live = _checked_template(submission.call, find_live, has_brand)
            event, people = _event_row(submission, live, actor, broadcast), book.identify(submission.call.to or [])
        except UserError as refusal:
            outcomes.append(refusal)
        else:
            outcomes.append(event["id"])
            accepted.append(_Accepted(submission, event, plan_follow_ups(find_steps, live, event), people))
    if accepted:
        _write(conn, accepted, _save_people(conn, accepted, actor))
    return outcomes


def _event_row(submission: Submission, live: LiveTemplate, actor: str, broadcast: bool) -> Json:
    call, idempotency_key, uploads = submission
    now, event_id = clock.now(), new_id("evt")
    send_at = max(call.send_at or now, now)
    if call.expires_at and call.send_at and call.expires_at <= call.send_at:
        raise Invalid.field("expires_at", "must be later than send_at")
    return {
        "id": event_id,
        "template_key": live.key,
        "brand": call.brand,
        "data": call.data or {},
        "attachments": [each.attachment._asdict() for each in uploads] or None,
        "plan": DeliveryPlan.of(live.document).model_dump(mode="json", exclude_defaults=True),
        "priority": PRIORITIES["bulk" if broadcast else live.document.priority],
        "topic_key": call.topic,
        "condition": call.where or None,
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


def _save_people(conn: Connection, accepted: Sequence[_Accepted], actor: str) -> dict[str, str]:
    """Returns the ids in these events that were merged away, each with the id that it now names."""
    pairs = [pair for each in accepted for pair in zip(each.submission.call.to or (), each.people, strict=True)]
    aliases = save_people(conn, [given for given, _ in pairs if given.id], Origin(actor, "event"))
    create_people(conn, [found for given, found in pairs if not given.id and found.id in keys_of(found).values()])
    return aliases | resolve_aliases(conn, {id for each in accepted for id in each.submission.call.excluded or ()})


def _write(conn: Connection, accepted: Sequence[_Accepted], aliases: dict[str, str]) -> None:
    events, addressees, references = [], [], []
    for (call, key, _), event, follow_ups, people in accepted:
        events += [event, *follow_ups]
        named = _addressees(people, call.excluded or [], aliases)
        addressees += [{"event_id": event["id"], "recipient_id": id, **rest} for id, rest in named.items()]
        words = {search_key(text): text for text in [*([key.key] if key else []), *(call.references or [])]}
        references += [{"event_id": event["id"], "search_key": word, "text": text} for word, text in words.items()]
    insert_events(conn, events, addressees, references)
    for each in accepted:
        store_contents(
            conn, each.event["id"], {file.attachment.sha256: file.content for file in each.submission.uploads}
        )


def _checked_template(
    call: EventRequest, find_live: Callable[[str], LiveTemplate | None], has_brand: Callable[[str], bool]
) -> LiveTemplate:
    if call.to is None and call.topic is None:
        raise Invalid.field("to", "give `to`, `topic` or both")
    live = find_live(call.template)
    if live is None:
        raise Invalid.field("template", f"no template {call.template!r} is published")
    if live.archived:
        raise Invalid.field("template", f"the template {call.template!r} is archived")
    if call.brand and not has_brand(call.brand):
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


def _addressees(people: Sequence[Person], excluded: Sequence[str], aliases: dict[str, str]) -> dict[str, Json]:
    """An address given with a merged id is ignored, since the mail's links are those of the recipient who remains."""
    addressees: dict[str, Json] = {}
    for person in people:
        pinned = addressees.setdefault(aliases.get(person.id, person.id), {"excluded": False, "pinned": {}})["pinned"]
        for channel, field in ADDRESS_FIELDS.items():
            if person.id not in aliases and (address := person.addresses.get(field)):
                pinned[channel] = [address.text, address.key]
    return addressees | {aliases.get(each, each): {"excluded": True, "pinned": {}} for each in excluded}
