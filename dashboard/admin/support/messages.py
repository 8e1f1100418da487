"""The Messages screen: the list, and the page of one message."""

from flask import Response, abort, flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection

from dashboard.admin.screen import Screen
from dashboard.admin.support import forms
from dashboard.admin.support.message_list import COUNTED_WITH_THE_PAGE, MOST_COUNTED, MessageFilterForm
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.headers import sandboxed
from pipeline.authoring.arrivals import losses_of
from pipeline.messages.attachments import attachments_of
from pipeline.messages.lookup import MessageFilter, get_message, list_messages, message_history
from pipeline.messages.sifting import Total
from pipeline.models.messages import Message
from pipeline.recipients.categories import list_categories
from pipeline.recipients.profiles import find_recipients
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.support import resending
from pipeline.support.answers import outlooks
from pipeline.support.fates import changes_through, fate_of
from pipeline.support.reach import reach_on
from pipeline.support.reading import readable_content, topic_of_message
from templates_store.base.orm import Json
from templates_store.store.drafts import template_names


class MessagesView(Screen):
    title, slug = "Messages", "messages"

    @expose("/")
    @guards.staff(Permission.SEE_PEOPLE)
    def index(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            names = template_names(conn)
            form = MessageFilterForm.from_query(names=names)
            if form.errors:
                return self.render("admin/messages.html", form=form), 422
            page = form.page(conn, cursor := request.args.get("cursor"))
            found = form.count(conn, COUNTED_WITH_THE_PAGE + 1) if cursor or page.next else Total(len(page.items))
            total = found.count if found.count <= COUNTED_WITH_THE_PAGE else None
            context = {"names": names, "total": total, "most": COUNTED_WITH_THE_PAGE, "causes": form.causes(conn)}
        context |= {"is_pending": total is None, "is_partial": not found.is_whole}
        return self.render("admin/messages.html", form=form, page=page, **context)

    @expose("/total")
    @guards.staff(Permission.SEE_PEOPLE)
    def total(self) -> str:
        with service().db.read() as conn:
            form = MessageFilterForm.from_query(names=template_names(conn))
            form.check()
            found = form.count(conn, MOST_COUNTED + 1, thorough=True)
        context = {"total": found.count if found.count <= MOST_COUNTED else None, "is_partial": not found.is_whole}
        return self.render("admin/message_total.html", form=form, most=MOST_COUNTED, is_apart=True, **context)

    @expose("/<message_id>")
    @guards.staff(Permission.SEE_PEOPLE)
    def show(self, message_id: str) -> str:
        with service().db.read() as conn:
            message = get_message(conn, message_id)
            context = _about(conn, message)
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.MESSAGE_VIEWED, message.recipient_id or "", message_id=message.id)
        return self.render("admin/message.html", message=message, **context)

    @expose("/<message_id>/resend", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def resend(self, message_id: str) -> ResponseReturnValue:
        form, copies_seen = forms.NoteForm.submitted(), request.args.get("copies", 1, type=int)
        copy_id = resending.resend(service(), message_id, copies_seen, form.note.data, actor())
        flash("This is the new copy. The sending rules apply to it as to any other message.", "good")
        return self.go(".show", message_id=copy_id)

    @expose("/<message_id>/send-now", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def send_now(self, message_id: str) -> ResponseReturnValue:
        digest = resending.send_digest_now(service(), message_id, forms.NoteForm.submitted().note.data, actor())
        flash("The digest goes with what it holds now. Quiet hours, caps and pauses still apply.", "good")
        # A digest of one goes as the ordinary message, and its own page is then gone.
        return self.go("people.show", recipient_id=digest.recipient_id)

    @expose("/<message_id>/html")
    @guards.staff(Permission.SEE_PEOPLE)
    def html(self, message_id: str) -> Response:
        with service().db.read() as conn:
            content = readable_content(conn, service(), get_message(conn, message_id))
        if content is None or "html" not in content.fields:
            abort(404, "This message has no HTML.")
        return sandboxed(content.fields["html"])


def _about(conn: Connection, message: Message) -> Json:
    person = find_recipients(conn, [message.recipient_id or ""]).get(message.recipient_id or "")
    obstacle = resending.obstacle_to_resending(conn, message)
    fate = fate_of(conn, service(), message)
    topic = topic_of_message(conn, message)
    outlook = outlooks(conn, service(), person, message.template_key, topic).get(message.channel) if person else None
    # The members of a digest that was sent again are those of the original.
    held = MessageFilter(digest=(message.digest or {}).get("original", message.id))
    content = readable_content(conn, service(), message)
    return {
        "person": person,
        "fate": fate,
        "outlook": outlook,
        "changes": changes_through(conn, message) if person else [],
        "categories": {each.key: each.name for each in list_categories(conn, None)},
        "reach": reach_on(conn, service(), person, message.channel) if person else None,
        "history": message_history(conn, message),
        "names": template_names(conn),
        "content": content,
        "losses": losses_of(service().settings, message.channel, content.fields) if content else [],
        "attachments": attachments_of(conn, message),
        "members": None if message.event_id else list_messages(conn, held, None, 20),
        "held": held,
        "copies": resending.copies_of(conn, message),
        "collecting": resending.is_collecting(message),
        "obstacle": obstacle,
        "why_not": resending.OBSTACLES.get(obstacle or ""),
    }
