"""Logging in and out: by password, with a code after it if the person has set one up, or by single sign-on."""

import logging
from datetime import timedelta
from typing import Any

from authlib.common.errors import AuthlibBaseError
from flask import Blueprint, Flask, abort, current_app, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, login_user, logout_user
from joserfc.errors import JoseError
from sqlalchemy import select, update

from dashboard import guards
from dashboard.auth import passwords, sso, throttle, totp
from dashboard.auth.models import Staff
from dashboard.auth.roles import Permission
from dashboard.auth.staff import Member, find_staff, password_fits
from dashboard.context import service
from pipeline import audit, clock
from pipeline.addresses import parse_email
from templates_store.errors import Refusal
from templates_store.orm import row

TIME_FOR_A_CODE = timedelta(minutes=10)
# However busy they are, so that a role taken away at the identity provider ends here too.
SSO_LIFETIME = timedelta(hours=12)
SSO_FAULTS = (AuthlibBaseError, JoseError, OSError, ValueError, KeyError)

pages = Blueprint("login", __name__)
log = logging.getLogger(__name__)


def register(app: Flask) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_load)
    app.register_blueprint(pages)
    app.register_blueprint(passwords.pages)
    if (settings := app.extensions["zvonek"].settings).oidc_issuer:
        app.extensions["sso"] = sso.make_client(app, settings)


def _load(token: str) -> Member | None:
    staff = None if _is_past(session.get("ends")) else _active_staff(token)
    return Member(staff) if staff else None


@pages.get("/login")
@guards.public("the way in")
def form(problem: str | None = None) -> str:
    with service().db.read() as conn:
        anybody = conn.scalar(select(Staff.id).limit(1)) is not None
    return render_template("auth/login.html", problem=problem, anybody=anybody, has_sso="sso" in current_app.extensions)


@pages.post("/login")
@guards.Guard("password", guards.check_csrf)
def submit() -> ResponseReturnValue:
    db, source = service().db, request.remote_addr or ""
    email = parse_email(request.form.get("email", "")).key or ""
    if not throttle.may_try(db, email, source):
        return form(throttle.TOO_MANY), 429
    with db.read() as conn:
        staff = find_staff(conn, email)
    if not password_fits(staff, request.form.get("password", "")) or staff is None:
        return form("That e-mail address and password do not match."), 401
    if staff.totp_secret:
        # Nothing is forgiven yet, or whoever has the password could guess codes for ever.
        session["halfway"] = (staff.login_token, _after(TIME_FOR_A_CODE))
        return redirect(url_for(".code", next=request.args.get("next")), 303)
    throttle.forgive(db, email, source)
    return _let_in(staff, request.args.get("next", ""))


@pages.route("/login/code", methods=["GET", "POST"])
@guards.Guard("password", guards.check_csrf)
def code() -> ResponseReturnValue:
    db, source = service().db, request.remote_addr or ""
    token, ends = session.get("halfway", ("", 0))
    if _is_past(ends) or (staff := _active_staff(token)) is None:
        return _start_again("Give your password again.")
    if request.method != "POST":
        return render_template("auth/code.html")
    if not throttle.may_try(db, staff.email, source):
        return render_template("auth/code.html", problem=throttle.TOO_MANY), 429
    with db.write() as conn:
        fits = totp.spend_code(conn, staff, request.form.get("code", ""))
    if not fits:
        return render_template("auth/code.html", problem="That code is wrong or used. Try the next one."), 401
    throttle.forgive(db, staff.email, source)
    return _let_in(staff, request.args.get("next", ""))


@pages.get("/login/sso")
@guards.public("leads to the identity provider")
def to_provider() -> ResponseReturnValue:
    session["wanted"] = request.args.get("next", "")[:500]
    try:
        return _sso_client().authorize_redirect(f"{service().public_url}/login/sso/callback")  # type: ignore[no-any-return]
    except SSO_FAULTS as fault:
        return _sso_failed(fault)


@pages.get("/login/sso/callback")
@guards.public("the identity provider's answer, checked against this browser's own request")
def from_provider() -> ResponseReturnValue:
    try:
        claims = _sso_client().authorize_access_token()["userinfo"]
    except SSO_FAULTS as fault:
        return _sso_failed(fault)
    try:
        staff = sso.staff_for(service().db, claims, service().settings.oidc_roles_claim)
    except Refusal as refusal:
        return _start_again(refusal.message)
    return _let_in(staff, session.pop("wanted", ""), by_sso=True)


@pages.post("/logout")
@guards.staff(Permission.LOG_IN)
def logout() -> ResponseReturnValue:
    logout_user()
    return redirect(url_for("login.form"), 303)


def _let_in(staff: Staff, wanted: str, *, by_sso: bool = False) -> ResponseReturnValue:
    # The browser's own zone is the best first guess.
    zone = staff.timezone or clock.zone_names().get(request.form.get("timezone", "").lower())
    with service().db.write() as conn:
        conn.execute(update(Staff).where(Staff.id == staff.id).values(last_login_at=clock.now(), timezone=zone))
        audit.record(conn, staff.email, "logged in as", staff.email, "By single sign-on" if by_sso else "")
    session.permanent = True
    session.pop("halfway", None)
    session["ends"] = _after(SSO_LIFETIME) if by_sso else None
    login_user(Member(staff))
    return redirect(wanted if wanted.startswith("/admin/") and wanted.isprintable() else url_for("admin.index"), 303)


def _start_again(problem: str) -> ResponseReturnValue:
    flash(problem, "bad")
    return redirect(url_for("login.form"), 303)


def _sso_client() -> Any:
    return current_app.extensions.get("sso") or abort(404, "Single sign-on is not set up.")


def _sso_failed(fault: Exception) -> ResponseReturnValue:
    # Only its kind and code: the text may quote a token.
    log.warning("Single sign-on failed: %s %.60r", type(fault).__name__, getattr(fault, "error", ""))
    if isinstance(fault, OSError):
        return _start_again("The identity provider is not answering as it should. Try again in a moment.")
    return _start_again("Single sign-on was refused or could not be verified. Try again; the server's log says why.")


def _active_staff(token: str) -> Staff | None:
    with service().db.read() as conn:
        return row(conn, select(Staff).where(Staff.login_token == token, Staff.active))


def _after(duration: timedelta) -> float:
    return (clock.now() + duration).timestamp()


def _is_past(moment: float | None) -> bool:
    return moment is not None and moment <= clock.now().timestamp()
