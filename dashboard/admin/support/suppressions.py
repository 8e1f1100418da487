"""The Suppressions screen."""

from typing import Any

from flask import flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, Select, select

from dashboard.admin.periods import TimeRangeForm
from dashboard.admin.record_list import RecordList
from dashboard.admin.support import forms
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, member, service
from dashboard.web.forms import fields
from pipeline.base.search_text import SearchText, read_search
from pipeline.base.words import count_of
from pipeline.models.tracking import Suppression
from pipeline.recipients.suppressions import SuppressionFilter, add_suppression, get_suppressions, other_reasons
from pipeline.support import lifting
from templates_store.base.errors import Invalid, NotFound
from templates_store.base.orm import Json


class SuppressionFilterForm(TimeRangeForm):
    q = fields.Text("Address or @domain", type="search")
    reason = fields.Select("Reason", wording.SUPPRESSIONS, blank="Any")
    words = fields.Text("Server's words")

    @property
    def wanted(self) -> SuppressionFilter:
        return SuppressionFilter(
            self.reason.data, self.q.data or "", self.words.data or "", self.since.data, self.until.data
        )


class SuppressionsView(RecordList):
    title, slug = "Suppressions", "suppressions"
    model, list_template, filter_form = Suppression, "admin/suppressions.html", SuppressionFilterForm
    permission, export_permission = Permission.SEE_PEOPLE, Permission.IMPORT_LISTS
    column_list = ("address", "reason", "note")
    column_export_list = (*column_list, "created_at")
    column_labels = {"note": "Evidence", "created_at": "Since"}
    column_default_sort, tie_breakers = ("created_at", True), ("address_hash",)

    def query(self, wanted: SuppressionFilterForm, search: SearchText) -> Select[Any]:
        return select(Suppression).where(*wanted.wanted.conditions())

    def page_values(self, conn: Connection, records: list[Suppression]) -> Json:
        return {"others": other_reasons(conn, records), "form": forms.SuppressForm(url_for(".add"))}

    @expose("/add", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def add(self) -> ResponseReturnValue:
        form = forms.SuppressForm.submitted()
        pasted = read_search(form.address.data).addresses
        address = pasted[0] if len(pasted) == 1 else form.address.data
        with service().db.write() as conn:
            added = add_suppression(conn, address, "manual", form.note.data, actor())
        if added:
            flash(f"Nothing more will be sent to {address}.", "good")
        else:
            flash(f"{address} had been suppressed by hand already. Your note is in the audit log.", "info")
        return self.go()

    @expose("/lift", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def lift(self) -> ResponseReturnValue:
        form = forms.LiftForm.submitted()
        address = form.address.data
        try:
            lifted = lifting.lift(
                service(),
                address,
                form.note.data,
                actor(),
                as_admin=member().is_admin,
                reason=form.reason.data or _only_reason(address),
                shown_id=request.args.get("shown", type=int),
            )
            _report(f"The suppression of {address} is lifted", lifted)
            if labels := [f"“{wording.SUPPRESSIONS[each.reason].label}”" for each in lifted.remaining]:
                flash(f"{address} is still suppressed as {' and '.join(labels)}.", "warn")
        except NotFound:
            flash(f"{address} is no longer suppressed for that reason.", "info")
        if message_id := request.args.get("message_id"):
            return self.go("messages.show", message_id=message_id)
        if recipient_id := request.args.get("recipient_id"):
            return self.go("people.show", recipient_id=recipient_id, template=request.args.get("template"))
        return self.go()

    @expose("/incident")
    @guards.staff(Permission.HELP_PEOPLE)
    def incident(self) -> str:
        filters, limit = SuppressionFilterForm.from_query(), lifting.TOGETHER_LIMIT
        filters.raise_errors()
        with service().db.read() as conn:
            found = lifting.incident(conn, filters.wanted)
        form = forms.LiftTogetherForm()
        return self.render("admin/suppressions_incident.html", found=found[:limit], more=len(found) > limit, form=form)

    @expose("/incident", methods=["POST"])
    @guards.staff(Permission.HELP_PEOPLE)
    def lift_together(self) -> ResponseReturnValue:
        form = forms.LiftTogetherForm.submitted()
        lifted = lifting.lift_together(service(), form.row.data, form.note.data, actor())
        _report(f"{count_of(lifted.count, 'suppression is', 'suppressions are')} lifted", lifted)
        if still := len({each.address_hash for each in lifted.remaining}):
            flash(f"{count_of(still, 'address is', 'addresses are')} still suppressed for another reason.", "warn")
        if changed := len(form.row.data) - lifted.count:
            flash(f"{changed:,} had changed since you saw the list, and stayed as they are.", "warn")
        return self.go()


def _only_reason(address: str) -> str:
    """For a form that names no reason, such as one on a page that was opened before an upgrade."""
    with service().db.read() as conn:
        held = get_suppressions(conn, address)
    if len(held) > 1:
        raise Invalid("This address is suppressed for several reasons. Reload the page and choose the one to lift.")
    return held[0].reason


def _report(done: str, lifted: lifting.Lifted) -> None:
    failed = {wording.PROVIDERS[name]: problem for name, problem in lifted.at_providers.items() if problem}
    for provider, problem in failed.items():
        advice = f"Until it is removed from {provider}'s own lists, {provider} may drop the mail."
        flash(f"{done} here, but not at {provider} ({problem}). {advice}", "warn")
    if not failed:
        places = " and ".join(wording.PROVIDERS[name] for name in lifted.at_providers)
        flash(f"{done}, here and at {places}." if places else f"{done}.", "good")
