"""What members of staff set for themselves."""

import segno
from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from flask_login import login_user

from dashboard import guards
from dashboard.admin.screen import Screen, flashing
from dashboard.auth import throttle, totp
from dashboard.auth.roles import Permission
from dashboard.auth.staff import Member, get_staff, hash_password, password_fits, set_password, set_timezone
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
            _check_present_password()
            password_hash = hash_password(request.form["password"])
            with service().db.write() as conn:
                login_user(Member(set_password(conn, member().staff, password_hash, actor())))
            flash("Your password is changed, and you are logged out everywhere else.", "good")
        return self.go()

    @expose("/two-step", methods=["GET", "POST"])
    @guards.staff(Permission.LOG_IN)
    def two_step(self) -> ResponseReturnValue:
        """The secret travels in the form, and is stored only once a code has proved that the app has it."""
        secret = totp.secret_or_new(request.form.get("secret", ""))
        if request.method == "POST":
            with flashing():
                _check_present_password()
                with service().db.write() as conn:
                    totp.turn_on(conn, member().staff, secret, request.form["code"])
                    login_user(Member(get_staff(conn, member().staff.id)))
                flash("Two-step log-in is on, and you are logged out everywhere else.", "good")
                return self.go()
        picture = segno.make(totp.setup_uri(secret, member().email)).svg_data_uri(scale=4, light="#fff")
        return self.render("admin/two_step.html", secret=secret, picture=picture), 422 if request.form else 200

    @expose("/two-step/off", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def two_step_off(self) -> ResponseReturnValue:
        with flashing():
            _check_present_password()
            with service().db.write() as conn:
                totp.turn_off(conn, member().staff, actor())
            flash("Two-step log-in is off.", "good")
        return self.go()


def _check_present_password() -> None:
    """Throttled like a log-in, since whoever finds an open session could guess it here."""
    attempt = (service().db, member().email, request.remote_addr or "")
    if not throttle.may_try(*attempt):
        raise Invalid(throttle.TOO_MANY)
    if not password_fits(member().staff, request.form["present"]):
        raise Invalid("That is not your present password.")
    throttle.forgive(*attempt)
