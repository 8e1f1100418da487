"""Presents errors: `{"code", "message", "detail"}` for programs, and a page with a sentence for people."""

import logging
from http import HTTPStatus
from typing import Any

from apiflask import HTTPError
from flask import Flask, Response, current_app, jsonify, make_response, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_login import current_user
from flask_wtf.csrf import CSRFError
from werkzeug.exceptions import BadRequestKeyError, HTTPException, MethodNotAllowed

from dashboard.web.forms import submissions
from dashboard.web.forms.problems import in_words
from dashboard.web.guards import is_read, wants_json
from pipeline.base.db import UNAVAILABLE
from pipeline.feed.pages import CursorExpired
from pipeline.tracking.receipt_faults import ReceiptsPutOff
from templates_store.base.errors import Conflict, Forbidden, Invalid, NotFound, TooLarge, UserError
from templates_store.base.orm import Json

STATUSES: dict[type[UserError], int] = {
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    CursorExpired: 410,
    TooLarge: 413,
    ReceiptsPutOff: 503,
}
CODES = {413: "too_large", 422: "invalid", 429: "too_many_requests", 500: "internal", 503: "unavailable"}
DATABASE_AWAY = "The database is not answering. Try again in a moment."
log = logging.getLogger(__name__)


def status_of(refusal: UserError) -> int:
    return next((status for kind, status in STATUSES.items() if isinstance(refusal, kind)), 422)


def code_of(status: int) -> str:
    return CODES.get(status) or HTTPStatus(status).name.lower()


def as_refusal(error: HTTPError) -> UserError:
    """Converts APIFlask's report of an invalid body or query into our own error."""
    (problems,) = dict(error.detail).values()
    return Invalid.fields({name.replace("_schema", "body"): texts for name, texts in problems.items()})


def error_response(status: int, message: str, detail: Json | None = None) -> Response:
    if wants_json():
        response = jsonify(code=code_of(status), message=message, detail=detail or {})
    else:
        response = make_response(_error_page(status, message))
    response.status_code = status
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    if status in (429, 503):
        response.headers["Retry-After"] = "5"
    return response


def _error_page(status: int, message: str) -> str:
    """Staff keep their navigation, unless the fault is ours: the navigation needs the database."""
    if status >= 500 or not request.path.startswith("/admin/") or not current_user.is_authenticated:
        return render_template("error.html", status=status, message=message)
    screen = _screen() or current_app.extensions["admin"][0].index_view
    return render_template("admin/error.html", status=status, message=message, admin_view=screen)


def _screen() -> Any:
    return current_app.extensions["screens"].get(request.path.removeprefix("/admin/").partition("/")[0])


def _refused(refusal: UserError) -> ResponseReturnValue:
    status = status_of(refusal)
    sent_back = None if wants_json() else submissions.refuse(refusal, status)
    return sent_back or error_response(status, refusal.message if wants_json() else in_words(refusal), refusal.detail)


def _http_error(error: HTTPException) -> ResponseReturnValue:
    message = error.description or ""
    if error.code == 413:
        message = f"The request is over the limit of {(request.max_content_length or 0) // 2**20} MB."
        if not wants_json() and (sent_back := submissions.refuse_unread(message)):
            return sent_back
    elif isinstance(error, CSRFError):
        message = "This form has expired. Go back, reload the page and try again."
    elif isinstance(error, BadRequestKeyError):
        return _refused(Invalid(f"The request lacks “{error.args[0]}”. Open the page afresh and try again."))
    elif error.code == 405 and is_read() and not wants_json() and request.path.startswith(("/admin/", "/logout")):
        # The address of a form, from the browser's history.
        index = f"{_screen().slug}.index" if _screen() else ""
        return redirect(url_for(index if index in current_app.view_functions else "admin.index"))
    elif isinstance(error, MethodNotAllowed) and wants_json():
        methods = sorted(set(error.valid_methods or ()) - {"HEAD", "OPTIONS"})
        message = f"This address takes {' or '.join(methods)}, not {request.method}."
    elif error.code == 404 and request.endpoint is None:
        message = "There is nothing at this address."
    response = error_response(error.code or 500, message)
    response.headers.extend((name, value) for name, value in error.get_headers() if name == "Allow")
    return response


def _database_away(error: Exception) -> Response:
    log.warning("The database did not answer: %s", type(getattr(error, "orig", error)).__name__)
    return error_response(503, DATABASE_AWAY)


def handle_errors(app: Flask) -> None:
    app.register_error_handler(UserError, _refused)
    app.register_error_handler(HTTPError, lambda error: _refused(as_refusal(error)))
    app.register_error_handler(HTTPException, _http_error)
    for kind in UNAVAILABLE:
        app.register_error_handler(kind, _database_away)
