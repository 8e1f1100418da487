"""What members of staff set for themselves."""

from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from flask_login import login_user

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth.roles import Permission
from dashboard.auth.staff import Member, hash_password, password_fits, set_password, set_timezone
from dashboard.context import actor, member, service
from pipeline import clock
from templates_store.errors import Invalid


class AccountView(Screen):
    title, slug = "Your account", "account"

    @expose("/")
    @guards.staff(Permission.LOG_IN)
    def index(self) -> str:
        return self.render("admin/account.html", zones=clock.zone_names().values())

    @expose("/timezone", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def timezone(self) -> ResponseReturnValue:
        with flashing(), service().db.write() as conn:
            set_timezone(conn, member().staff, request.form["timezone"])
            flash("Times are now shown in that zone.", "good")
        return self.go()

    @expose("/password", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def password(self) -> ResponseReturnValue:
        with flashing():
            if not password_fits(member().staff, request.form["present"]):
                raise Invalid("That is not your present password.")
            password_hash = hash_password(request.form["password"])
            with service().db.write() as conn:
                login_user(Member(set_password(conn, member().staff, password_hash, actor())))
            flash("Your password is changed, and you are logged out everywhere else.", "good")
        return self.go()
