"""What a message says. Bodies are not stored: the same values give the same text, for sending and for staff."""

from sqlalchemy import Connection, select

from pipeline.intake.recipients import ADDRESS_FIELDS
from pipeline.links import Link
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.rules.case import Case
from pipeline.service import Service
from templates_store.drafts import get_template
from templates_store.masking import MASK, mask_data
from templates_store.orm import Json, row
from templates_store.rendering import Rendered

RECIPIENT_FIELDS = ("id", "name", "email", "phone", "locale", "timezone")


def kept_values(case: Case) -> Json:
    """What the message must keep to be rendered again, since the recipient and the event's data may change."""
    assert case.recipient
    recipient = {name: getattr(case.recipient, name) for name in RECIPIENT_FIELDS}
    recipient["attributes"] = case.recipient.attributes if case.live.renderer.reads_attributes else {}
    if field := ADDRESS_FIELDS.get(case.message.channel):
        recipient[field] = case.address
    return {"recipient": recipient, "revision": len(case.event.earlier_data)}


def real_variables(service: Service, case: Case, kept: Json) -> Json:
    assert case.recipient
    link = Link(case.recipient.handle, case.message.channel, (case.live.category,), case.message.id)
    return {
        "data": case.event.data,
        "recipient": kept["recipient"],
        "unsubscribe_url": service.links.unsubscribe_url(link),
        "preferences_url": service.links.preferences_url(case.recipient.handle),
    }


def masked_content(conn: Connection, service: Service, message: Message) -> Rendered | None:
    """The message as it was sent, with secrets and signed links masked; None if it was never rendered.

    Raises BrokenTemplate if it did not render.
    """
    event = row(conn, select(Event).where(Event.id == message.event_id))
    if not (message.version and message.variables and event):
        return None
    data = [*event.earlier_data, event.data][message.variables["revision"]]
    variables = {
        "data": mask_data(data, get_template(conn, message.template_key).secret_fields),
        "recipient": message.variables["recipient"],
        "unsubscribe_url": MASK,
        "preferences_url": MASK,
    }
    renderer = service.versions.renderer(conn, message.template_key, message.version)
    return renderer.render(message.channel, message.locale, variables)
