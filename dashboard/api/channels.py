"""The routes for a recipient's devices and inbox tokens."""

from datetime import datetime

from apiflask import APIBlueprint, EmptySchema
from sqlalchemy import Connection

from dashboard.api.common import Listing, Output, scope
from dashboard.api.link_brand import LinkBrand
from dashboard.web.context import actor, service
from pipeline.inbox.tokens import issue_token
from pipeline.models.recipients import Recipient
from pipeline.recipients import devices
from pipeline.recipients.profiles import Origin, Person, checked_id, find_recipients, put_recipient
from templates_store.base.models import DEFAULT_BRAND

api = APIBlueprint("channels_api", __name__, tag="Devices and inbox")


class DeviceOut(Output):
    id: str
    provider: str
    label: str
    created_at: datetime
    retired_at: datetime | None


class Devices(Listing[DeviceOut]):
    pass


class InboxToken(Output):
    token: str
    expires_at: datetime
    preferences_url: str


def _known(conn: Connection, recipient_id: str) -> Recipient:
    """Finds or creates the recipient, since a person may allow push before anything has been sent to them."""
    return put_recipient(conn, Person(id=checked_id("id", recipient_id)), Origin(actor(), "api"))


@api.post("/recipients/<path:recipient_id>/devices")
@scope(api, "send")
@api.input(devices.Registration, arg_name="registration")
@api.output(DeviceOut, 201)
def add_device(recipient_id: str, registration: devices.Registration) -> DeviceOut:
    """Register a device for push, or a hook for chat

    Safe to repeat. A device leaves whoever had it before, but a hook may be shared. An unknown recipient is created.
    """
    with service().db.write() as conn:
        device = devices.register_device(conn, _known(conn, recipient_id).id, registration, service().settings)
    return DeviceOut.model_validate(device)


@api.get("/recipients/<path:recipient_id>/devices")
@scope(api, "read")
@api.output(Devices)
def read_devices(recipient_id: str) -> Devices:
    """List a recipient's devices"""
    with service().db.read() as conn:
        return Devices(items=[DeviceOut.model_validate(each) for each in devices.list_devices(conn, recipient_id)])


@api.delete("/recipients/<path:recipient_id>/devices/<device_id>")
@scope(api, "send")
@api.output(EmptySchema, 204)
def remove_device(recipient_id: str, device_id: str) -> str:
    """Remove a device"""
    with service().db.write() as conn:
        devices.remove_device(conn, recipient_id, device_id, actor())
    return ""


@api.post("/recipients/<path:recipient_id>/inbox-token")
@scope(api, "send")
@api.input(LinkBrand, location="query", arg_name="query")
@api.output(InboxToken)
def make_inbox_token(recipient_id: str, query: LinkBrand) -> InboxToken:
    """Make a token for the bell

    It opens this person's inbox for 15 minutes. An unknown recipient is created.
    """
    brand = query.checked()
    with service().db.read() as conn:
        recipient = find_recipients(conn, [recipient_id]).get(recipient_id)
    if recipient is None:
        with service().db.write() as conn:
            recipient = _known(conn, recipient_id)
    return inbox_token_for(recipient, brand)


def inbox_token_for(recipient: Recipient, brand: str = DEFAULT_BRAND) -> InboxToken:
    token, expires_at = issue_token(service(), recipient.handle)
    preferences_url = service().links.preferences_url(recipient.handle, brand=brand)
    return InboxToken(token=token, expires_at=expires_at, preferences_url=preferences_url)
