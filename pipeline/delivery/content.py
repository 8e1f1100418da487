"""What a message says. Bodies are not stored: the same values give the same text, for sending and for staff."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from pipeline.delivery.built_in_digest import built_in
from pipeline.intake.recipients import ADDRESS_FIELDS
from pipeline.links import Link
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.rules.case import Case
from pipeline.service import Service
from templates_store.drafts import get_template
from templates_store.errors import BrokenTemplate, Problem
from templates_store.masking import MASK, mask_data
from templates_store.orm import Json, among, rows
from templates_store.rendering import Rendered, Renderer, digest_variable

RECIPIENT_FIELDS = ("id", "name", "email", "phone", "locale", "timezone")
_EVENTS = select(Event).where(among(Event.id, "ids"))


@dataclass(frozen=True)
class Member:
    """One event that a digest lists."""

    renderer: Renderer
    data: Json
    created_at: str


@dataclass(frozen=True)
class Script:
    """All that rendering a message takes, so that it can be done outside the transaction."""

    channel: str
    renderer: Renderer
    variables: Json
    digest: Json | None = None
    members: Sequence[Member] = ()

    def render(self) -> Rendered:
        locale = self.variables["recipient"]["locale"]
        if self.digest is None:
            return self.renderer.render(self.channel, locale, self.variables)
        if not self.members:
            raise BrokenTemplate(Problem("the events of this digest are no longer kept"))
        part = self.renderer.part(self.channel, self.renderer.locale_for(self.channel, locale))
        if self.digest["kind"] == "template" and part.digest:
            events = [{"data": member.data, "created_at": member.created_at} for member in self.members]
            digest = digest_variable(events, self.digest["count"])
            return self.renderer.render(self.channel, locale, self.variables | {"digest": digest})
        link = self.variables["unsubscribe_url"] if self.digest["categories"] else None
        return built_in(
            self.channel, locale, [self._title(each, locale) for each in self.members], self.digest["count"], link
        )

    def _title(self, member: Member, locale: str | None) -> str:
        try:
            fields = member.renderer.render(self.channel, locale, self.variables | {"data": member.data}).fields
        except BrokenTemplate:
            # One broken member must not cost the person all the others.
            return member.renderer.document.name or "…"
        return fields.get("subject") or fields.get("title") or fields.get("body", "")


def kept_values(case: Case) -> Json:
    """What the message must keep to be rendered again, since the recipient and the event's data may change."""
    assert case.recipient
    recipient = {name: getattr(case.recipient, name) for name in RECIPIENT_FIELDS}
    reads_attributes = case.is_overflow or case.live.renderer.reads_attributes
    recipient["attributes"] = case.recipient.attributes if reads_attributes else {}
    if field := ADDRESS_FIELDS.get(case.message.channel):
        recipient[field] = case.address
    return {"recipient": recipient, "revision": len(case.event.earlier_data) if case.event else 0}


def real_scripts(conn: Connection, service: Service, cases: Sequence[Case]) -> list[Script]:
    events = _events(conn, {each["event"] for case in cases for each in _references(case.message)})
    scripts = []
    for case in cases:
        assert case.recipient
        message, handle = case.message, case.recipient.handle
        link = Link(handle, message.channel, case.categories or (case.live.category,), message.id)
        members = [_member(conn, service, events, each, ()) for each in _references(message) if each["event"] in events]
        variables = {
            "data": case.event.data if case.event else members[-1].data if members else {},
            "recipient": kept_values(case)["recipient"],
            "unsubscribe_url": service.links.unsubscribe_url(link),
            "preferences_url": service.links.preferences_url(handle),
        }
        scripts.append(Script(message.channel, case.live.renderer, variables, message.digest, members[:-1]))
    return scripts


def masked_content(conn: Connection, service: Service, message: Message) -> Rendered | None:
    """The message as it was sent, with secrets and signed links masked; None if it was never rendered.

    Raises BrokenTemplate if it did not render.
    """
    if not (message.version and message.variables):
        return None
    own = {"event": message.event_id, "version": message.version, "revision": message.variables["revision"]}
    references = [own] if message.event_id else _references(message)
    events = _events(conn, {each["event"] for each in references})
    secrets = {key: get_template(conn, key).secret_fields for key in {each.template_key for each in events.values()}}
    members = [
        _member(conn, service, events, each, secrets[events[each["event"]].template_key])
        for each in references
        if each["event"] in events
    ]
    if not members:
        return None
    links = {"unsubscribe_url": MASK, "preferences_url": MASK}
    variables = {"data": members[-1].data, "recipient": message.variables["recipient"], **links}
    renderer = service.versions.renderer(conn, message.template_key, message.version)
    return Script(message.channel, renderer, variables, message.digest, members[:-1]).render()


def _references(message: Message) -> list[Json]:
    """The events that a closed digest lists, and after them its newest, whose data stands for all."""
    return [*message.digest["listed"], message.digest["newest"]] if message.digest and "count" in message.digest else []


def _events(conn: Connection, ids: Collection[str]) -> dict[str, Event]:
    return {event.id: event for event in rows(conn, _EVENTS, {"ids": ids})} if ids else {}


def _member(
    conn: Connection, service: Service, events: dict[str, Event], reference: Json, secret_fields: Collection[str]
) -> Member:
    event = events[reference["event"]]
    data = [*event.earlier_data, event.data][min(reference["revision"], len(event.earlier_data))]
    renderer = service.versions.renderer(conn, event.template_key, reference["version"])
    return Member(renderer, mask_data(data, secret_fields), event.created_at.isoformat())
