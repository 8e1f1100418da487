from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth.roles import Permission
from dashboard.auth.staff import change_access, create_staff, get_staff, hash_password, list_staff, set_password
from dashboard.context import actor, service


class StaffView(Screen):
    title, slug, section, icon = "Staff", "staff", "Admin", "shield"
    place = 60

    @expose("/")
    @guards.staff(Permission.ADMINISTER)
    def index(self) -> str:
        with service().db.read() as conn:
            return self.render("admin/staff.html", everyone=list_staff(conn))

    @expose("/add", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def add(self) -> ResponseReturnValue:
        with flashing():
            password_hash = hash_password(request.form["password"])
            with service().db.write() as conn:
                staff = create_staff(conn, request.form["email"], request.form.getlist("roles"), password_hash, actor())
            flash(f"{staff.email} can now log in.", "good")
        return self.go()

    @expose("/<staff_id>", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def change(self, staff_id: str) -> ResponseReturnValue:
        with flashing():
            password_hash = hash_password(request.form["password"]) if request.form.get("password") else None
            with service().db.write() as conn:
                change_access(conn, staff_id, request.form.getlist("roles"), "active" in request.form, actor())
                if password_hash:
                    set_password(conn, get_staff(conn, staff_id), password_hash, actor())
            flash("Saved.", "good")
        return self.go()
