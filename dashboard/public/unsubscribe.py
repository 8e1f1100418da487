"""The address in `List-Unsubscribe` (RFC 8058). Only a POST changes anything, since scanners open every link."""

from flask import Blueprint, Response, request

from dashboard.public.forms import UnsubscribeForm
from dashboard.public.visit import explain_faults, greet, notice, show, signed_link, visiting_link, visitor_locale
from dashboard.web.context import service
from pipeline.base import clock
from pipeline.base.links import NOBODY, Link
from pipeline.recipients.categories import list_categories, name_from_key
from pipeline.recipients.opt_outs import preferences_in_force
from pipeline.support.self_service import (
    CONFIRMED_LINK,
    ONE_CLICK,
    PreferenceEdit,
    find_link_holder,
    is_on,
    unsubscribe,
)

routes = Blueprint("unsubscribe", __name__)
routes.after_request(explain_faults)


@routes.route("/unsubscribe/", methods=["GET", "POST"], defaults={"token": ""})
@routes.route("/unsubscribe/<path:token>", methods=["GET", "POST"])
@signed_link(unsubscribes=True)
def page(token: str) -> Response:
    link, undo = visiting_link(), PreferenceEdit()
    with service().db.read() as conn:
        holder = find_link_holder(conn, link.handle)
        greet(conn, holder)
        preferences = preferences_in_force(conn, holder.recipient) if holder and not holder.may_only_refuse else {}
        categories = list_categories(conn, visitor_locale())
    if link.handle == NOBODY:
        return notice("test")
    if holder is None:
        return notice("erased")
    known = {each.key: each.name for each in categories}
    opt_in = {each.key for each in categories if each.opt_in and not holder.may_only_refuse}
    already_off = [category for category in link.categories if not is_on(preferences, category, link.channel, opt_in)]
    # The mere lack of a yes is no refusal on record, and would end with the category's opt-in.
    has_refused = not any(is_on(preferences, category, link.channel) for category in link.categories)
    # Also when it is already off, since the address may have been subscribed again under another id.
    if request.method == "POST":
        form = UnsubscribeForm(request.form)
        with service().db.write() as conn:
            undo = unsubscribe(conn, link, CONFIRMED_LINK if form.confirmed.data else ONE_CLICK)
        if form.confirmed.data and not undo:
            # The second tap of two finds nothing left to change, and it is the one whose answer is shown.
            undo = form.undo(link.categories, link.channel, opt_in)
    return show(
        "public/unsubscribe.html",
        names=[known.get(key) or name_from_key(key) for key in link.categories],
        channel=link.channel,
        already_off=already_off,
        done=request.method == "POST" or has_refused,
        undo=None if holder.may_only_refuse else undo,
        shown_at=clock.now(),
        may_only_refuse=holder.may_only_refuse,
        centre_token=service().links.token(Link(link.handle, message_id=link.message_id, brand=link.brand)),
    )
