"""The Events screen: the calls that apps have made, and what came of each."""

from collections.abc import Iterator
from typing import Any

from flask import Response, abort, request
from flask_admin import expose
from sqlalchemy import select

from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.headers import download
from pipeline.base.paging import page
from pipeline.messages.attachments import listed, read_content
from pipeline.messages.lookup import MessageFilter, event_outcomes, get_event, list_messages, masked_data
from pipeline.messages.timelines import follow_ups_of
from pipeline.models.events import Event, EventReference
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.support.search import AUDIENCE_SHOWN, audience_of
from templates_store.base.orm import row
from templates_store.engine.printing import as_text
from templates_store.store.drafts import template_names

FIELDS_SHOWN = 300


class EventsView(Screen):
    title, slug = "Events", "events"

    @expose("/")
    @guards.staff(Permission.SEE_PEOPLE)
    def index(self) -> str:
        query = select(Event)
        if template := request.args.get("template"):
            query = query.where(Event.template_key == template)
        with service().db.read() as conn:
            found = page(conn, query, [Event.id], request.args.get("cursor"))
            return self.render("admin/events.html", page=found, names=template_names(conn))

    @expose("/<event_id>")
    @guards.staff(Permission.SEE_PEOPLE)
    def show(self, event_id: str) -> str:
        with service().db.read() as conn:
            event = get_event(conn, event_id)
            fields = list(flattened(masked_data(conn, event)))
            context = {
                "outcomes": event_outcomes(conn, event),
                "messages": list_messages(conn, MessageFilter(event=event.id), None, 10),
                "people": audience_of(conn, event, AUDIENCE_SHOWN),
                "references": conn.scalars(select(EventReference.text).filter_by(event_id=event.id)).all(),
                "names": template_names(conn),
                "follow_ups": follow_ups_of(conn, event),
                "parent": row(conn, select(Event).where(Event.id == event.parent_id)) if event.parent_id else None,
                "attachments": listed(event.attachments),
            }
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.EVENT_VIEWED, event.id)
        more = max(len(fields) - FIELDS_SHOWN, 0)
        return self.render("admin/event.html", event=event, fields=fields[:FIELDS_SHOWN], more=more, **context)

    @expose("/<event_id>/attachments/<int:number>")
    @guards.staff(Permission.ADMINISTER)
    def attachment(self, event_id: str, number: int) -> Response:
        with service().db.read() as conn:
            attachment = dict(enumerate(listed(get_event(conn, event_id).attachments), 1)).get(number)
            content = read_content(conn, event_id, attachment.sha256) if attachment else None
        if not (attachment and content):
            abort(404, "This attachment is not kept.")
        with service().db.write() as conn:
            # Not its name, which may be a person's, and would outlive their erasure here.
            audit.record(conn, actor(), Action.ATTACHMENT_DOWNLOADED, event_id, number=number)
        return download(attachment.name, content)


def flattened(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Nested data as rows of a name and a value."""
    if not isinstance(value, dict | list):
        yield path, as_text(value)
        return
    for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
        yield from flattened(item, f"{path} › {key}" if path else str(key))
