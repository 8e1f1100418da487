"""The Failures screen: failures by cause, and replaying them."""

from dataclasses import asdict
from itertools import chain

from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from pydantic import ValidationError

from dashboard.admin.monitor.charts.view import View
from dashboard.admin.periods import HiddenMoment, TimeRangeForm
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, service
from dashboard.web.forms import fields
from dashboard.web.wording import Words
from pipeline.incidents import replay
from pipeline.incidents.failures import LATEST_READ, TROUBLED, causes_of
from pipeline.incidents.replay import REPLAYING, Replay
from pipeline.incidents.replayable import ReplayFilter
from pipeline.messages.lookup import MessageFilter
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.tasks import cancel_task, get_task
from templates_store.base.errors import Invalid
from templates_store.store.drafts import template_names

RULES_ASKED_ABOUT = 2000
RATES = {"1/1s": "1 a second", "10/1s": "10 a second", "100/1s": "100 a second", "": "As fast as possible"}
_TICK = "Tick the box to include them."
LEFT_OUT = wording.REASONS | {
    "expired": Words("Expired", "They would be out of date by now."),
    "unknown": Words("Unknown outcome", "They may have gone already.", _TICK),
    "soft_bounce": Words("Mailbox unavailable", "The provider already tried these for a while.", _TICK),
    "blocked": Words("Blocked", "The receiving side refused them.", _TICK),
    "erased": Words("Erased", "The person has been erased."),
    "resent": Words("Already sent again", "Support has sent them a copy."),
    "too_slow": Words("Too slow", "At this rate they would expire before their turn.", "Choose a faster one."),
}


class ReplayForm(TimeRangeForm):
    event = fields.Hidden()
    template = fields.Hidden()
    brand = fields.Hidden()
    channel = fields.Hidden()
    provider = fields.Hidden()
    domain = fields.Hidden()
    reason = fields.Hidden()
    cause = fields.Hidden()
    since = HiddenMoment("From")
    until = HiddenMoment("Until")
    rate = fields.Hidden()
    include_unknown = fields.Checkbox()
    include_soft_bounces = fields.Checkbox()

    def wanted(self, **defaults: str) -> ReplayFilter:
        given = {name: value for name, value in defaults.items() if not self[name].raw_data}
        given |= {name: value for name, value in self.data.items() if value}
        # An empty cause is a cause: that of the messages about which the provider said nothing.
        cause = self.cause.raw_data[0] if self.cause.raw_data else None
        try:
            return ReplayFilter.model_validate(given | {"cause": cause})
        except ValidationError as error:
            raise Invalid.of(error) from None


class FailuresView(Screen):
    title, slug = "Failures", "failures"

    @expose("/")
    @guards.staff(Permission.OPERATE)
    def index(self) -> ResponseReturnValue:
        view, domain = View.from_query("24h"), request.args.get("domain") or None
        chosen = {name: value for name, value in asdict(view.selection).items() if value}
        wanted = MessageFilter(**chosen, domain=domain)
        with service().db.read() as conn:
            causes = {status: causes_of(conn, wanted, status) for status in ("waiting", *TROUBLED)}
            context = {"replays": replay.latest_replays(conn, 5), "names": template_names(conn)}
        ends = {"since": view.period.since.isoformat(), "until": view.period.until.isoformat()}
        narrowed = {**view.filters, **ends, "domain": domain}
        shown = {"view": view, "domain": domain, "causes": causes, "narrowed": narrowed, "most": LATEST_READ}
        return self.render("admin/failures/index.html", **shown, **context), view.status

    @expose("/replay")
    @guards.staff(Permission.OPERATE)
    def preview(self) -> ResponseReturnValue:
        form = ReplayForm.from_query()
        with form.catching(), service().db.read() as conn:
            form.check()
            plan, examples = replay.preview(conn, service(), form.wanted(rate="10/1s"), RULES_ASKED_ABOUT)
            context = {"names": template_names(conn), "rates": RATES, "left_out": LEFT_OUT}
            unasked = 0 if plan.is_done else max(plan.candidates - plan.looked_at, 0)
            return self.render("admin/failures/replay.html", plan=plan, examples=examples, unasked=unasked, **context)
        flash(" ".join(["That link describes no replay.", form.notice, *chain(*form.errors.values())]), "bad")
        return self.go()

    @expose("/replay", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def start(self) -> ResponseReturnValue:
        wanted = ReplayForm.submitted().wanted()
        with service().db.read() as conn:
            running = replay.running_replay(conn, wanted)
        if running:
            flash("These messages are being replayed already. To change the rate, stop this replay first.", "info")
        return self.go(".progress", task_id=running or replay.start_replay(service(), wanted, actor()))

    @expose("/replays/<task_id>")
    @guards.staff(Permission.OPERATE)
    def progress(self, task_id: str) -> str:
        with service().db.read() as conn:
            task = get_task(conn, task_id, REPLAYING)
            context = {"names": template_names(conn), "rates": RATES, "left_out": LEFT_OUT}
        return self.render("admin/failures/progress.html", task=task, plan=Replay.model_validate(task.state), **context)

    @expose("/replays/<task_id>/stop", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def stop(self, task_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            cancel_task(conn, get_task(conn, task_id, REPLAYING).id)
            audit.record(conn, actor(), Action.REPLAY_STOPPED, task_id)
        return self.go(".progress", task_id=task_id)
