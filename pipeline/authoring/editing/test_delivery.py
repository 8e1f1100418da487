"""Hands a test straight to a provider or an inbox. It has no message row and is in no statistic."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from sqlalchemy import select

from pipeline.base import clock
from pipeline.base.addresses import domain_of, parse_phone
from pipeline.base.db import storable
from pipeline.base.ids import new_id
from pipeline.inbox.items import add_items, announce, remove_items_of
from pipeline.models.recipients import Device, Recipient
from pipeline.providers.protocol import OutboundMessage
from pipeline.providers.registry import DEVICE_KINDS, device_kinds_on
from pipeline.recipients.devices import BaseRegistration
from pipeline.runtime.service import Service
from templates_store.base.errors import Invalid, NotFound
from templates_store.base.orm import Json
from templates_store.documents.channels import ADDRESS_FIELDS, CHANNEL_SPECS

INBOX = "inbox"


@dataclass(frozen=True)
class Destination:
    id: str
    channel: str
    owner: str
    """The log-in address of the member of staff."""
    address: str
    """An e-mail address, a phone number, or the handle of the recipient whose inbox it is."""
    label: str
    device_kind: str | None = None
    device: Json | None = None

    @property
    def described(self) -> str:
        return self.owner if self.label == self.owner else f"{self.owner} ({self.label})"


def new_destination(service: Service, channel: str, owner: str, given: str | BaseRegistration) -> Destination:
    """`given` is a phone number, a recipient's id or a device, whichever the channel sends to."""
    kind, start = CHANNEL_SPECS[channel].address, (new_id("test"), channel, owner)
    if kind == "device" and isinstance(given, BaseRegistration) and given.provider in device_kinds_on(channel):
        device_kind = DEVICE_KINDS[given.provider]
        _, target, label = device_kind.describe(service.settings, getattr(given, device_kind.field))
        return Destination(*start, "", label, given.provider, target)
    if kind == "phone" and isinstance(given, str):
        phone = parse_phone(given)
        if not phone.key:
            raise Invalid(f"This is {phone.problem}.")
        return Destination(*start, phone.key, f"Phone …{phone.key[-3:]}")
    if kind == "inbox" and isinstance(given, str):
        # The handle goes with an erasure, so the next person to get this id does not get the tests.
        with service.db.read() as conn:
            handle = conn.scalar(select(Recipient.handle).where(Recipient.id == storable(given.strip(), 320)))
        return Destination(*start, handle or "", "Inbox in your app")
    raise Invalid(f"{CHANNEL_SPECS[channel].label} cannot be sent to such a destination.")


def outbound_test(service: Service, to: Destination, fields: dict[str, str], **mail: Any) -> OutboundMessage:
    """Raises Invalid if the allow-list forbids it. `mail` holds further fields of an `OutboundMessage`."""
    # A device or an inbox has no address of its own, so it goes by its owner's.
    allowed, address = service.settings.allow_list, to.address if to.channel in ADDRESS_FIELDS else to.owner
    if allowed and not {address, f"@{domain_of(address)}"}.intersection(allowed):
        raise Invalid(f"{address} is not on this installation's allow-list.")
    expires_at = clock.now() + timedelta(hours=1)
    return OutboundMessage(new_id("test"), to.channel, to.address, fields, expires_at, device=to.device, **mail)


def deliver(service: Service, to: Destination, fields: dict[str, str], **mail: Any) -> str:
    """Returns the name of the provider that took it."""
    outgoing = outbound_test(service, to, fields, **mail)
    if not CHANNEL_SPECS[to.channel].has_providers:
        return _to_inbox(service, to, fields)
    problem = "no provider is set up for it"
    for provider in service.providers_for(to.channel, Device(provider=to.device_kind) if to.device_kind else None):
        result = provider.send(outgoing)
        if result.outcome == "accepted":
            return provider.name
        if result.outcome == "unknown":
            raise Invalid("The provider did not answer, so it may or may not arrive.")
        problem = result.detail
        if result.outcome not in ("retry", "denied"):
            break
    raise Invalid(f"It was not sent: {problem}")


def _to_inbox(service: Service, to: Destination, fields: dict[str, str]) -> str:
    """The purge finds items by their messages, and a test has none. So each takes the place of the one before."""
    with service.db.write() as conn:
        owner = conn.scalar(select(Recipient.id).where(Recipient.handle == to.address).with_for_update(key_share=True))
        if owner is None:
            raise NotFound("The recipient whose inbox this was is gone. Verify another inbox.")
        texts = {name: storable(fields.get(name, ""), 20_000) for name in ("title", "body", "url")}
        item = {"id": new_id("item"), "message_id": to.id, "recipient_id": owner, "created_at": clock.now()}
        remove_items_of(conn, [to.id])
        add_items(conn, [item | texts | {"url": texts["url"] or None}])
    announce(service, [owner])
    return INBOX
