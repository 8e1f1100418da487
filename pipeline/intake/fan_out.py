"""Fans events out into messages, a chunk of the audience at a time. A chunk and its cursor commit together."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial

from sqlalchemy import Connection, bindparam, case, select

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.intake import storm
from pipeline.intake.chunks import Chunk, already_reached
from pipeline.intake.event_rows import save_progress
from pipeline.intake.fan_out_faults import DOING, fan_out_isolating, put_event_off
from pipeline.intake.follow_ups import parents_audience, ready_to_fan_out, release_follow_ups, skip_stopped
from pipeline.intake.local_time import starts_at
from pipeline.intake.narrowing import keep_only_unfitting, left_out
from pipeline.messages.changes import add_messages
from pipeline.messages.faults import is_outage, isolate
from pipeline.messages.lookup import get_event
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.rollups import Deltas
from pipeline.messages.routing import STANDING_BY
from pipeline.messages.timelines import ENTERED, funnel_place, opens_funnel
from pipeline.messages.weight import first_within_budget, weight_of
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Device
from pipeline.models.status import ANY_PRIORITY, PRIORITIES, becomes
from pipeline.providers.registry import DEVICE_PROVIDERS
from pipeline.recipients.aliases import resolve_aliases, with_aliases
from pipeline.recipients.contacts import Contact, find_contacts
from pipeline.recipients.membership import members_after
from pipeline.recipients.segments import MOST_READ, Members
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from pipeline.runtime.trickle import Trickle
from templates_store.base.durations import parse_duration
from templates_store.base.orm import Json, among, rows
from templates_store.base.prepared import Prepared
from templates_store.documents.channels import ADDRESS_FIELDS, CHANNELS, DEVICE_CHANNELS

# Small enough that a critical event never waits long for the chunk before it.
CHUNK = 500
EVENTS_AT_ONCE = 50

_PENDING = (Event.fanned_out_at.is_(None), ANY_PRIORITY, Event.due_at <= NOW)
IS_DUE = DueWork(select(Event.id).where(*_PENDING).order_by(Event.priority, Event.due_at))
_DUE = (
    select(Event)
    .where(*_PENDING)
    .order_by(Event.priority, Event.due_at)
    .limit(EVENTS_AT_ONCE)
    .with_for_update(skip_locked=True, key_share=True)
)
_LIGHT_DATA = case((Event.weight.is_(None), Event.data)).label("data")
_DUE_LIGHT = Prepared(
    Event, _DUE.with_only_columns(*(_LIGHT_DATA if each.name == "data" else each for each in Event.__table__.columns))
)
_ADDRESSEES = (
    select(Addressee)
    .where(Addressee.event_id == bindparam("event_id"), Addressee.recipient_id > bindparam("cursor"))
    .order_by(Addressee.recipient_id)
    .limit(CHUNK)
)
_FIRST_ADDRESSEES = Prepared(
    Addressee,
    select(Addressee)
    .where(among(Addressee.event_id, "ids"))
    .order_by(Addressee.event_id, Addressee.recipient_id)
    .limit(CHUNK),
)
_EXCLUDED = select(Addressee.recipient_id).where(
    Addressee.event_id == bindparam("event_id"), among(Addressee.recipient_id, "ids"), Addressee.excluded
)


def fan_out(service: Service, stop: threading.Event) -> None:
    trickle = Trickle()
    while not stop.is_set():
        trickle.begin_turn()
        try:
            with service.db.write() as conn:
                due = _lock_due(conn)
                chunks = _next_chunks(conn, ready_to_fan_out(conn, service, due, clock.now()))
                messages = _fan_out_chunks(conn, chunks)
        except Exception as error:
            if is_outage(error):
                raise
            _fan_out_one_by_one(service)
            continue
        for channel in {message.channel for message in messages}:
            service.wake(channel)
        finished = sum(chunk.last and not chunk.event.weight for chunk in chunks)
        trickle.end_turn(found=bool(due), emptied=finished == len(due) < EVENTS_AT_ONCE)
        if trickle.goes_on:
            trickle.gather()
        elif not due:
            return


def _lock_due(conn: Connection) -> list[Event]:
    """The first events that are due. Large data is read in a second step, and only as much as fits."""
    due = first_within_budget(_DUE_LIGHT.run(conn, {"now": clock.now()}))
    return [get_event(conn, event.id) if event.weight else event for event in due]


def _fan_out_one_by_one(service: Service) -> None:
    """Takes the next chunk of each due event by itself, to find the ones at fault."""
    with service.db.write() as conn:
        now = clock.now()

        def work(ids: Sequence[str]) -> None:
            for event in ready_to_fan_out(conn, service, rows(conn, select(Event).where(Event.id.in_(ids))), now):
                chunk = next_chunk(conn, event, event.cursor)
                fan_out_isolating(conn, service, chunk, lambda part: _fan_out_chunks(conn, [part]), now)

        for event_id in conn.scalars(_DUE.with_only_columns(Event.id), {"now": now}).all():
            if isolate(conn, [event_id], work, DOING):
                put_event_off(conn, service, event_id, now)
    for channel in CHANNELS:
        service.wake(channel)


def next_chunk(conn: Connection, event: Event, cursor: str, addressees: list[Addressee] | None = None) -> Chunk:
    """`addressees` are those after the cursor, if the caller has read them."""
    if addressees is None:
        addressees = rows(conn, _ADDRESSEES, {"event_id": event.id, "cursor": cursor})
    named = {each.recipient_id: each for each in addressees}
    members, until, judged = (
        members_after(conn, event.topic_key, cursor, CHUNK) if event.topic_key else Members([], None)
    )
    if event.parent_id:
        members = parents_audience(conn, event, cursor, CHUNK)
    # The search for a segment's members may stop short of a full chunk, and nobody beyond it may go yet.
    ids = sorted(each for each in {*named, *members} if until is None or each <= until)[:CHUNK]
    end = ids[-1] if len(ids) == CHUNK else until
    excluded = left_out(conn, event, ids).union(id for id in named if named[id].excluded)
    pinned = {id: named[id].pinned if id in named else {} for id in ids if id not in excluded}
    return Chunk(event, pinned, end or (ids[-1] if ids else cursor), end is None, judged)


def _few_addressees(conn: Connection, event_ids: list[str]) -> dict[str, list[Addressee]]:
    """All addressees of as many of these events as one chunk holds, so that small events share a query."""
    found = _FIRST_ADDRESSEES.run(conn, {"ids": event_ids}) if event_ids else []
    by_event: dict[str, list[Addressee]] = {each: [] for each in event_ids}
    for addressee in found:
        by_event[addressee.event_id].append(addressee)
    return {id: theirs for id, theirs in by_event.items() if len(found) < CHUNK or id < found[-1].event_id}


def _next_chunks(conn: Connection, due: list[Event]) -> list[Chunk]:
    chunks: list[Chunk] = []
    few = _few_addressees(conn, [event.id for event in due if not event.cursor])
    for event in due:
        # A critical event commits without the bulk behind it.
        if chunks and (event.priority > chunks[0].event.priority or sum(len(each.pinned) for each in chunks) >= CHUNK):
            break
        chunks.append(next_chunk(conn, event, event.cursor, few.get(event.id)))
        if sum(each.judged for each in chunks) >= MOST_READ:
            break
    return chunks


def messages_of(conn: Connection, chunks: list[Chunk], now: datetime, *, to_store: bool = False) -> list[list[Message]]:
    """The messages that each chunk makes, not yet stored.

    With `to_store`, a merge or an erasure of one of their recipients waits for the commit, and so finds these too.
    """
    find = partial(find_contacts, hold=to_store)
    plans = [DeliveryPlan.fixed_for(chunk.event) for chunk in chunks]
    ids = {each for chunk in chunks for each in chunk.pinned}
    recipients = find(conn, ids)
    aliases = resolve_aliases(conn, ids - recipients.keys())
    recipients |= find(conn, aliases.values())
    chunks = [_once_for_each_person(conn, chunk, aliases) for chunk in chunks]
    devices: dict[str, list[Device]] = defaultdict(list)
    if any(rule.channel in DEVICE_CHANNELS for plan in plans for rule in plan.channels):
        in_use = select(Device).where(Device.recipient_id.in_(recipients), Device.retired_at.is_(None))
        for device in rows(conn, in_use.order_by(Device.id)):
            devices[device.recipient_id].append(device)
    return [list(_messages(chunk, plan, recipients, devices, now)) for chunk, plan in zip(chunks, plans, strict=True)]


def _once_for_each_person(conn: Connection, chunk: Chunk, aliases: dict[str, str]) -> Chunk:
    """Replaces merged ids, and leaves out those whom an earlier chunk reached under the id they had before a merge."""
    pinned = {each: addresses for each, addresses in chunk.pinned.items() if each not in aliases}
    if renamed := {aliases[each] for each in chunk.pinned if each in aliases}:
        excluded = conn.scalars(_EXCLUDED, {"event_id": chunk.event.id, "ids": renamed})
        pinned = {each: {} for each in sorted(renamed.difference(excluded))} | pinned
    if chunk.cursor and chunk.event.cursor:
        for each in already_reached(conn, chunk.event.id, with_aliases(conn, pinned)):
            del pinned[each]
    return replace(chunk, pinned=pinned)


def _fan_out_chunks(conn: Connection, chunks: list[Chunk]) -> list[Message]:
    if not chunks:
        return []
    now, deltas, progress = clock.now(), Deltas(), []
    made = messages_of(conn, chunks, now, to_store=True)
    skip_stopped(conn, [(chunk.event, messages) for chunk, messages in zip(chunks, made, strict=True)])
    watched: Counter[str] = Counter()
    for chunk, messages in zip(chunks, made, strict=True):
        event = chunk.event
        if messages and not (event.broadcast or event.cancelled_at) and event.priority != PRIORITIES["critical"]:
            watched[event.template_key] += len(messages)
        if not event.cursor:
            deltas.add_event(event.template_key, now, event.brand or DeliveryPlan.fixed_for(event).brand)
        people = len({message.recipient_id for message in messages})
        if opens_funnel(event):
            deltas.add_to_funnel(event.template_key, event.send_at, ENTERED, people)
        progress.append(
            {
                "event_id": event.id,
                "cursor": "" if chunk.last else chunk.cursor,
                "audience": event.audience + people,
                "message_count": event.message_count + len(messages),
                # To the back of the line, so that small events pass a large one.
                "due_at": now,
                "fanned_out_at": now if chunk.last else None,
            }
        )
    if watched:
        storm.watch(conn, watched, now)
    everything = [message for messages in made for message in messages]
    add_messages(conn, everything)
    deltas.write(conn)
    narrowed = [chunk.event.id for chunk in chunks if chunk.last and chunk.event.condition]
    save_progress(conn, progress, sparing=narrowed)
    keep_only_unfitting(conn, narrowed)
    release_follow_ups(conn, [each.event.id for each in chunks if each.last and each.event.has_follow_ups], now)
    return everything


def _messages(
    chunk: Chunk, plan: DeliveryPlan, recipients: dict[str, Contact], devices: dict[str, list[Device]], now: datetime
) -> Iterator[Message]:
    event = chunk.event
    by_zone: dict[str | None, list[Json]] = {}
    for recipient_id, pinned in chunk.pinned.items():
        if recipient := recipients.get(recipient_id):
            if (zone := recipient.timezone if event.local_time else None) not in by_zone:
                start = starts_at(event, zone)
                by_zone[zone] = [_shared_values(event, plan, step, start, now) for step in range(len(plan.channels))]
            weight = (event.weight or 0) + (weight_of(recipient.attribute_bytes) or 0) or None
            for values in by_zone[zone]:
                for destination in _destinations(values["channel"], recipient, pinned, devices):
                    yield Message(id=new_id("msg"), recipient_id=recipient_id, weight=weight, **values, **destination)


def _shared_values(event: Event, plan: DeliveryPlan, step: int, start: datetime, now: datetime) -> Json:
    rule = plan.channels[step]
    # From the event's own time, so that a late fan-out extends nothing.
    ready_at = start + parse_duration(rule.after or "0s")
    state = becomes("waiting", "scheduled" if ready_at > now else "queued")
    is_routed = plan.routing == "first" and len(plan.channels) > 1
    if is_routed and step:
        state = STANDING_BY
    return {
        "step": step if is_routed else None,
        **(becomes("skipped", "cancelled") if event.cancelled_at else state),
        "event_id": event.id,
        "template_key": event.template_key,
        "brand": event.brand or plan.brand,
        "channel": rule.channel,
        "priority": event.priority,
        "resends_left": int(plan.on_unknown == "resend"),
        "created_at": now,
        "funnel": funnel_place(event),
        **plan.times(event, ready_at),
    }


def _destinations(channel: str, recipient: Contact, pinned: Json, devices: dict[str, list[Device]]) -> list[Json]:
    if channel in DEVICE_CHANNELS:
        theirs = (device for device in devices[recipient.id] if channel in DEVICE_PROVIDERS[device.provider].channels)
        return [{"device_id": device.id, "address": device.label} for device in theirs] or [{}]
    if channel in pinned:
        return [{"address": pinned[channel][0], "address_key": pinned[channel][1], "pinned": True}]
    if field := ADDRESS_FIELDS.get(channel):
        return [{"address": getattr(recipient, field), "address_key": getattr(recipient, f"{field}_key")}]
    return [{}]
