"""The page behind `mute_url`. Only a POST changes anything, since scanners open every link."""

from flask import Blueprint, Response, request

from dashboard.public.visit import explain_faults, greet, notice, show, signed_link, visiting_link
from dashboard.web.context import service
from pipeline.base import clock
from pipeline.base.links import NOBODY, Link
from pipeline.support.muting import mute, thread_name
from pipeline.support.self_service import PreferenceEdit, find_link_holder

routes = Blueprint("mute", __name__)
routes.after_request(explain_faults)


@routes.route("/mute/", methods=["GET", "POST"], defaults={"token": ""})
@routes.route("/mute/<path:token>", methods=["GET", "POST"])
@signed_link(unsubscribes=False)
def page(token: str) -> Response:
    link = visiting_link()
    with service().db.read() as conn:
        holder = find_link_holder(conn, link.handle)
        greet(conn, holder)
        name = thread_name(conn, service(), link)
    if not link.topic:
        return notice("damaged", 404)
    if link.handle == NOBODY:
        return notice("test_mute")
    if holder is None:
        return notice("erased")
    if request.method == "POST":
        with service().db.write() as conn:
            mute(conn, service(), link)
    # The link of a merged recipient learns nothing about the one who remains.
    was_muted = not holder.may_only_refuse and link.topic in holder.recipient.preferences.get("muted", ())
    return show(
        "public/mute.html",
        name=name,
        done=request.method == "POST" or was_muted,
        undo=None if holder.may_only_refuse else PreferenceEdit(patch={"muted": {link.topic: None}}),
        shown_at=clock.now(),
        centre_token=service().links.token(Link(link.handle, message_id=link.message_id, brand=link.brand)),
    )
