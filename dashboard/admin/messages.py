"""The list of messages, and the page of one."""

from dataclasses import fields
from datetime import datetime

from flask import Response, abort, request
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen
from dashboard.auth.roles import Permission
from dashboard.context import actor, member, service
from dashboard.headers import sandboxed
from pipeline import audit, clock
from pipeline.delivery.content import masked_content
from pipeline.tracking.lookup import MessageFilter, get_message, list_messages, message_history
from templates_store.drafts import template_names
from templates_store.errors import BrokenTemplate, Invalid


class MessagesView(Screen):
    title, slug, section, icon = "Messages", "messages", "Support", "mail"
    place = 20

    @expose("/")
    @guards.staff(Permission.SEE_PEOPLE)
    def index(self) -> str:
        wanted = filter_from_query()
        with service().db.read() as conn:
            page = list_messages(conn, wanted, request.args.get("cursor"), by_date=True)
            names = template_names(conn)
        return self.render("admin/messages.html", page=page, wanted=wanted, names=names)

    @expose("/<message_id>")
    @guards.staff(Permission.SEE_PEOPLE)
    def show(self, message_id: str) -> str:
        with service().db.read() as conn:
            message = get_message(conn, message_id)
            history, names = message_history(conn, message), template_names(conn)
            try:
                content = masked_content(conn, service(), message)
            except BrokenTemplate:
                content = None
        with service().db.write() as conn:
            audit.record(
                conn, actor(), "looked at a message to", message.recipient_id or "an erased person", message.id
            )
        return self.render("admin/message.html", message=message, history=history, content=content, names=names)

    @expose("/<message_id>/html")
    @guards.staff(Permission.SEE_PEOPLE)
    def html(self, message_id: str) -> Response:
        with service().db.read() as conn:
            content = masked_content(conn, service(), get_message(conn, message_id))
        if content is None or "html" not in content.fields:
            abort(404, "This message has no HTML.")
        return sandboxed(content.fields["html"])


def filter_from_query() -> MessageFilter:
    given = {each.name: request.args.get(each.name, "").strip() or None for each in fields(MessageFilter)}
    times = {name: _moment(name, given.pop(name)) for name in ("since", "until")}
    return MessageFilter(**given, **times)  # type: ignore[arg-type]


def _moment(name: str, text: str | None) -> datetime | None:
    """A time without a zone is in the reader's."""
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or moment.year not in clock.YEARS:
        raise Invalid.field(name, "write a time like 2027-03-28T08:00")
    return moment if moment.tzinfo else moment.replace(tzinfo=member().zone)
