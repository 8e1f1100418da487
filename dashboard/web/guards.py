"""Guards, by which every route states who may call it. A route without one is refused to everybody."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from flask import abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user

from dashboard.staff.roles import Permission
from dashboard.web.context import member, service
from dashboard.web.forms import submissions
from pipeline.runtime.api_keys import Scope, actor_of, find_key
from templates_store.base.errors import Forbidden, Invalid

View = TypeVar("View", bound=Callable[..., Any])


@dataclass(frozen=True)
class Guard:
    """A decorator for views. `check` raises, or returns a response, to keep the caller out."""

    kind: str
    check: Callable[[], ResponseReturnValue | None]
    needs: str = ""
    max_bytes: int | None = None
    """For a route that takes more than the usual 5 MB."""

    def __call__(self, view: View) -> View:
        view.guard = self  # type: ignore[attr-defined]
        return view


def public(why: str) -> Guard:
    return Guard("public", lambda: None, why)


def staff(permission: Permission, max_bytes: int | None = None) -> Guard:
    """Requires a log-in with this permission, and a CSRF token on anything but a read. A form acts only once."""

    def check() -> ResponseReturnValue | None:
        if not current_user.is_authenticated:
            if wants_json():
                abort(401, "Your log-in has expired. Log in again.")
            if is_read():
                return redirect(url_for("login.form", next=request.full_path.rstrip("?")))
            return submissions.send_to_log_in()
        if not member().may(permission):
            raise Forbidden("Your role does not include this. An admin can change that on the Staff page.")
        g.actor = member().email
        return None if is_read() else submissions.admit()

    return Guard("staff", check, permission, max_bytes)


def password(*, once: bool = True) -> Guard:
    """For the log-in pages, which check a password, a code or a link themselves."""
    return Guard("password", lambda: None if is_read() else submissions.admit_stranger(once=once))


def api_key(scope: Scope, max_bytes: int | None = None) -> Guard:
    def check() -> None:
        key = find_key(service().db, bearer_token())
        if key is None:
            abort(401, "Send a valid API key as `Authorization: Bearer KEY`.")
        if scope not in key.scopes:
            raise Forbidden(f"This key lacks the scope `{scope}`.")
        g.actor, g.scopes = actor_of(key), key.scopes

    return Guard("api_key", check, scope, max_bytes)


def key_has(scope: Scope) -> bool:
    """For a route that `api_key` guards, and that shows more to a key with a further scope."""
    return scope in g.scopes


def bearer_token() -> str:
    scheme, _, token = request.headers.get("Authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def is_read() -> bool:
    return request.method in ("GET", "HEAD", "OPTIONS")


def wants_json() -> bool:
    machine = request.path.startswith(("/api/", "/webhooks/", "/inbox/", "/healthz", "/metrics"))
    return machine or request.is_json or request.accept_mimetypes.best == "application/json"


def check_csrf() -> None:
    if not is_read():
        current_app.extensions["csrf"].protect()


def enforce() -> ResponseReturnValue | None:
    """Runs the route's guard. It is called before every request."""
    if request.endpoint is None:
        return None
    if request.method == "HEAD":
        # It skips the CSRF check as GET does, so no view may take it for a submission. The body is still left off.
        request.method = "GET"
    guard: Guard | None = getattr(current_app.view_functions[request.endpoint], "guard", None)
    if guard is None:
        abort(403, "This route has no guard.")
    if guard.max_bytes:
        request.max_content_length = guard.max_bytes
    _refuse_nul(request.path, *request.args.values())
    if (refusal := guard.check()) is not None:
        return refusal
    if guard.kind == "staff":
        _refuse_nul(*request.form.values())
    return None


def _refuse_nul(*texts: str) -> None:
    # PostgreSQL cannot even compare a text that holds one.
    if any("\0" in text for text in texts):
        raise Invalid("The request holds a NUL character.")
