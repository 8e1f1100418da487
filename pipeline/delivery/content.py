"""Renders a message. Bodies are not stored, so the same code renders it for sending and again later for staff."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from pipeline.base.links import Link
from pipeline.delivery.frames import Frames
from pipeline.delivery.sides import assign_sides, has_own_content
from pipeline.delivery.subject_digest import subject_digest
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.rules.context import RuleContext, topic_of
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.orm import Json, among, rows
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import get_revision
from templates_store.documents.channels import ADDRESS_FIELDS
from templates_store.engine.masking import MASK, mask_data
from templates_store.rendering.digests.built_in import BuiltInDigest, DigestMember
from templates_store.rendering.digests.frame import Frame
from templates_store.rendering.renderer import Rendered, Renderer, digest_variable
from templates_store.store.drafts import get_template

RECIPIENT_FIELDS = ("id", "name", "email", "phone", "locale", "timezone")
_NOBODY: Json = dict.fromkeys(RECIPIENT_FIELDS) | {"attributes": {}}
_EVENTS = select(Event).where(among(Event.id, "ids"))


@dataclass(frozen=True)
class RenderInput:
    """Everything needed to render a message, so that rendering can happen outside the transaction."""

    channel: str
    renderer: Renderer
    variables: Json
    digest: Json | None = None
    members: Sequence[DigestMember] = ()
    frame: Frame | None = None

    def render(self) -> Rendered:
        locale = self.variables["recipient"]["locale"]
        if self.digest is None:
            return self.renderer.render(self.channel, locale, self.variables)
        if not self.members:
            raise BrokenTemplate(Problem("the events of this digest are no longer kept"))
        if has_own_content(self.renderer, self.channel, locale, self.digest):
            events = [{"data": member.data, "created_at": member.created_at} for member in self.members]
            digest = digest_variable(events, self.digest["count"])
            return self.renderer.render(self.channel, locale, self.variables | {"digest": digest})
        if "frame" in self.digest:
            count, mandatory = self.digest["count"], not self.digest["categories"]
            return BuiltInDigest(self.channel, self.members, count, self.variables, self.frame, mandatory).render()
        link = self.variables["unsubscribe_url"] if self.digest["categories"] else None
        return subject_digest(
            self.channel, locale, [self._title(each, locale) for each in self.members], self.digest["count"], link
        )

    @property
    def is_built_in_digest(self) -> bool:
        locale = self.variables["recipient"]["locale"]
        return self.digest is not None and not has_own_content(self.renderer, self.channel, locale, self.digest)

    def _title(self, member: DigestMember, locale: str | None) -> str:
        try:
            fields = member.renderer.render(self.channel, locale, self.variables | {"data": member.data}).fields
        except BrokenTemplate:
            # One broken member must not cost the person all the others.
            return member.renderer.document.name or "…"
        return fields.get("subject") or fields.get("title") or fields.get("body", "")


def kept_values(context: RuleContext) -> Json:
    """The values to store with a message so that it renders the same after its recipient or event has changed."""
    assert context.recipient
    recipient = {name: getattr(context.recipient, name) for name in RECIPIENT_FIELDS}
    # A built-in digest renders other versions than the live one, and a layout.
    reads_attributes = context.message.digest or context.live.renderer.reads_attributes
    recipient["attributes"] = context.recipient.attributes if reads_attributes else {}
    if field := ADDRESS_FIELDS.get(context.message.channel):
        recipient[field] = context.address
    kept: Json = {"recipient": recipient, "revision": len(context.event.earlier_data) if context.event else 0}
    kept["brand"] = context.live.worn.revision
    # A broadcast whose template has been made mandatory since.
    return kept | {"refusable": True} if context.live.document.mandatory and not context.is_mandatory else kept


def stored_values(context: RuleContext) -> Json:
    """`kept_values` without the empty ones, which every version of every row would repeat."""
    kept = kept_values(context)
    kept["recipient"] = {name: value for name, value in kept["recipient"].items() if value != _NOBODY[name]}
    if not kept["revision"]:
        del kept["revision"]
    return kept


def _as_kept(renderer: Renderer, kept: Json) -> Renderer:
    return renderer.refusable if kept.get("refusable") else renderer


def render_inputs(conn: Connection, service: Service, contexts: Sequence[RuleContext]) -> list[RenderInput]:
    """For messages about to be sent. In an experiment, each context's `live` becomes the version of its side."""
    assign_sides(conn, service, contexts)
    events = _events(conn, {each["event"] for context in contexts for each in _references(context.message)})
    secrets, frames, inputs = _secret_fields(conn, events), Frames(conn), []
    for context in contexts:
        assert context.recipient
        message, handle, kept = context.message, context.recipient.handle, kept_values(context)
        worn = context.live.worn
        link = Link(handle, message.channel, context.categories or (context.live.category,), message.id, worn.key)
        is_built_in = message.digest and not has_own_content(
            context.live.renderer, message.channel, context.recipient.locale, message.digest
        )
        # A template may have gained secrets since a digest that is now tried again was closed.
        masked = secrets if is_built_in else {}
        members = _members(conn, service, events, _references(message), masked, worn.brand, link)
        topic = _thread_of(message, context.event) if message.digest or context.live.renderer.reads_mute_url else None
        variables = {
            "data": context.event.data if context.event else members[-1].data if members else {},
            "recipient": kept["recipient"],
            "message": {"id": message.id},
            **_links(service, link, topic),
        }
        renderer, frame = _as_kept(context.live.renderer, kept), _frame(frames, message)
        inputs.append(RenderInput(message.channel, renderer, variables, message.digest, members[:-1], frame))
    return inputs


