"""The JSON endpoints behind "Send me a test": where a test may go, and sending it."""

from typing import Annotated

from flask import request
from flask_admin import expose
from pydantic import BaseModel, Field

from dashboard.admin.content.editing.calls import for_editors, json_body
from dashboard.admin.screen import Screen
from dashboard.staff import destinations
from dashboard.web import wording
from dashboard.web.context import actor, member, service
from pipeline.authoring.editing.test_delivery import INBOX, new_destination
from pipeline.authoring.editing.test_sends import send_test
from pipeline.base.settings import CAPTURE
from pipeline.providers.registry import DEVICE_KINDS, DEVICE_PROVIDERS, device_kinds_on
from pipeline.recipients.devices import Registration
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.documents.channels import CHANNEL_SPECS, CHANNELS, Channel
from templates_store.documents.document import Locale

ON_A_CHANNEL = f"/-/destinations/<any({', '.join(CHANNELS)}):channel>"


class SendTestRequest(BaseModel):
    to: str
    channel: Channel = "email"
    locale: Locale
    brand: str | None = Field(None, max_length=100)
    digest_count: int | None = Field(None, ge=1, le=100_000)


class NewDestination(BaseModel):
    address: Annotated[str, Field(max_length=320)] = ""
    device: Registration | None = None


class Code(BaseModel):
    code: str = Field(max_length=100)


class TestSendsView(Screen):
    title, slug = "Tests", "tests"

    @expose("/")
    @for_editors
    def index(self) -> object:
        return self.go("templates.index")

    @expose("/<key>/send", methods=["POST"])
    @for_editors
    def send(self, key: str) -> Json:
        asked = json_body(SendTestRequest)
        with service().db.read() as conn:
            to = destinations.find_verified(conn, asked.channel, asked.to)
        provider = send_test(service(), key, to, asked.locale, asked.digest_count, actor(), asked.brand)
        if provider == CAPTURE:
            return {"message": "The test is fine, but it was not sent: this installation only captures this channel."}
        if provider == INBOX:
            return {"message": f"It is in the app's inbox of {to.owner}."}
        return {"message": f"Sent to {to.described} through {wording.PROVIDERS[provider]}."}

    @expose(ON_A_CHANNEL, methods=["GET", "POST", "PUT", "DELETE"])
    @for_editors
    def destination(self, channel: str) -> Json:
        """POST sends a code to a new destination of one's own, PUT enters that code, and DELETE removes it."""
        if request.method == "POST":
            asked = json_body(NewDestination)
            if _only_captures(channel):
                raise Invalid("No code could arrive: this installation only captures this channel.")
            to = new_destination(service(), channel, member().email, asked.device or asked.address)
            destinations.send_code(service(), member().staff, to)
        elif request.method == "PUT":
            destinations.enter_code(service(), member().staff, channel, json_body(Code).code)
        elif request.method == "DELETE":
            with service().db.write() as conn:
                destinations.remove(conn, member().staff, channel)
        return _choices(channel)


def _only_captures(channel: str) -> bool:
    return CHANNEL_SPECS[channel].has_providers and all(each.name == CAPTURE for each in service().providers[channel])


def _choices(channel: str) -> Json:
    with service().db.read() as conn:
        verified = destinations.verified(conn, channel)
        awaited = destinations.awaiting_code(conn, member().staff, channel)
    in_use, spec = service().settings.real_providers, CHANNEL_SPECS[channel]
    kinds = [DEVICE_KINDS[kind] for kind in device_kinds_on(channel) if DEVICE_PROVIDERS[kind].name in in_use]
    return {
        "verified": [{"id": each.id, "owner": each.owner, "label": each.label} for each in verified],
        "awaiting_code": awaited,
        "address_kind": spec.address,
        "noun": {"device": spec.device_noun, "email": None}.get(spec.address, spec.address),
        "device_kinds": [
            {"name": each.name, "label": wording.DEVICES[each.name], "field": each.field} for each in kinds
        ],
        "only_captures": _only_captures(channel),
    }
