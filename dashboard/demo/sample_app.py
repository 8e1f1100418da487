"""The demo's stand-in for a customer's app, where the bell rings. Outside the demo it does not exist."""

from flask import Blueprint, abort, current_app, render_template, request

from dashboard.api.channels import inbox_token_for
from dashboard.demo.cast import VISITOR
from dashboard.demo.scenes.channels import EMAIL_AFTER_SECONDS, mention_visitor
from dashboard.web.context import service
from dashboard.web.guards import Guard, check_csrf
from pipeline.inbox.reading import find_badge
from pipeline.recipients.profiles import get_recipient
from templates_store.base.orm import Json

routes = Blueprint("sample_app", __name__, url_prefix="/demo/app")


def _check_demo() -> None:
    if not current_app.config.get("DEMO"):
        abort(404, "There is nothing at this address.")
    if request.endpoint != "sample_app.webhook":
        check_csrf()


in_demo = Guard("demo", _check_demo)


@routes.get("")
@in_demo
def page() -> str:
    return render_template("sample_app.html", visitor=VISITOR, seconds=EMAIL_AFTER_SECONDS)


@routes.get("/token")
@in_demo
def token() -> Json:
    with service().db.read() as conn:
        return inbox_token_for(get_recipient(conn, VISITOR.id)).model_dump(mode="json")


@routes.post("/webhook")
@in_demo
def webhook() -> tuple[str, int]:
    """Takes the demo's webhook, and does nothing with it."""
    return "", 204


@routes.post("/mention")
@in_demo
def mention() -> tuple[str, int]:
    """Answers 204, so that the browser stays on the page that is about to ring."""
    with service().db.read() as conn:
        badge = find_badge(conn, get_recipient(conn, VISITOR.id).handle)
    mention_visitor(service(), badge.revision if badge else 0)
    return "", 204