def _thread_of(message: Message, event: Event | None) -> str | None:
    return _thread(event) if event else (message.digest or {}).get("topic")


def _thread(event: Event) -> str | None:
    """The topic that its mute link is for. A broadcast's audience is no thread, and its name is not for recipients."""
    return None if event.broadcast else topic_of(event)


def _links(service: Service, link: Link, topic: str | None) -> dict[str, str]:
    # Only a mail's link names its message, which would cost an SMS a quarter of its length.
    message_id = link.message_id if link.channel == "email" else ""
    preferences_url = service.links.preferences_url(link.handle, message_id, link.brand)
    return {
        "unsubscribe_url": service.links.unsubscribe_url(link),
        "preferences_url": preferences_url,
        # With no thread to mute, an editor's link still leads somewhere useful.
        "mute_url": service.links.mute_url(link, topic) if topic else preferences_url,
    }


def masked_content(conn: Connection, service: Service, message: Message) -> Rendered | None:
    """The message as it was sent, with secrets and signed links masked; None if it was never rendered.

    Raises BrokenTemplate if it did not render.
    """
    return _render_again(conn, service, message, reveal=False)


def revealed_content(conn: Connection, service: Service, message: Message) -> Rendered | None:
    """Like `masked_content`, but with its links and secrets. Only for the testing mode."""
    assert service.settings.testing
    return _render_again(conn, service, message, reveal=True)


def _render_again(conn: Connection, service: Service, message: Message, *, reveal: bool) -> Rendered | None:
    if not (message.version and message.variables):
        return None
    own = {"event": message.event_id, "version": message.version, "revision": message.variables.get("revision", 0)}
    references = [own] if message.event_id else _references(message)
    events = _events(conn, {each["event"] for each in references})
    brand = _brand_worn(conn, message.brand, message.variables.get("brand"))
    renderer = service.versions.renderer(conn, message.template_key, message.version)
    recipient = _NOBODY | message.variables["recipient"]
    locale = recipient["locale"]
    # A built-in digest is sent with its members' secrets masked.
    is_bare = reveal and (not message.digest or has_own_content(renderer, message.channel, locale, message.digest))
    link = None
    links: dict[str, str] = dict.fromkeys(("unsubscribe_url", "preferences_url", "mute_url"), MASK)
    if reveal and (handle := conn.scalar(select(Recipient.handle).where(Recipient.id == message.recipient_id))):
        overflow = message.digest["categories"] if message.digest and message.digest["kind"] != "template" else None
        categories = overflow or [renderer.document.category or message.template_key]
        link = Link(handle, message.channel, tuple(categories), message.id, message.brand)
        links = _links(service, link, _thread_of(message, events.get(message.event_id or "")))
    members = _members(conn, service, events, references, {} if is_bare else _secret_fields(conn, events), brand, link)
    if not members:
        return None
    variables = {
        "data": members[-1].data,
        "recipient": recipient,
        "message": {"id": message.id},
        **links,
    }
    renderer = _as_kept(renderer.wearing(brand) if brand else renderer, message.variables)
    frame = _frame(Frames(conn), message)
    return RenderInput(message.channel, renderer, variables, message.digest, members[:-1], frame).render()


def _brand_worn(conn: Connection, key: str, revision: int | None) -> Brand | None:
    """None for a message from before brands had revisions, which wore its version's own copy."""
    if revision is None:
        return None
    return get_revision(conn, key, revision) if revision else Brand()


def _frame(frames: Frames, message: Message) -> Frame | None:
    return frames.get(frame_id) if message.digest and (frame_id := message.digest.get("frame")) else None


def _references(message: Message) -> list[Json]:
    """The events that a closed digest lists, followed by its newest, whose data becomes the digest's `data`."""
    return [*message.digest["listed"], message.digest["newest"]] if message.digest and "count" in message.digest else []


def _events(conn: Connection, ids: Collection[str]) -> dict[str, Event]:
    return {event.id: event for event in rows(conn, _EVENTS, {"ids": ids})} if ids else {}


def _secret_fields(conn: Connection, events: dict[str, Event]) -> dict[str, list[str]]:
    return {key: get_template(conn, key).secret_fields for key in {each.template_key for each in events.values()}}


def _members(
    conn: Connection,
    service: Service,
    events: dict[str, Event],
    references: list[Json],
    secrets: dict[str, list[str]],
    brand: Brand | None,
    link: Link | None,
) -> list[DigestMember]:
    """Those whose events are still kept, with the values of each template's `secrets` masked."""
    members = []
    for reference in references:
        if event := events.get(reference["event"]):
            data = [*event.earlier_data, event.data][min(reference["revision"], len(event.earlier_data))]
            renderer = service.versions.renderer(conn, event.template_key, reference["version"])
            masked = mask_data(data, secrets.get(event.template_key, ()))
            origin = (event.template_key, reference["version"], bool(secrets.get(event.template_key)))
            renderer = renderer.wearing(brand) if brand else renderer
            topic = _thread(event) if renderer.reads_mute_url else None
            mute_url = service.links.mute_url(link, topic) if link and topic else ""
            members.append(DigestMember(renderer, masked, event.created_at.isoformat(), *origin, mute_url))
    return members
