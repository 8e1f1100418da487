"""Logging in and out."""

from flask import Blueprint, Flask, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue
from flask_login import LoginManager, login_user, logout_user
from sqlalchemy import select, update

from dashboard import guards
from dashboard.auth import throttle
from dashboard.auth.models import Staff
from dashboard.auth.roles import Permission
from dashboard.auth.staff import Member, find_staff, password_fits
from dashboard.context import service
from pipeline import audit, clock
from pipeline.addresses import parse_email
from templates_store.orm import row

pages = Blueprint("login", __name__)


def register(app: Flask) -> None:
    LoginManager(app, add_context_processor=False).user_loader(_load)
    app.register_blueprint(pages)


def _load(token: str) -> Member | None:
    with service().db.read() as conn:
        staff = row(conn, select(Staff).where(Staff.login_token == token, Staff.active))
    return Member(staff) if staff else None


@pages.get("/login")
@guards.public("the way in")
def form(problem: str | None = None) -> str:
    with service().db.read() as conn:
        anybody = conn.scalar(select(Staff.id).limit(1)) is not None
    return render_template("auth/login.html", problem=problem, anybody=anybody)


@pages.post("/login")
@guards.Guard("password", guards.check_csrf)
def submit() -> ResponseReturnValue:
    db, source = service().db, request.remote_addr or ""
    email = parse_email(request.form.get("email", "")).key or ""
    if not throttle.may_try(db, email, source):
        return form("Too many attempts. Wait 15 minutes and try again."), 429
    with db.read() as conn:
        staff = find_staff(conn, email)
    if not password_fits(staff, request.form.get("password", "")) or staff is None:
        return form("That e-mail address and password do not match."), 401
    throttle.forgive(db, email, source)
    return _let_in(staff)


def _let_in(staff: Staff) -> ResponseReturnValue:
    # The browser's own zone is the best first guess.
    zone = staff.timezone or clock.zone_names().get(request.form.get("timezone", "").lower())
    with service().db.write() as conn:
        conn.execute(update(Staff).where(Staff.id == staff.id).values(last_login_at=clock.now(), timezone=zone))
        audit.record(conn, staff.email, "logged in as", staff.email)
    session.permanent = True
    login_user(Member(staff))
    wanted = request.args.get("next", "")
    return redirect(wanted if wanted.startswith("/admin/") and wanted.isprintable() else url_for("admin.index"), 303)


@pages.post("/logout")
@guards.staff(Permission.LOG_IN)
def logout() -> ResponseReturnValue:
    logout_user()
    return redirect(url_for("login.form"), 303)
