"""The address in `List-Unsubscribe` (RFC 8058). Only a POST changes anything, since scanners open every link."""

from flask import Blueprint, Response, request

from dashboard.context import service
from dashboard.public.visit import notice, show, signed_link, visiting_link, visitor_locale
from pipeline.categories import list_categories, name_from_key
from pipeline.editing import trial
from pipeline.links import Link
from pipeline.own_choices import CENTRE, ONE_CLICK, Edit, find_by_handle, is_on, unsubscribe

routes = Blueprint("unsubscribe", __name__)


@routes.route("/unsubscribe/<path:token>", methods=["GET", "POST"])
@signed_link(unsubscribes=True)
def page(token: str) -> Response:
    link, undo = visiting_link(), Edit()
    if link.handle == trial.NOBODY:
        return notice("test")
    with service().db.read() as conn:
        recipient = find_by_handle(conn, link.handle)
        if recipient is None:
            return notice("erased")
        known = {each.key: each.name for each in list_categories(conn, visitor_locale(recipient))}
    done = not any(is_on(recipient.preferences, category, link.channel) for category in link.categories)
    if request.method == "POST" and not done:
        origin, done = CENTRE if "confirmed" in request.form else ONE_CLICK, True
        with service().db.write() as conn:
            undo = unsubscribe(conn, recipient.id, link, origin)
    return show(
        "public/unsubscribe.html",
        recipient,
        names=[known.get(key) or name_from_key(key) for key in link.categories],
        channel=link.channel,
        done=done,
        undo=undo,
        centre_token=service().links.token(Link(link.handle)),
    )
