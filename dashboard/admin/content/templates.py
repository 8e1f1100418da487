"""The Templates screen: the list, creating a template, and the editing page."""

from flask import Response, flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import select

from dashboard.admin.content import keys
from dashboard.admin.content.editing.page import is_live
from dashboard.admin.content.editing.screens import editing_page
from dashboard.admin.content.editing.words import language_names
from dashboard.admin.content.thumbnails import thumbnail
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from pipeline.authoring.editing import drafting
from pipeline.authoring.publishing.admin_rule import needs_admin_to_restore
from pipeline.authoring.publishing.upgrading import not_upgraded
from pipeline.base.paging import page
from pipeline.base.search_text import read_search
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.models import Template
from templates_store.base.orm import Json, among
from templates_store.documents.document import parse_document
from templates_store.files.starters import STARTERS
from templates_store.store.approvals import requests_by_template
from templates_store.store.drafts import get_template, list_template_entries


class NewTemplateForm(Form):
    name = fields.Text("Name", "Recipients may see it when they unsubscribe.", longest=200, autofocus="")
    key = fields.Text(
        "Key", "What your app calls it. It cannot be changed later.", longest=100, placeholder=keys.PLACEHOLDER
    )
    starter = fields.Radios("Start from", STARTERS)
    locale = fields.Select("Written in", lambda form: language_names())


class TemplatesView(Screen):
    title, slug = "Templates", "templates"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        archived, sought = "archived" in request.args, read_search(request.args.get("q"))
        with service().db.read() as conn:
            entries = list_template_entries(conn)
            wanted = [
                each.key for each in entries if each.is_archived == archived and sought.is_in(each.key, each.name)
            ]
            query = select(Template).where(among(Template.key, "keys")).params(keys=wanted)
            listed = page(conn, query, [Template.key], request.args.get("cursor"), descending=False)
            live, asked = {each.key for each in listed.items if is_live(conn, each)}, requests_by_template(conn)
            kept = not_upgraded(conn)
        context = {"archived": archived, "has_any": bool(entries), "live": live, "asked": asked, "kept": kept}
        return self.render("admin/templates.html", templates=listed.items, page=listed, **context)

    # No key starts with a dash, so these addresses hide no template.
    @expose("/-/new", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def new(self) -> ResponseReturnValue:
        original = _draft(request.args["copy"]) if "copy" in request.args else None
        if request.method == "POST":
            return self.go(".edit", key=_create(NewTemplateForm.submitted(), original))
        name = f"Copy of {original.get('name') or request.args['copy']}"[:200] if original else ""
        form = NewTemplateForm(values={"name": name, "locale": "en"})
        return self.render("admin/new_template.html", form=form, starters=STARTERS, original=original)

    @expose("/-/starters/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def starter(self, key: str) -> Response:
        if not (document := STARTERS.get(key)):
            raise NotFound("There is no such starter.")
        with service().db.read() as conn:
            return thumbnail(conn, document)

    @expose("/<key>/thumbnail")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def thumbnail(self, key: str) -> Response:
        with service().db.read() as conn:
            return thumbnail(conn, parse_document(get_template(conn, key).draft))

    @expose("/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def edit(self, key: str) -> Response:
        return editing_page(self, key)

    @expose("/<key>/<any(archive, restore):verb>", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def shelve(self, key: str, verb: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            template = get_template(conn, key, lock=True)
            name = template.draft.get("name", key)
            if bool(template.archived_at) == (verb == "archive"):
                raise Conflict(f"“{name}” has been {verb}d already.")
            if verb == "restore" and not member().is_admin and (why := needs_admin_to_restore(conn, template)):
                raise Conflict(f"Only an admin can restore “{name}”, because {why}.")
            drafting.set_archived(conn, key, verb == "archive", actor())
        effect = "are refused" if verb == "archive" else f"are sent with version {template.live_version}"
        flash(f"“{name}” is {verb}d." + (f" New events for it {effect}." if template.live_version else ""), "good")
        return self.go()


def _draft(key: str) -> Json:
    with service().db.read() as conn:
        template = get_template(conn, key)
    # What was ever secret in the original stays so in a copy, which an app may send the same data.
    secrets = sorted({*template.secret_fields, *template.draft.get("secret_fields", [])})
    return template.draft | ({"secret_fields": secrets} if secrets else {})


def _create(form: NewTemplateForm, original: Json | None) -> str:
    starter, locale = STARTERS.get(form.starter.data), form.locale.data or "en"
    blank = {"source_locale": locale, "content": {locale: {"email": {"subject": "", "format": "rich", "body": ""}}}}
    draft = original or (starter.stored() if starter else blank)
    name = form.name.data or (starter and starter.name)
    if not name:
        raise Invalid.field("name", "Give the template a name.")
    key = form.key.data or keys.key_for(name)
    if draft.get("priority") == "bulk" and not member().is_admin:
        # An editor could neither publish this priority nor change it. Broadcasts go at bulk priority anyway.
        draft = draft | {"priority": "normal"}
    document = parse_document(draft | {"name": name})
    try:
        with service().db.write() as conn:
            drafting.create(conn, key, document, actor(), f"A copy of {request.args['copy']}" if original else "")
    except Conflict as taken:
        raise Invalid.field("key", taken.message) from None
    return key
