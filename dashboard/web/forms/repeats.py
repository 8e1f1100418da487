"""Makes a form that is sent twice act once, across all web processes.

The first request reserves a row that is named after the form's stamp and content, and stores its redirect there.
A repeat waits for that redirect and follows it. An answer that is no redirect, such as a download, frees the row.
"""

import hashlib
import json
import time
from contextlib import suppress
from copy import deepcopy
from datetime import timedelta

from flask import flash, g, redirect, request, session
from werkzeug import Response

from dashboard.web.context import service
from dashboard.web.forms import sealed
from dashboard.web.forms.kept import Kept, send_back
from dashboard.web.forms.stamp import here, sent_stamp
from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE
from templates_store.base.orm import Json

REMEMBERED = timedelta(days=7)
# On a double click the browser drops the first answer, with its cookie. Later, what that answer said may be untrue.
DOUBLE_CLICK_SECONDS = 10
PATIENCE_SECONDS = 25
NOT_AGAIN = "That form had been sent before, so nothing was done again."
OUTCOME_UNKNOWN = "That form had been sent before, and we cannot say yet whether it worked. Look before you try again."


def claim() -> Response | None:
    """Lets the first request through to its view, and answers a repeat."""
    if sent_stamp() is None:
        return None
    ticket = _ticket()
    while True:
        with service().db.write() as conn:
            is_first = sealed.reserve(conn, ticket, REMEMBERED)
        if is_first:
            g.claim = ticket, deepcopy(dict(session))
            return None
        if answer := _answer_to(ticket):
            return answer


def earlier_answer() -> Response | None:
    """The answer to a repeat, or None if this request is the first."""
    return _answer_to(_ticket())


def settle(response: Response) -> None:
    """Stores the first request's outcome. After a fault it is unknown, because the view may have committed."""
    if "claim" not in g:
        return
    ticket, before = g.pop("claim")
    changes = {name: value for name, value in session.items() if before.get(name) != value}
    outcome = {"location": response.location, "session": changes, "at": clock.real_now().timestamp()}
    # If this fails the answer still stands, and a repeat is told that the outcome is unknown.
    with suppress(*UNAVAILABLE), service().db.write() as conn:
        if response.location or response.status_code >= 500:
            sealed.fill(conn, ticket, outcome)
        else:
            sealed.release(conn, ticket)


def _answer_to(ticket: str) -> Response | None:
    gives_up = time.monotonic() + PATIENCE_SECONDS
    while (outcome := sealed.unseal(ticket)) == {} and time.monotonic() < gives_up:
        time.sleep(0.05)
    return None if outcome is None else _follow(outcome)


def _follow(outcome: Json) -> Response:
    if not outcome.get("location"):
        return send_back(Kept.of_request(OUTCOME_UNKNOWN, "warn"))
    if clock.real_now().timestamp() - outcome["at"] <= DOUBLE_CLICK_SECONDS:
        session.update(outcome["session"])
    else:
        flash(NOT_AGAIN, "info")
    return redirect(outcome["location"], 303)


def _ticket() -> str:
    """The same for the same copy of a form with the same content. A form that was altered after Back is a new one."""
    digest = hashlib.sha256(json.dumps([here(), sorted(request.form.lists())]).encode())
    for _, upload in request.files.items(multi=True):
        while chunk := upload.stream.read(2**20):
            digest.update(chunk)
        upload.stream.seek(0)
    return digest.hexdigest()
