"""Logging in and out: by password, with a code after it if the person has set one up, or by single sign-on."""

import logging
import secrets
from datetime import timedelta
from functools import partial
from typing import Any

from flask import Blueprint, Flask, abort, current_app, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, current_user, login_user, logout_user
from sqlalchemy import select, update

from dashboard.auth import oidc, passwords, recovery_codes, sessions, sso, throttle, totp, totp_secrets
from dashboard.staff.accounts import Member, find_staff, password_fits
from dashboard.staff.models import Staff
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import member, service
from dashboard.web.forms import Form, fields
from dashboard.web.home import home_url
from pipeline.base import clock
from pipeline.base.addresses import parse_email
from pipeline.base.words import count_of
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import UserError
from templates_store.base.orm import Json, row

TIME_FOR_A_CODE = timedelta(minutes=10)
TIME_TO_CONNECT = timedelta(minutes=10)

pages = Blueprint("login", __name__)
log = logging.getLogger(__name__)


class LoginForm(Form):
    email = fields.Text("E-mail", required=True, type="email", autocomplete="username", autofocus="")
    password = fields.Password("Password", required=True, autocomplete="current-password")
    timezone = fields.Hidden()


class CodeForm(Form):
    code = fields.Text(
        required=True, autocomplete="one-time-code", autocapitalize="none", spellcheck="false", autofocus=""
    )


def register(app: Flask) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_load)
    app.register_blueprint(pages)
    app.register_blueprint(passwords.pages)
    if (settings := app.extensions["zvonek"].settings).oidc_issuer:
        app.extensions["sso"] = oidc.make_client(app, settings)


def _load(token: str) -> Member | None:
    with service().db.read() as conn:
        staff = sessions.staff_in_session(conn, token)
    return Member(staff, token) if staff else None


@pages.get("/login")
@guards.public("the way in")
def form() -> str:
    return _login_page(LoginForm())


def _login_page(typed: LoginForm, problem: str = "") -> str:
    with service().db.read() as conn:
        anybody = conn.scalar(select(Staff.id).limit(1)) is not None
    typed.notice = problem
    return render_template("auth/login.html", form=typed, anybody=anybody, has_sso="sso" in current_app.extensions)


# Logging in twice does no harm, and an old page must still let somebody in.
@pages.post("/login")
@guards.password(once=False)
def submit() -> ResponseReturnValue:
    db, source, typed = service().db, request.remote_addr or "", LoginForm.in_place()
    if not typed.validate():
        return _login_page(typed), 401
    email = parse_email(typed.email.data).key or ""
    if too_many := throttle.count_attempt(db, email, source):
        return _login_page(typed, too_many), 429
    with db.read() as conn:
        staff = find_staff(conn, email)
    if not password_fits(staff, typed.password.data) or staff is None:
        return _login_page(typed, "That e-mail address and password do not match."), 401
    if staff.totp_secret:
        # Nothing is forgiven yet, or whoever has the password could guess codes for ever.
        session["halfway"] = (staff.login_token, _after(TIME_FOR_A_CODE))
        return redirect(url_for(".code", next=request.args.get("next")), 303)
    throttle.forgive(db, email, source)
    return _let_in(staff, request.args.get("next", ""), browser_zone=typed.timezone.data)


@pages.route("/login/code", methods=["GET", "POST"])
@guards.password()
def code() -> ResponseReturnValue:
    db, source = service().db, request.remote_addr or ""
    token, ends = session.get("halfway", ("", 0))
    if _is_past(ends) or (staff := _active_staff(token)) is None:
        return _start_again("Give your password again.")
    keys, typed = service().signing_keys, CodeForm.in_place()
    page = partial(render_template, "auth/code.html", form=typed, unreadable=totp_secrets.is_unreadable(staff, keys))
    if request.method != "POST":
        return page()
    if not typed.validate():
        return page(), 401
    if too_many := throttle.count_attempt(db, staff.email, source):
        typed.notice = too_many
        return page(), 429
    with db.write() as conn:
        if recovery_codes.spend_code(conn, staff, typed.code.data):
            left = count_of(recovery_codes.present_set(conn, staff).unused, "recovery code")
            flash(f"You have {left} left. Under Your account you can make new ones, or set up another phone.", "warn")
        elif not totp.spend_code(conn, staff, typed.code.data, keys):
            typed.code.errors = ["That code is wrong or used. Try the next one."]
            return page(), 401
    throttle.forgive(db, staff.email, source)
    return _let_in(staff, request.args.get("next", ""))


@pages.get("/login/sso")
@guards.public("leads to the identity provider")
def to_provider() -> ResponseReturnValue:
    session["wanted"] = request.args.get("next", "")[:500]
    try:
        return redirect(_authorization_url())
    except oidc.FAULTS as fault:
        return _start_again(_sso_problem(fault))


