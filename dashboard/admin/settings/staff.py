"""The Staff screen."""

from typing import Any

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, Select, String, cast

from dashboard.admin.record_list import ListFilter, RecordList
from dashboard.auth import sso, totp
from dashboard.auth.invitations import LIFETIMES, end_links, mail_link, password_link, purpose_for
from dashboard.staff.accounts import change_access, create_staff, get_staff, lock_everyone
from dashboard.staff.models import Staff
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields, show_once, shown_once
from pipeline.base.search_text import SearchText
from pipeline.base.words import span
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict
from templates_store.base.orm import Json


class StaffFilter(ListFilter):
    role = fields.Select("Role", wording.ROLES, blank="Any")
    state = fields.Select("Access", {"active": "May log in", "deactivated": "Deactivated"}, blank="Any")


class InviteForm(Form):
    email = fields.Text("E-mail", "They get a link by which to choose their password.", required=True, type="email")
    roles = fields.Checkboxes("Roles", wording.ROLES, required=True)


class AccessForm(Form):
    roles = fields.Checkboxes("Roles", wording.ROLES)
    active = fields.Checkbox("May log in")
    two_step_off = fields.Checkbox("Turn off their two-step log-in", "For a lost phone.")
    sso_off = fields.Checkbox("Disconnect their single sign-on", "A new identity can then claim this log-in.")


def _ways_in(staff: Staff) -> str:
    password = staff.password_hash and ("Password and code" if staff.totp_secret else "Password")
    return ", ".join(filter(None, (staff.sso_subject and "Single sign-on", password)))


class StaffView(RecordList):
    title, slug = "Staff", "staff"
    model, permission, list_template, filter_form = Staff, Permission.ADMINISTER, "admin/staff.html", StaffFilter
    column_list = ("email", "roles", "ways_in", "last_login_at", "created_at")
    column_export_list = (*column_list, "active")
    column_labels = {
        "email": "E-mail",
        "ways_in": "Logs in by",
        "last_login_at": "Last log-in",
        "created_at": "Added",
        "active": "May log in",
    }
    column_formatters = {
        "roles": lambda view, context, staff, name: [wording.ROLES[role].label for role in staff.roles],
        "ways_in": lambda view, context, staff, name: _ways_in(staff),
    }
    column_searchable_list = ("email",)
    column_sortable_list = ("email", "created_at")
    column_default_sort = ("email", False)

    def query(self, wanted: StaffFilter, search: SearchText) -> Select[Any]:
        query = super().query(wanted, search)
        if role := wanted.role.data:
            query = query.where(cast(Staff.roles, String).contains(f'"{role}"'))
        return query.where(Staff.active == (wanted.state.data == "active")) if wanted.state.data else query

    def page_values(self, conn: Connection, records: list[Staff]) -> Json:
        return {
            "invite_form": InviteForm(url_for(".add")),
            "access_forms": {each.id: AccessForm(url_for(".change", staff_id=each.id), each) for each in records},
            "link": shown_once("link"),
            "provider_sets_roles": service().settings.oidc_roles_from == "provider",
        }

    @expose("/", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def add(self) -> ResponseReturnValue:
        form = InviteForm.submitted()
        with service().db.write() as conn:
            staff = create_staff(conn, form.email.data, form.roles.data, None, actor())
        return self._hand_over_link(staff)

    @expose("/<staff_id>", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def change(self, staff_id: str) -> ResponseReturnValue:
        form = AccessForm.submitted()
        with service().db.write() as conn:
            lock_everyone(conn)
            wanted = form.merged(get_staff(conn, staff_id))
            staff = change_access(conn, staff_id, wanted["roles"], wanted["active"], actor())
            if form.two_step_off.data:
                totp.turn_off(conn, staff, actor())
            if form.sso_off.data:
                sso.disconnect(conn, staff, actor())
        roles = ", ".join(wording.ROLES[role].label for role in staff.roles)
        flash(f"Saved. {staff.email} {f'may log in as {roles}' if staff.active else 'is deactivated'}.", "good")
        has_given_up_this_page = staff.id == member().staff.id and "admin" not in staff.roles
        return self.go("admin.index" if has_given_up_this_page else ".index")

    @expose("/<staff_id>/link", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def link(self, staff_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            staff = get_staff(conn, staff_id, lock=True)
            if not staff.active:
                raise Conflict(f"{staff.email} is deactivated, so no link was made.")
            staff = end_links(conn, staff)
            audit.record(conn, actor(), Action.PASSWORD_LINK_MADE, staff.email)
        return self._hand_over_link(staff)

    def _hand_over_link(self, staff: Staff) -> ResponseReturnValue:
        url, lifetime = password_link(service(), staff), span(LIFETIMES[purpose_for(staff)])
        mailed = mail_link(service(), staff, url)
        show_once("link", {"email": staff.email, "url": url, "mailed": mailed, "lifetime": lifetime})
        return self.go()
