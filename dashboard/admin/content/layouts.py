"""The screens for the layouts."""

from collections import Counter
from dataclasses import replace

from flask import Response, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.brand_names import brand_names
from dashboard.admin.content.reviewing.comparison import changes
from dashboard.admin.content.reviewing.pages import render_under
from dashboard.admin.content.reviewing.shared_parts import (
    RemovalForm,
    behind,
    form_context,
    layout_preview,
    listed,
    parsed,
    present_parts,
    read_broken,
    remove_part,
    save_change,
)
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from pipeline.authoring.editing.part_changes import CHANGING
from pipeline.runtime.tasks import cancel_task, get_task
from templates_store.base.errors import BrokenTemplate, Forbidden, Invalid, NotFound
from templates_store.base.models import DEFAULT_BRAND
from templates_store.documents.content import FIELD_LIMIT
from templates_store.documents.layouts import DEFAULT, DEFAULT_LAYOUT, Layout, list_layouts
from templates_store.documents.shared import Shared, SharedChange
from templates_store.store.versions import live_copies


class LayoutForm(Form):
    name = fields.Text("Name", required=True, longest=200)
    format = fields.Select("Written in", {"html": "HTML", "mjml": "MJML"}, required=True)
    source = fields.LongText("Source", required=True, longest=FIELD_LIMIT, rows=24, wrap="off", spellcheck="false")


class NewLayoutForm(LayoutForm):
    key = fields.Text("Key", required=True, longest=100, placeholder="plain-letter")


class LayoutsView(Screen):
    title, slug = "Layouts", "layouts"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> ResponseReturnValue:
        """Where the brand and the layouts were in 0.1.0."""
        return self.go(".layouts") if brand_names() else self.go("brands.edit", key=DEFAULT_BRAND)

    @expose("/all")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def layouts(self) -> str:
        with service().db.read() as conn:
            context = {"layouts": list_layouts(conn), "behind": behind(conn)}
            uses = Counter(key for copies in live_copies(conn).values() for key in copies.layouts)
        return render_under(self, self.slug, "layouts", uses=uses, **context)

    @expose("/new", methods=["GET", "POST"])
    @expose("/edit/<key>", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def edit(self, key: str = "") -> ResponseReturnValue:
        if request.method == "POST":
            return _save_layout(key)
        shared = present_parts()
        saved = shared.layouts.get(key)
        form = (
            LayoutForm(values=saved)
            if key
            else NewLayoutForm(values={"format": "html", "source": DEFAULT_LAYOUT.source})
        )
        if key and not (saved or form.was_sent_back):
            raise NotFound(f"There is no layout {key!r}.")
        context = form_context(SharedChange(layouts={key: None}), shared)
        context["removal"] = RemovalForm(url_for(".remove", key=key)) if saved else None
        context["difference"] = (
            saved and form.source.errors and changes({"Source": saved.source}, {"Source": form.source.data})
        )
        return render_under(self, self.slug, "layout", form=form, key=key, saved=saved, **context)

    @expose("/edit/<key>/remove", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def remove(self, key: str) -> ResponseReturnValue:
        return remove_part(SharedChange(layouts={key: None}), key == DEFAULT, url_for(".layouts"))

    @expose("/changes/<task_id>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def change(self, task_id: str) -> str:
        """The progress of a change to any shared part or brand."""
        with service().db.read() as conn:
            task = get_task(conn, task_id, CHANGING)
        if "saved" in task.state:
            # A stop that comes just after the saving has stopped nothing.
            task = task.with_values({"status": "done"})
        context = {"broken": read_broken(task.state.get("broken", [])), "is_mine": task.actor == actor()}
        return render_under(self, self.slug, "part_change", task=task, listed=listed, **context)

    @expose("/changes/<task_id>/stop", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def stop(self, task_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            task = get_task(conn, task_id, CHANGING)
            if task.actor != actor() and not member().is_admin:
                raise Forbidden("Only the person who made this change, or an admin, can stop it.")
            cancel_task(conn, task.id)
        return self.go(".change", task_id=task_id)

    @expose("/preview/layout", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def preview(self) -> Response:
        key = request.args.get("key") or DEFAULT

        def shared() -> Shared:
            if request.method == "GET":
                return present_parts()
            unsaved = parsed(Layout, LayoutForm.submitted(check=False).data | {"key": key, "name": key})
            return SharedChange.of(unsaved).applied_to(present_parts())

        return layout_preview(key, shared)


def _save_layout(key: str) -> ResponseReturnValue:
    form, shared = (LayoutForm if key else NewLayoutForm).submitted(), present_parts()
    if not key and form.key.data in shared.layouts:
        raise Invalid.field("key", "There is already a layout with this key. Choose another.")
    layout = parsed(Layout, {"key": key} | form.merged(shared.layouts.get(key, {})))
    was_deleted = key and key not in shared.layouts
    done = "Somebody had deleted this layout. It is back" if was_deleted else "Saved"
    try:
        return save_change(SharedChange.of(layout), shared, url_for(".layouts"), done)
    except BrokenTemplate as refusal:
        raise Invalid.field("source", str(replace(refusal.problems[0], field="")).replace("`", "")) from None
