"""A message with every fact that the rules need, loaded for a whole batch in a fixed number of queries."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, select

from pipeline.intake.plan import Plan
from pipeline.intake.recipients import ADDRESS_FIELDS, find_recipients
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Device, Recipient
from pipeline.service import Service
from pipeline.tracking.suppressions import suppressed
from templates_store.orm import rows
from templates_store.versions import Live

_EVENTS = select(Event).where(Event.id.in_(bindparam("ids", expanding=True)))


@dataclass
class Case:
    message: Message
    event: Event
    plan: Plan
    live: Live
    recipient: Recipient | None
    """None once the person is erased."""
    device: Device | None = None
    address: str | None = None
    address_key: str | None = None
    has_provider: bool = True
    suppression: str | None = None


def load_cases(conn: Connection, service: Service, messages: Sequence[Message]) -> list[Case]:
    events = {event.id: event for event in rows(conn, _EVENTS, {"ids": list({each.event_id for each in messages})})}
    plans = {event.id: Plan.model_validate(event.plan) for event in events.values()}
    lives = {key: service.versions.live(conn, key) for key in {each.template_key for each in messages}}
    recipients = find_recipients(conn, {each.recipient_id for each in messages if each.recipient_id})
    cases = []
    for message in messages:
        live = lives[message.template_key]
        assert live and message.event_id, "a published template stays published"
        recipient = recipients.get(message.recipient_id or "")
        cases.append(Case(message, events[message.event_id], plans[message.event_id], live, recipient))
    _add_destinations(conn, service, cases)
    suppressions = suppressed(conn, {case.address_key for case in cases if case.address_key})
    for case in cases:
        case.suppression = suppressions.get(case.address_key or "")
    return cases


def _add_destinations(conn: Connection, service: Service, cases: list[Case]) -> None:
    ids = {case.message.device_id for case in cases if case.message.device_id}
    devices = {each.id: each for each in rows(conn, select(Device).where(Device.id.in_(ids)))} if ids else {}
    for case in cases:
        message, field = case.message, ADDRESS_FIELDS.get(case.message.channel)
        case.has_provider = message.channel == "inapp" or bool(service.providers[message.channel])
        case.address, case.address_key = message.address, message.address_key
        if field and case.recipient and not message.pinned:
            case.address, case.address_key = getattr(case.recipient, field), getattr(case.recipient, f"{field}_key")
        device = devices.get(message.device_id)
        if device and device.recipient_id == message.recipient_id and not device.retired_at:
            case.device = device
