"""The API keys screen."""

from typing import Any

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, Select

from dashboard.admin.record_list import ListFilter, RecordList
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields, show_once, shown_once
from pipeline.base.search_text import SearchText
from pipeline.models.access import ApiKey
from pipeline.runtime.api_keys import create_key, revoke_key
from templates_store.base.errors import Conflict, NotFound
from templates_store.base.orm import Json


class KeyFilter(ListFilter):
    state = fields.Select("State", {"live": "In use", "revoked": "Revoked"}, blank="Any")


class KeyForm(Form):
    name = fields.Text("Name", "The app that will use it.", required=True, longest=100)
    scopes = fields.Checkboxes("Scopes", wording.SCOPES, required=True, default=["send"])


class KeysView(RecordList):
    title, slug = "Keys and webhooks", "keys"
    model, permission, list_template, filter_form = ApiKey, Permission.ADMINISTER, "admin/keys.html", KeyFilter
    column_list = ("name", "hint", "scopes", "created_at")
    column_export_list = (*column_list, "revoked_at")
    column_labels = {"hint": "Begins with", "created_at": "Made", "revoked_at": "Revoked"}
    column_searchable_list = ("name", "hint")
    column_sortable_list = ("name", "created_at")
    column_default_sort = ("created_at", True)

    def query(self, wanted: KeyFilter, search: SearchText) -> Select[Any]:
        query, is_live = super().query(wanted, search), ApiKey.revoked_at.is_(None)
        return query.where(is_live if wanted.state.data == "live" else ~is_live) if wanted.state.data else query

    def page_values(self, conn: Connection, records: list[ApiKey]) -> Json:
        return {"form": KeyForm(url_for(".add")), "secret": shown_once("key")}

    @expose("/", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def add(self) -> ResponseReturnValue:
        form = KeyForm.submitted()
        with service().db.write() as conn:
            show_once("key", create_key(conn, form.name.data, form.scopes.data, actor()))
        return self.go()

    @expose("/<key_id>/revoke", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def revoke(self, key_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            try:
                key = revoke_key(conn, key_id, actor())
            except NotFound:
                raise Conflict("That key is already out of use.") from None
        flash(f"The key “{key.name}” no longer works.", "good")
        return self.go()
