"""The preference centre. It is plain forms, and needs no script."""

from contextlib import suppress
from typing import NamedTuple

from flask import Blueprint, Response, request
from sqlalchemy import Connection

from dashboard.public.forms import ChoicesForm, PageForm, UndoForm
from dashboard.public.visit import (
    browser_locales,
    explain_faults,
    greet,
    notice,
    show,
    signed_link,
    visiting_link,
    visitor_locale,
)
from dashboard.public.zones import usual_zone, zone_labels
from dashboard.web.context import service
from pipeline.base import clock
from pipeline.base.links import NOBODY
from pipeline.models.recipients import Recipient
from pipeline.recipients.categories import list_categories
from pipeline.recipients.category_flags import get_flags
from pipeline.recipients.consents import without_new_yeses
from pipeline.recipients.later_refusals import sparing_later_refusals
from pipeline.recipients.opt_outs import preferences_in_force
from pipeline.recipients.suppressions import suppressed
from pipeline.support.muting import muted_threads
from pipeline.support.self_service import (
    LinkHolder,
    PreferenceEdit,
    apply_edit,
    by_link,
    coming_back,
    find_link_holder,
    is_on,
    leave,
    mark_unsubscribed,
)
from templates_store.base.errors import Invalid
from templates_store.documents.channels import CHANNELS

routes = Blueprint("preferences", __name__)
routes.after_request(explain_faults)

FORMS = {"save": ChoicesForm, "undo": UndoForm, "leave": PageForm, "return": PageForm}
OUTCOMES = {"save": "saved", "undo": "undone", "leave": "left", "return": "returned"}


class Outcome(NamedTuple):
    word: str = ""
    undo: PreferenceEdit | None = None


@routes.route("/preferences/", methods=["GET", "POST"], defaults={"token": ""})
@routes.route("/preferences/<path:token>", methods=["GET", "POST"])
@signed_link(unsubscribes=False)
def centre(token: str) -> Response:
    handle = visiting_link().handle
    with service().db.read() as conn:
        holder = find_link_holder(conn, handle)
        greet(conn, holder)
    if handle == NOBODY:
        return _page(None, Outcome())
    if holder is None or request.method != "POST":
        return _page_for(holder, Outcome())
    action = request.form.get("action", "")
    form = FORMS.get(action, PageForm)(request.form)
    if action in FORMS and form.validate():
        with suppress(Invalid):
            return _page_for(*_submit(action, form))
    return _page_for(holder, Outcome("not_saved"), form if isinstance(form, ChoicesForm) else None)


def _submit(action: str, form: PageForm) -> tuple[LinkHolder | None, Outcome]:
    link = visiting_link()
    with service().db.write() as conn:
        if action == "leave":
            mark_unsubscribed(conn, link)
        if (holder := find_link_holder(conn, link.handle, lock=True)) is None:
            return None, Outcome()
        outcome = _apply(conn, holder, action, form)
        return find_link_holder(conn, link.handle), outcome


def _apply(conn: Connection, holder: LinkHolder, action: str, form: PageForm) -> Outcome:
    recipient, origin = holder.recipient, by_link(conn, visiting_link())
    if action == "leave":
        return Outcome("left", leave(conn, holder, origin))
    if holder.may_only_refuse:
        raise Invalid("This link can only unsubscribe.")
    preferences, opt_in = preferences_in_force(conn, recipient), get_flags(conn).opt_in
    if isinstance(form, ChoicesForm):
        asked = form.edit(preferences, recipient, opt_in)
    elif isinstance(form, UndoForm):
        asked = form.edit.model_copy(update={"patch": without_new_yeses(conn, recipient, form.edit.patch)})
    else:
        asked = coming_back(conn, recipient)
    patch = sparing_later_refusals(conn, recipient, asked.patch, form.shown)
    undo = apply_edit(conn, recipient.id, PreferenceEdit(patch=patch, timezone=asked.timezone), origin)
    if patch != asked.patch:
        return Outcome("stays_off", undo)
    if isinstance(form, ChoicesForm) and not undo:
        # The second tap of two finds nothing left to change, and it is the one whose answer is shown.
        undo = form.undo(preferences, opt_in)
    return Outcome(OUTCOMES[action], None if action == "undo" else undo)


def _page_for(holder: LinkHolder | None, outcome: Outcome, refused: ChoicesForm | None = None) -> Response:
    if holder is None:
        return notice("erased")
    if holder.may_only_refuse:
        return show("public/merged.html", 403 if outcome.word == "not_saved" else 200, outcome=outcome.word)
    return _page(holder.recipient, outcome, refused)


def _page(recipient: Recipient | None, outcome: Outcome, refused: ChoicesForm | None = None) -> Response:
    """After a refusal it shows the present choices, with what the person altered over them."""
    shown_at = refused.shown if refused else clock.now()
    with service().db.read() as conn:
        preferences = preferences_in_force(conn, recipient) if recipient else {}
        categories = [each for each in list_categories(conn, visitor_locale()) if not each.hidden]
        muted = muted_threads(conn, recipient) if recipient else {}
        blocked = bool(recipient and recipient.email_key and suppressed(conn, {recipient.email_key}))
    hours, zone = preferences.get("quiet_hours", {}), (recipient and recipient.timezone) or ""
    digests, opt_in = preferences.get("digests", {}), {each.key for each in categories if each.opt_in}
    # Quiet hours and digests that were set without a zone are in UTC, and the page must say so.
    suggested = "" if zone or hours or digests else usual_zone(visitor_locale(), browser_locales())
    picked = zone or suggested
    if refused and not refused.timezone.errors and refused.timezone.data != refused.was_timezone.data:
        picked, suggested = refused.timezone.data, refused.suggested_timezone.data
    return show(
        "public/preferences.html",
        422 if outcome.word == "not_saved" else 200,
        is_sample=recipient is None,
        categories=categories,
        channels=[
            name for name in CHANNELS if any(name in each.channels and not each.mandatory for each in categories)
        ],
        is_on=lambda category, channel: is_on(preferences, category, channel, opt_in),
        stored_digests=digests,
        digests=digests | (refused.altered_digests if refused and not refused.digest.errors else {}),
        muted=muted,
        unmuting=refused.unmute.data if refused else [],
        switched=refused.switched if refused else {},
        errors={field.name: field.errors[0] for field in refused or () if field.errors},
        stored_hours=hours,
        hours=hours | (refused.altered_times if refused else {}),
        zone={
            "stored": zone,
            "picked": picked,
            "suggested": suggested,
            "is_guess": not (zone or hours or digests or refused),
        },
        zone_labels=zone_labels,
        blocked=blocked,
        outcome=outcome.word,
        undo=outcome.undo,
        shown_at=shown_at,
    )
