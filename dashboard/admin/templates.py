"""Templates: the list, and editing one as code."""

from flask import Response, flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth.roles import Permission
from dashboard.context import actor, member, service
from dashboard.headers import sandboxed
from pipeline import publishing
from templates_store.compiling import WRITTEN_FIELDS, compile_document
from templates_store.document import Document, parse_document
from templates_store.drafts import get_template, list_templates
from templates_store.errors import BrokenTemplate
from templates_store.orm import Json
from templates_store.rendering import Rendered, Renderer, sample_variables


class TemplatesView(Screen):
    title, slug, section, icon = "Templates", "templates", "Content", "file-text"
    place = 10

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        with service().db.read() as conn:
            return self.render("admin/templates.html", templates=list_templates(conn))

    @expose("/<key>", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def edit(self, key: str) -> ResponseReturnValue:
        with service().db.read() as conn:
            template = get_template(conn, key)
        draft = template.draft
        locale, channel = _place(draft)
        part = draft["content"][locale][channel]
        if request.method == "POST":
            part |= {name: request.form[name].replace("\r\n", "\n") for name in WRITTEN_FIELDS if name in request.form}
            with flashing():
                publishing.save(service(), key, parse_document(draft), actor(), request.form.get("revision", type=int))
                flash("The draft is saved.", "good")
                return self.go(".edit", key=key, locale=locale, channel=channel)
        try:
            preview, problem = _preview(parse_document(template.draft), locale, channel), None
        except BrokenTemplate as error:
            preview, problem = None, error.message
        written = {name: part[name] for name in WRITTEN_FIELDS if name in part}
        context = {"locale": locale, "channel": channel, "written": written, "preview": preview, "problem": problem}
        return self.render("admin/template.html", template=template, **context)

    @expose("/<key>/html")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def html(self, key: str) -> Response:
        with service().db.read() as conn:
            draft = get_template(conn, key).draft
        return sandboxed(_preview(parse_document(draft), *_place(draft)).fields.get("html", ""))

    @expose("/<key>/publish", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def publish(self, key: str) -> ResponseReturnValue:
        with flashing():
            number = publishing.publish(service(), key, actor(), as_admin=member().is_admin)
            flash(f"Version {number} is live.", "good")
        return self.go(".edit", key=key)


def _place(draft: Json) -> tuple[str, str]:
    places = [(locale, channel) for locale, content in draft["content"].items() for channel in content]
    wanted = request.args.get("locale", ""), request.args.get("channel", "")
    return wanted if wanted in places else places[0]


def _preview(document: Document, locale: str, channel: str) -> Rendered:
    renderer = Renderer(document, compile_document(document))
    return renderer.render(channel, locale, sample_variables(document.sample, locale))
