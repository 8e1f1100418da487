"""Finds the recent and waiting events of a template."""

import json
from collections.abc import Iterator

from sqlalchemy import ColumnElement, Connection, Text, cast, select

from pipeline.messages.plan import DeliveryPlan
from pipeline.models.events import Event
from pipeline.models.messages import Message
from templates_store.base.models import Template
from templates_store.checks.evidence import EventSample, RealEvent
from templates_store.engine.masking import mask_data
from templates_store.engine.required_fields import Path, missing_paths

RECENT = 500
WAITING = 1000
MOST_CHARACTERS = 20_000_000


def gather(conn: Connection, template: Template, live_needs: list[Path]) -> EventSample:
    ours = Event.template_key == template.key
    if conn.scalar(select(Event.id).where(ours).limit(1)) is None:
        return EventSample()
    waits = (Message.template_key == template.key) & (Message.status == "waiting")
    pending = ours & Event.fanned_out_at.is_(None) & Event.cancelled_at.is_(None)
    # The oldest: the newest are among the recent ones, and old ones are the likeliest to have another shape.
    ids = {
        *conn.scalars(select(Event.id).where(pending).order_by(Event.id).limit(WAITING)),
        *conn.scalars(
            select(Message.event_id)
            .where(waits, Message.event_id.is_not(None))
            .distinct()
            .order_by(Message.event_id)
            .limit(WAITING)
        ),
    }
    events = dict(_read(conn, Event.id.in_(ids), WAITING * 2, is_waiting=True))
    recent = dict(_read(conn, ours & ~Event.broadcast, RECENT, is_waiting=False))
    for event_id, event in recent.items():
        # What the live version would refuse, or what erasure has emptied, is not what the app sends now.
        data = mask_data(json.loads(event.data), template.secret_fields if event.is_wiped else ())
        if event_id not in events and not missing_paths(live_needs, data):
            events[event_id] = event
    channels = set(conn.scalars(select(Message.channel).where(waits, Message.event_id.is_not(None)).distinct()))
    # A follow-up takes its channels from the version that is live when it starts.
    fixed = Event.parent_id.is_(None) | (Event.cursor != "")
    for plan in conn.scalars(select(Event.plan).where(pending, fixed).limit(WAITING)):
        channels.update(rule.channel for rule in DeliveryPlan.model_validate(plan).channels)
    from_app = conn.scalar(select(Event.id).where(ours, ~Event.broadcast).limit(1))
    return EventSample(list(events.values()), template.secret_fields, frozenset(channels), from_app is None)


def _read(conn: Connection, which: ColumnElement[bool], most: int, is_waiting: bool) -> Iterator[tuple[str, RealEvent]]:
    columns = select(Event.id, cast(Event.data, Text), Event.secrets_wiped_at, Event.cancelled_at, Event.brand)
    query = columns.where(which).order_by(Event.id.desc()).limit(most).execution_options(yield_per=100)
    room = MOST_CHARACTERS
    with conn.execute(query) as found:
        for event_id, data, wiped_at, cancelled_at, brand in found:
            if (room := room - len(data)) < 0:
                return
            if not (cancelled_at and data == "{}"):
                yield event_id, RealEvent(data, wiped_at is not None, is_waiting, brand)
