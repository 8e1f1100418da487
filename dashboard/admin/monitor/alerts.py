"""The Alerts screen: alerts, their runbook, their thresholds and their routes."""

from datetime import timedelta

from flask import Flask, flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.monitor.thresholds import BRAKE_DIALS, DIALS, ThresholdsForm, defaults, form_values, values_to_save
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields
from pipeline.models.alerts import Alert
from pipeline.monitoring.alerts import lifecycle
from pipeline.monitoring.alerts.kinds import KINDS
from pipeline.monitoring.alerts.notices import notices_of, try_route
from pipeline.monitoring.alerts.notifiers import RESOLUTIONS
from pipeline.monitoring.health.status import OUTLETS, Health
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.thresholds import get_thresholds, set_thresholds
from templates_store.store.drafts import template_names

ABOUT_A_TEMPLATE = ("render_errors", "template_silent", "storm")
SNOOZES = {"1": "An hour", "8": "8 hours", "24": "A day", "168": "A week"}


class SnoozeForm(Form):
    hours = fields.Radios("For how long?", SNOOZES, required=True, default="1")


class AlertsView(Screen):
    title, slug = "Alerts", "alerts"

    @expose("/")
    @guards.staff(Permission.OPERATE)
    def index(self) -> str:
        with service().db.read() as conn:
            past = lifecycle.list_alerts(conn, request.args.get("cursor"), state="resolved")
            return self.render("admin/alerts.html", health=Health(conn, service()), page=past)

    @expose("/<alert_id>")
    @guards.staff(Permission.OPERATE)
    def show(self, alert_id: str) -> str:
        with service().db.read() as conn:
            alert, notices = lifecycle.get_alert(conn, alert_id), notices_of(conn, alert_id)
        form = SnoozeForm(self.get_url(".snooze", alert_id=alert_id))
        return self.render("admin/alert.html", alert=alert, notices=notices, outlets=OUTLETS, snooze_form=form)

    @expose("/<alert_id>/acknowledge", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def acknowledge(self, alert_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            lifecycle.acknowledge(conn, service().settings, alert_id, actor())
        flash("Everybody can see that you are on it.", "good")
        return self.go(".show", alert_id=alert_id)

    @expose("/<alert_id>/close", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def close(self, alert_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            lifecycle.close(conn, service().settings, alert_id, actor())
        flash("The alert is closed. It fires again if anything new goes wrong.", "good")
        return self.go(".show", alert_id=alert_id)

    @expose("/<alert_id>/snooze", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def snooze(self, alert_id: str) -> ResponseReturnValue:
        length = timedelta(hours=int(SnoozeForm.submitted().hours.data))
        with service().db.write() as conn:
            lifecycle.snooze(conn, alert_id, length, actor())
        return self.go(".show", alert_id=alert_id)

    @expose("/<alert_id>/wake", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def end_snooze(self, alert_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            lifecycle.snooze(conn, alert_id, timedelta(0), actor())
        return self.go(".show", alert_id=alert_id)

    @expose("/thresholds")
    @guards.staff(Permission.OPERATE)
    def thresholds(self) -> str:
        with service().db.read() as conn:
            present = get_thresholds(conn)
        form = ThresholdsForm(values=form_values(present))
        context = {"dials": DIALS, "brake_dials": BRAKE_DIALS, "defaults": defaults(service().settings)}
        return self.render("admin/alert_thresholds.html", form=form, **context)

    @expose("/thresholds", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def save_thresholds(self) -> ResponseReturnValue:
        form = ThresholdsForm.submitted()
        with service().db.write() as conn:
            set_thresholds(conn, values_to_save(form.merged(form_values(get_thresholds(conn)))), actor())
        flash("The thresholds are saved, and apply from the next check.", "good")
        return self.go(".thresholds")

    @expose("/routes")
    @guards.staff(Permission.OPERATE)
    def routes(self) -> str:
        with service().db.read() as conn:
            return self.render("admin/alert_routes.html", outlets=OUTLETS, in_use=Health(conn, service()).outlets)

    @expose("/routes/<route>/test", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def test_route(self, route: str) -> ResponseReturnValue:
        error = try_route(service(), route, actor())
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.ALERT_ROUTE_TESTED, route, error or "")
        flash(f"The test failed: {error}." if error else "The test was taken.", "bad" if error else "good")
        return self.go(".routes")

    @expose("/runbook")
    @guards.staff(Permission.OPERATE)
    def runbook(self) -> str:
        return self.render("admin/alert_runbook.html")


def alerts_for_banner() -> list[Alert]:
    """The alerts for the banner on every page, unacknowledged ones first."""
    with service().db.read() as conn:
        awake = [alert for alert in lifecycle.firing_alerts(conn) if not lifecycle.is_snoozed(alert)]
    return sorted(awake, key=lambda alert: alert.acknowledged_at is not None)


def template_of_alert(alert: Alert) -> str | None:
    """The name of the template that an alert is about, if it is about one."""
    if alert.kind not in ABOUT_A_TEMPLATE:
        return None
    with service().db.read() as conn:
        return template_names(conn).get(alert.subject)


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(
        alerts_for_banner=alerts_for_banner, alert_kinds=KINDS, is_snoozed=lifecycle.is_snoozed
    )
    app.jinja_env.globals.update(can_be_closed=lifecycle.can_be_closed, alert_resolutions=RESOLUTIONS)
    app.jinja_env.globals.update(template_of_alert=template_of_alert)
