"""Wipes the values of secret fields from events once no message can be sent with them any more."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from urllib.parse import unquote

from sqlalchemy import ColumnElement, Connection, bindparam, or_, select, update

from pipeline.base import clock
from pipeline.base.db import storable
from pipeline.base.paging import page
from pipeline.inbox.items import rewrite_items
from pipeline.models.events import Event
from pipeline.models.inbox import InboxItem
from pipeline.models.messages import Message
from pipeline.models.privacy import UNWIPED, Bookmark
from pipeline.models.status import UNFINISHED
from pipeline.privacy.bookmarks import set_place, turns
from pipeline.runtime.service import Service
from pipeline.support.reading import readable_content
from templates_store.base.models import Template
from templates_store.base.orm import Json
from templates_store.engine.budget import OUTPUT
from templates_store.engine.masking import MASK, mask_data
from templates_store.rendering.renderer import Rendered

REPLAY_WINDOW = timedelta(days=1)
BATCH = 200

_EVENTS = Event.metadata.tables["events"]
_WIPE = update(_EVENTS).where(_EVENTS.c.id == bindparam("event_id"))
_TEMPLATES = select(Template.key, Template.secret_fields, Bookmark.place).outerjoin(
    Bookmark, Bookmark.name == "secrets:" + Template.key
)


def wipe_secrets(service: Service) -> None:
    with service.db.autocommit() as conn:
        templates = [each for each in conn.execute(_TEMPLATES) if each.secret_fields]
    for key, fields, place in templates:
        _wipe_finished(service, key, fields)
        if place != {"fields": fields}:
            _wipe_new_fields(service, key, fields, place or {})


def _is_past_replay(now: datetime) -> ColumnElement[bool]:
    may_go_again = or_(
        Message.status.in_(UNFINISHED),
        (Message.status == "unknown") & (Message.resends_left > 0),
        (Message.expires_at > now) & (Message.dated_at > now - REPLAY_WINDOW),
    )
    return (
        Event.fanned_out_at.is_not(None)
        & ~select(Message.id).where(Message.event_id == Event.id, may_go_again).exists()
    )


def _wipe_finished(service: Service, key: str, fields: list[str]) -> None:
    after = ""
    for _ in turns():
        now = clock.now()
        ripe = select(Event.id).where(Event.template_key == key, UNWIPED, _is_past_replay(now))
        with service.db.read() as conn:
            ids = conn.scalars(ripe.where(Event.id > after).order_by(Event.id).limit(BATCH)).all()
        if not ids:
            return
        _mask_inbox_items(service, ids)
        with service.db.write() as conn:
            # A replay that is under way commits first, and is then seen.
            replayable = Message.event_id.in_(ids), Message.status.in_(("failed", "bounced", "unknown"))
            conn.execute(select(Message.id).where(*replayable).order_by(Message.id).with_for_update())
            _wipe(conn, service, conn.scalars(ripe.where(Event.id.in_(ids))).all(), fields, now)
        after = ids[-1]


def _wipe_new_fields(service: Service, key: str, fields: list[str], place: Json) -> None:
    """Wipes a field that has just become secret from the events that were wiped earlier."""
    after = place.get("after", "") if place.get("fields") == fields else ""
    for _ in turns():
        with service.db.read() as conn:
            batch = select(Event.id, Event.secrets_wiped_at).where(Event.template_key == key, Event.id > after)
            found = conn.execute(batch.order_by(Event.id).limit(BATCH)).all() if place else []
        wiped_before = [each.id for each in found if each.secrets_wiped_at]
        _mask_inbox_items(service, wiped_before)
        with service.db.write() as conn:
            _wipe(conn, service, wiped_before, fields, clock.now())
            after = found[-1].id if len(found) == BATCH else ""
            set_place(conn, f"secrets:{key}", {"fields": fields} | ({"after": after} if after else {}))
        if not after:
            return


def _mask_inbox_items(service: Service, event_ids: Sequence[str]) -> None:
    """Renders these events' inbox items again with their secrets masked, since a filter may have reshaped a secret.

    It runs before the events are marked as wiped, so a crash in between leaves nothing behind.
    """
    has_item = select(InboxItem.id).where(InboxItem.message_id == Message.id).exists()
    query = select(Message).where(Message.event_id.in_(event_ids), Message.channel == "inapp", has_item)
    cursor: str | None = ""
    while cursor is not None:
        with service.db.read() as conn:
            some = page(conn, query, [Message.event_id, Message.id], cursor, BATCH)
            texts = {message.id: _masked_item(readable_content(conn, service, message)) for message in some.items}
        if texts:
            with service.db.write() as conn:
                rewrite_items(conn, texts)
        cursor = some.next


def _masked_item(content: Rendered | None) -> Json:
    fields = {name: storable(text, OUTPUT) for name, text in content.fields.items()} if content else {}
    # A link with a mask in it leads nowhere.
    url = None if MASK in unquote(fields.get("url", "")) else fields.get("url") or None
    return {"title": fields.get("title", MASK), "body": fields.get("body", ""), "url": url}


def _wipe(conn: Connection, service: Service, event_ids: Sequence[str], fields: Collection[str], now: datetime) -> None:
    if service.settings.testing:
        # One advance may pass both the sending and the wiping, and the test has yet to reveal the message.
        fields = ()
    events = select(Event.id, Event.data, Event.earlier_data).order_by(Event.id)
    # A follow-up has a copy of data that became secret only after it was planned.
    events = events.where(or_(Event.id.in_(event_ids), Event.parent_id.in_(event_ids)))
    wiped = [
        {
            "event_id": event_id,
            "data": mask_data(data, fields),
            "earlier_data": [mask_data(each, fields) for each in earlier],
            "secrets_wiped_at": now,
        }
        for event_id, data, earlier in conn.execute(events.with_for_update(key_share=True))
    ]
    if wiped:
        conn.execute(_WIPE, wiped)