def begin_connecting() -> ResponseReturnValue:
    """Sends a member of staff who has just given their password to the provider, to connect their identity."""
    state = secrets.token_urlsafe(24)
    try:
        url = _authorization_url(state=state)
    except oidc.FAULTS as fault:
        return _back_to_account(_sso_problem(fault))
    ends = _after(TIME_TO_CONNECT)
    session["connecting"] = {"state": state, "session": member().session_token, "ends": ends, "url": url}
    return redirect(url_for("login.connecting"), 303)


@pages.get("/login/sso/connect")
@guards.staff(Permission.LOG_IN)
def connecting() -> ResponseReturnValue:
    """A page with a link, because our Content-Security-Policy does not let a form be redirected to another site."""
    begun = session.get("connecting", {})
    if begun.get("session") != member().session_token:
        return redirect(url_for("account.index"))
    return render_template("auth/to_provider.html", url=begun["url"])


@pages.get("/login/sso/callback")
@guards.public("the identity provider's answer, checked against this browser's own request")
def from_provider() -> ResponseReturnValue:
    if "connecting" in session and session["connecting"]["state"] == request.args.get("state"):
        return _finish_connecting(session.pop("connecting"))
    try:
        staff = sso.staff_for(service(), _identity())
    except UserError as refusal:
        return _start_again(refusal.message)
    except oidc.FAULTS as fault:
        return _start_again(_sso_problem(fault))
    return _let_in(staff, session.pop("wanted", ""), by_sso=True)


def _finish_connecting(begun: Json) -> ResponseReturnValue:
    if not current_user.is_authenticated or member().session_token != begun["session"]:
        return _start_again("The log-in that began to connect single sign-on has ended. Nothing was connected.")
    if _is_past(begun["ends"]):
        return _back_to_account("That took too long, so nothing was connected. Try again.")
    try:
        identity = _identity()
        sso.connect(service(), member().staff, identity)
    except UserError as refusal:
        return _back_to_account(refusal.message)
    except oidc.FAULTS as fault:
        return _back_to_account(_sso_problem(fault))
    whose = identity.stated_email.address or "your identity"
    return _back_to_account(f"Single sign-on is connected to {whose}.", "good")


@pages.post("/logout")
@guards.staff(Permission.LOG_IN)
def logout() -> ResponseReturnValue:
    with service().db.write() as conn:
        sessions.end_session(conn, member().session_token)
    logout_user()
    return redirect(url_for("login.form"), 303)


def _let_in(staff: Staff, wanted: str, *, by_sso: bool = False, browser_zone: str = "") -> ResponseReturnValue:
    # The browser's own zone is the best first guess.
    zone = staff.timezone or clock.zone_names().get(browser_zone.lower())
    replaced = current_user.get_id()
    with service().db.write() as conn:
        conn.execute(update(Staff).where(Staff.id == staff.id).values(last_login_at=clock.now(), timezone=zone))
        audit.record(
            conn, staff.email, Action.STAFF_LOGGED_IN_BY_SSO if by_sso else Action.STAFF_LOGGED_IN, staff.email
        )
        if replaced:
            # This browser could never log out of its earlier session again.
            sessions.end_session(conn, replaced)
        token = sessions.start_session(conn, staff, sessions.SSO_LIFETIME if by_sso else sessions.PASSWORD_LIFETIME)
    session.permanent = True
    session.pop("halfway", None)
    login_user(Member(staff, token))
    return redirect(wanted if wanted.startswith("/admin/") and wanted.isprintable() else home_url(), 303)


def _back_to_account(message: str, tone: str = "bad") -> ResponseReturnValue:
    flash(message, tone)
    return redirect(url_for("account.index"), 303)


def _start_again(problem: str) -> ResponseReturnValue:
    flash(problem, "bad")
    # So that the next try still leads to the page that they wanted, which may hold what they typed.
    wanted = request.args.get("next") or session.pop("wanted", None)
    return redirect(url_for("login.form", next=wanted or None), 303)


def _sso_client() -> Any:
    return current_app.extensions.get("sso") or abort(404, "Single sign-on is not set up.")


def _authorization_url(**parameters: str) -> str:
    return str(_sso_client().authorize_redirect(f"{service().public_url}/login/sso/callback", **parameters).location)


def _identity() -> oidc.Identity:
    return oidc.Identity(_sso_client(), _sso_client().authorize_access_token())


def _sso_problem(fault: Exception) -> str:
    """Logs the fault, and returns a sentence for the person."""
    # Only its kind and code: the text may quote a token.
    log.warning("Single sign-on failed: %s %.60r", type(fault).__name__, getattr(fault, "error", ""))
    if isinstance(fault, OSError):
        return "The identity provider is not answering as it should. Try again in a moment."
    return "Single sign-on was refused or could not be verified. Try again; the server's log says why."


def _active_staff(token: str) -> Staff | None:
    with service().db.read() as conn:
        return row(conn, select(Staff).where(Staff.login_token == token, Staff.active))


def _after(duration: timedelta) -> float:
    return (clock.real_now() + duration).timestamp()


def _is_past(moment: float) -> bool:
    return moment <= clock.real_now().timestamp()
