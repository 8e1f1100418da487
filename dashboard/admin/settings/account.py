"""The Account screen, where staff set their own password, time zone and two-step log-in."""

import segno
from flask import flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from flask_login import login_user
from sqlalchemy import Connection
from wtforms import ValidationError

from dashboard.admin.screen import Screen
from dashboard.auth import login, recovery_codes, sessions, sso, throttle, totp, totp_secrets
from dashboard.auth.passwords import NewPasswordForm
from dashboard.staff.accounts import Member, get_staff, hash_password, password_fits, set_password, set_timezone
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields, show_once, shown_once
from pipeline.base import clock
from templates_store.base.errors import Conflict


class TimezoneForm(Form):
    timezone = fields.Text("Show times in", required=True, list="zones")


class ConfirmForm(Form):
    """Asks for the password, so that whoever finds an open session cannot change how the account is entered."""

    present = fields.Password("Your password", required=True, autocomplete="current-password")

    def validate_present(self, field: fields.Password) -> None:
        # Throttled like a log-in, or it could be guessed here.
        attempt = (service().db, member().email, request.remote_addr or "")
        if too_many := throttle.count_attempt(*attempt):
            raise ValidationError(too_many)
        if not password_fits(member().staff, field.data):
            raise ValidationError("That is not your present password.")
        throttle.forgive(*attempt)


class PasswordForm(ConfirmForm, NewPasswordForm):
    pass


class TwoStepForm(ConfirmForm):
    """The secret travels in the form, and is stored only once a code proves it."""

    secret = fields.Hidden(required=True)
    code = fields.Text(
        "The six digits that the app shows", required=True, autocomplete="one-time-code", inputmode="numeric"
    )


class RecoveryCodesForm(ConfirmForm):
    replaces = fields.Hidden()


class AccountView(Screen):
    title, slug = "Your account", "account"

    @expose("/")
    @guards.staff(Permission.LOG_IN)
    def index(self) -> str:
        staff, settings = member().staff, service().settings
        with service().db.read() as conn:
            code_set = recovery_codes.present_set(conn, staff)
        return self.render(
            "admin/account.html",
            zones=clock.zone_names().values(),
            timezone_form=TimezoneForm(url_for(".timezone"), {"timezone": member().zone.key}),
            password_form=PasswordForm(url_for(".password")),
            codes_form=RecoveryCodesForm(url_for(".new_recovery_codes")),
            two_step_off_form=ConfirmForm(url_for(".two_step_off")),
            sso_form=ConfirmForm(url_for(".disconnect_sso" if staff.sso_subject else ".connect_sso")),
            code_set=code_set,
            unreadable=totp_secrets.is_unreadable(staff, service().signing_keys),
            has_sso=bool(settings.oidc_issuer),
            provider_sets_roles=settings.oidc_roles_from == "provider",
        )

    @expose("/timezone", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def timezone(self) -> ResponseReturnValue:
        form = TimezoneForm.submitted()
        with service().db.write() as conn:
            set_timezone(conn, member().staff, form.timezone.data)
        flash("Times are now shown in that zone.", "good")
        return self.go()

    @expose("/password", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def password(self) -> ResponseReturnValue:
        password_hash = hash_password(PasswordForm.submitted().password.data)
        with service().db.write() as conn:
            set_password(conn, member().staff, password_hash, actor())
            _stay_logged_in(conn)
        flash("Your password is changed, and you are logged out everywhere else.", "good")
        return self.go()

    @expose("/two-step")
    @guards.staff(Permission.LOG_IN)
    def two_step(self) -> str:
        form = TwoStepForm()
        secret = totp.secret_or_new(form.secret.text)
        picture = segno.make(totp.setup_uri(secret, member().email)).svg_data_uri(scale=4, light="#fff")
        return self.render("admin/two_step.html", form=form, secret=secret, picture=picture)

    @expose("/two-step", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def two_step_on(self) -> ResponseReturnValue:
        form = TwoStepForm.submitted()
        secret = totp.secret_or_new(form.secret.data)
        with service().db.write() as conn:
            staff = get_staff(conn, member().staff.id, lock=True)
            show_once("codes", totp.turn_on(conn, staff, secret, form.code.data, service().signing_keys))
            _stay_logged_in(conn)
        flash("Two-step log-in is on, and you are logged out everywhere else.", "good")
        return self.go(".codes")

    @expose("/two-step/off", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def two_step_off(self) -> ResponseReturnValue:
        ConfirmForm.submitted()
        with service().db.write() as conn:
            totp.turn_off(conn, member().staff, actor())
        flash("Two-step log-in is off.", "good")
        return self.go()

    @expose("/recovery-codes")
    @guards.staff(Permission.LOG_IN)
    def codes(self) -> ResponseReturnValue:
        if codes := shown_once("codes"):
            return self.render("admin/recovery_codes.html", codes=codes)
        flash("Recovery codes are shown only once. If you did not save yours, make new ones.", "info")
        return self.go()

    @expose("/two-step/recovery-codes", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def new_recovery_codes(self) -> ResponseReturnValue:
        form = RecoveryCodesForm.submitted()
        with service().db.write() as conn:
            staff = get_staff(conn, member().staff.id, lock=True)
            if not staff.totp_secret:
                raise Conflict("Two-step log-in is off, so there is no use for recovery codes.")
            # An older tab must not replace the codes that they have just saved.
            if form.replaces.data != str(recovery_codes.present_set(conn, staff).created_at or ""):
                raise Conflict("Your recovery codes changed after that page was opened. No new ones were made.")
            show_once("codes", recovery_codes.replace_codes(conn, staff))
        return self.go(".codes")

    @expose("/single-sign-on", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def connect_sso(self) -> ResponseReturnValue:
        ConfirmForm.submitted()
        if member().staff.sso_subject:
            raise Conflict("Single sign-on is already connected.")
        return login.begin_connecting()

    @expose("/single-sign-on/off", methods=["POST"])
    @guards.staff(Permission.LOG_IN)
    def disconnect_sso(self) -> ResponseReturnValue:
        ConfirmForm.submitted()
        with service().db.write() as conn:
            sso.disconnect(conn, member().staff, actor())
            _stay_logged_in(conn)
        flash("Single sign-on is disconnected.", "good")
        return self.go()


def _stay_logged_in(conn: Connection) -> None:
    """Gives this browser a new session, after a change that ends all of the person's sessions."""
    staff = get_staff(conn, member().staff.id)
    sessions.end_session(conn, member().session_token)
    login_user(Member(staff, sessions.start_session(conn, staff)))
