"""The pages on which staff ask for a link, and choose a password with it."""

from functools import partial
from threading import Thread

from flask import Blueprint, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from dashboard.auth import throttle
from dashboard.auth.invitations import holder_of, mail_link, password_link
from dashboard.staff.accounts import SHORTEST_PASSWORD, find_staff, hash_password, set_password
from dashboard.web import guards
from dashboard.web.context import service
from dashboard.web.forms import Form, fields
from pipeline.base.addresses import parse_email
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.staff_mail import mail_providers

pages = Blueprint("passwords", __name__)


class ForgottenForm(Form):
    email = fields.Text("E-mail", required=True, type="email", autocomplete="username", autofocus="")


class NewPasswordForm(Form):
    password = fields.Password(
        "New password",
        f"At least {SHORTEST_PASSWORD} characters.",
        required=True,
        autocomplete="new-password",
        minlength=SHORTEST_PASSWORD,
    )


@pages.route("/login/forgotten", methods=["GET", "POST"])
@guards.password()
def forgotten() -> ResponseReturnValue:
    """Mails a reset link. The answer and its timing are the same whether or not the address has a log-in."""
    can_mail, form = bool(mail_providers(service())), ForgottenForm.in_place()
    page = partial(render_template, "auth/forgotten.html", can_mail=can_mail, form=form)
    if request.method != "POST" or not can_mail:
        return page()
    if not form.validate():
        return page(), 422
    email = parse_email(form.email.data).key or ""
    # Counted apart from log-ins, so that asking for links locks nobody out.
    if too_many := throttle.count_attempt(service().db, f"reset {email}", f"reset {request.remote_addr}"):
        form.notice = too_many
        return page(), 429
    with service().db.write() as conn:
        staff = find_staff(conn, email)
        # Somebody who has only single sign-on must not be able to give themselves a way round it.
        if staff and staff.active and staff.password_hash:
            audit.record(conn, "the log-in page", Action.PASSWORD_LINK_MAILED, staff.email)
            Thread(target=mail_link, args=(service(), staff, password_link(service(), staff)), daemon=True).start()
    flash("If that address logs in with a password, a link is on its way to it.", "good")
    return redirect(url_for("login.form"), 303)


@pages.route("/login/password/<token>", methods=["GET", "POST"])
@guards.password()
def choose(token: str) -> ResponseReturnValue:
    """Sets a password from a link. It does not log the person in, so a link is no way round their two-step code."""
    with service().db.read() as conn:
        staff = holder_of(conn, service(), token)
    form, password_hash = NewPasswordForm.in_place(), None
    if staff is None or request.method != "POST":
        return render_template("auth/password.html", staff=staff, form=form), 200 if staff else 410
    with form.catching():
        form.check()
        password_hash = hash_password(form.password.data)
    if password_hash is None:
        return render_template("auth/password.html", staff=staff, form=form), 422
    with service().db.write() as conn:
        if holder_of(conn, service(), token, lock=True) is None:
            return render_template("auth/password.html", staff=None), 410
        set_password(conn, staff, password_hash, staff.email)
        throttle.forget(conn, staff.email)
    flash("Your password is set. Log in with it.", "good")
    return redirect(url_for("login.form"), 303)
