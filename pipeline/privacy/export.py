"""Exports all that we hold on one person as a JSON document. It names no other recipient and no staff."""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.base.addresses import address_hash
from pipeline.intake.planned import events_to_come
from pipeline.messages.attachments import carried
from pipeline.messages.lookup import MessageFilter, list_messages, masked_data, message_history
from pipeline.models.events import Addressee, Event, EventReference
from pipeline.models.goals import ReachedGoal
from pipeline.models.inbox import InboxItem
from pipeline.models.messages import Message
from pipeline.models.recipients import Device, Recipient, RecipientAlias, RecipientChange, TopicMember
from pipeline.models.refusals import RefusedCall, RefusedRecipient
from pipeline.models.tracking import Suppression
from pipeline.privacy.erasure import known_addresses
from pipeline.recipients.consents import consents_of
from pipeline.recipients.opt_outs import opt_outs_of
from pipeline.recipients.preferences import RECIPIENT
from pipeline.recipients.profiles import get_recipient
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.support.reading import readable_content
from templates_store.base.orm import Json, row

_RECIPIENT = ("id", "email", "phone", "name", "locale", "timezone", "attributes", "preferences", "created_at")
_MESSAGE = ("id", "event_id", "template_key", "channel", "address", "locale", "provider", "status", "reason", "detail")
_MESSAGE_TIMES = ("created_at", "sent_at", "opened_at", "clicked_at", "complained_at", "unsubscribed_at", "read_at")


def export_person(service: Service, recipient_id: str, actor: str) -> Iterator[str]:
    """Checks and audits the export at once, then streams the text, so its length costs no memory."""
    with service.db.write() as conn:
        recipient = get_recipient(conn, recipient_id)
        audit.record(conn, actor, Action.RECIPIENT_EXPORTED, recipient_id)
    return _document(service, recipient)


def _document(service: Service, recipient: Recipient) -> Iterator[str]:
    with service.db.read() as conn:
        parts = _all_but_messages(conn, recipient)
    yield "{\n" + "".join(f'"{name}": {_json(part)},\n' for name, part in parts.items()) + '"messages": ['
    for number, message in enumerate(_messages(service, recipient.id)):
        yield ("," if number else "") + _json(message)
    yield "]\n}\n"


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2, default=datetime.isoformat)


def _picked(found: Any, names: Iterable[str]) -> Json:
    return {name: getattr(found, name) for name in names}


def _all_but_messages(conn: Connection, recipient: Recipient) -> Json:
    hashes = [address_hash(key) for key in known_addresses(conn, recipient)]
    refused = select(RefusedCall.at, RefusedCall.template_key).join(RefusedRecipient)
    planned = select(Event.id, Event.template_key, Event.send_at, Addressee.pinned).join(Addressee)
    change, device, item, held = RecipientChange, Device, InboxItem, Suppression
    theirs = {
        "changes": select(change.at, change.field, change.change, change.way, change.note).order_by(change.id),
        "merged_ids": select(RecipientAlias.id).order_by(RecipientAlias.id),
        "topics": select(TopicMember.topic_key).order_by(TopicMember.topic_key),
        "devices": select(device.id, device.provider, device.label, device.created_at, device.retired_at),
        # An item's stored text may hold secrets. Its message has the same text, masked.
        "inbox": select(item.message_id, item.created_at, item.read_at).order_by(item.created_at),
        "goals": select(ReachedGoal.goal, ReachedGoal.reached_at).order_by(ReachedGoal.goal),
        "refused_calls": refused.order_by(RefusedCall.at),
        "planned_events": planned.where(Event.fanned_out_at.is_(None)).order_by(Event.id),
    }
    queries = {name: query.filter_by(recipient_id=recipient.id) for name, query in theirs.items()}
    suppressions = select(held.address, held.reason, held.note, held.created_at, held.active, held.lifted_at)
    queries["suppressions"] = suppressions.where(held.address_hash.in_(hashes)).order_by(held.id)
    lists = {name: [each._asdict() for each in conn.execute(query)] for name, query in queries.items()}
    following = (each for each in events_to_come(conn, recipient.id) if each.parent_id)
    lists["planned_follow_ups"] = [_picked(each, ("id", "template_key", "send_at")) for each in following]
    lists["consents"] = [
        _picked(each, ("category", "channel", "is_in_force", "refused_channels"))
        | _picked(each.change, ("at", "way", "note"))
        | {"by": _kind_of_actor(each.change)}
        for each in consents_of(conn, recipient)
    ]
    lists["address_opt_outs"] = [each._asdict() for each in opt_outs_of(conn, recipient)]
    return {"exported_at": clock.now(), "recipient": _picked(recipient, _RECIPIENT), **lists}


def _kind_of_actor(change: RecipientChange) -> str:
    return change.actor if change.actor == RECIPIENT else "staff" if change.way == "staff" else "the app"


def _messages(service: Service, recipient_id: str) -> Iterator[Json]:
    """Yields the person's messages a page at a time, holding no connection while the reader is slow."""
    cursor: str | None = ""
    while cursor is not None:
        with service.db.read() as conn:
            page = list_messages(conn, MessageFilter(recipient=recipient_id), cursor, by_date=True)
            described = [_message(conn, service, message) for message in page.items]
        yield from described
        cursor = page.next


def _message(conn: Connection, service: Service, message: Message) -> Json:
    content = readable_content(conn, service, message)
    described = _picked(message, (*_MESSAGE, "digest_id", *_MESSAGE_TIMES, "converted_at"))
    described |= {"history": message_history(conn, message), "content": content.fields if content else None}
    event = row(conn, select(Event).where(Event.id == message.event_id))
    described["attachments"] = [_picked(each, ("name", "content_type", "size")) for each in carried(message, event)]
    # The data of an event with a wider audience may be about the others.
    if event and event.audience == 1:
        references = conn.scalars(select(EventReference.text).filter_by(event_id=event.id)).all()
        described |= {"data": masked_data(conn, event), "references": references}
    return described
