"""The Overview screen: the charts, or the first steps on a new installation."""

from dataclasses import replace
from heapq import nlargest
from typing import Any

from flask import Flask, Response, flash
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, select

from dashboard.admin.monitor.charts import export, measures
from dashboard.admin.monitor.charts.figures import Figures
from dashboard.admin.monitor.charts.markers import described
from dashboard.admin.monitor.charts.view import View
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, member, service
from dashboard.web.forms import show_once, shown_once
from pipeline.authoring import publishing
from pipeline.base.settings import CAPTURE
from pipeline.messages.lookup import MessageFilter
from pipeline.models.events import Event
from pipeline.models.tracking import Rollup
from pipeline.monitoring.backlog import worst_by_step
from pipeline.monitoring.markers import markers_in
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.runtime.api_keys import SCOPES, create_key, list_keys
from pipeline.tracking import series
from pipeline.tracking.link_clicks import MOST_LINKS, LinkClicks, clicks_by_link
from pipeline.tracking.series import Tally, confirming_providers
from templates_store.base.errors import Conflict
from templates_store.base.orm import Json
from templates_store.files.starters import STARTERS
from templates_store.store.drafts import get_template, list_template_entries, template_names

DOMAINS_SHOWN = 50


class OverviewView(Screen):
    title, slug = "Overview", "admin"

    @expose("/")
    @guards.staff(Permission.LOG_IN)
    def index(self) -> ResponseReturnValue:
        # Asked for first, so that a key is shown even if an event has come in since it was made.
        new_key = shown_once("first key")
        with service().db.read() as conn:
            if new_key or (conn.scalar(select(Event.id).limit(1)) is None and not _has_history(conn)):
                if not member().is_admin:
                    return self.render("admin/nothing_sent.html")
                return self.render("admin/first_steps.html", new_key=new_key, **_first_steps(conn))
            view, confirming = _view(conn), confirming_providers(service())
            return self._charts(conn, "admin/overview.html", view, confirming=confirming, links=_links(conn, view))

    @expose("/speed")
    @guards.staff(Permission.SEE_CHARTS)
    def speed(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            view = _view(conn)
            samples = worst_by_step(conn, view.selection, view.period.edges)
            return self._charts(conn, "admin/charts/speed.html", view, samples=samples, latency=series.latency)

    @expose("/by-template")
    @guards.staff(Permission.SEE_CHARTS)
    def by_template(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            view = _view(conn)
            tallies = series.by_template(conn, view.selection, confirming_providers(service()))
            shown = sorted(tallies.items(), key=_weight, reverse=True)
            return self._tab(conn, "admin/charts/templates.html", view, shown=shown)

    @expose("/domains")
    @guards.staff(Permission.SEE_CHARTS)
    def domains(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            view = _view(conn)
            tallies = series.by_domain(conn, view.selection, confirming_providers(service()))
            shown = nlargest(DOMAINS_SHOWN, tallies.items(), key=_weight)
            return self._tab(conn, "admin/charts/domains.html", view, shown=shown, more=len(tallies) - len(shown))

    @expose("/totals/<any(time, queue, template, domain):by>.csv")
    @guards.staff(Permission.SEE_CHARTS)
    def totals(self, by: str) -> Response:
        view, confirming = View.checked(), confirming_providers(service())
        selection, edges = view.selection, view.period.edges
        owed = (measures.unconfirmed_at(name, f"Unconfirmed at {wording.PROVIDERS[name]}") for name in confirming)
        columns = measures.EXPORTED_BY_DOMAIN if by == "domain" else (*measures.EXPORTED, *sorted(owed))
        columns += measures.TRACKING
        with service().db.read() as conn:
            if by in ("template", "domain"):
                tallies = (series.by_domain if by == "domain" else series.by_template)(conn, selection, confirming)
                return export.totals_file(view, by.capitalize(), dict(sorted(tallies.items())), columns)
            steps = series.by_step(conn, selection, edges, confirming)
            if by == "queue":
                return export.queue_file(view, worst_by_step(conn, selection, edges), steps)
            return export.steps_file(view, steps, columns)

    def _charts(self, conn: Connection, page: str, view: View, **values: Any) -> ResponseReturnValue:
        steps = series.by_step(conn, view.selection, view.period.edges, confirming_providers(service()))
        figures = Figures(view, steps, described(markers_in(conn, view.selection), template_names(conn)))
        return self._tab(conn, page, view, figures=figures, total=series.sum_of(steps), **values)

    def _tab(self, conn: Connection, page: str, view: View, **values: Any) -> ResponseReturnValue:
        helpers = {"measures": measures, "count_in": measures.count_in, "rate_of": series.rate_of}
        helpers |= {"base_of": series.base_of, "is_unmeasured": series.is_unmeasured}
        return self.render(page, view=view, names=template_names(conn), **helpers, **values), view.status

    @expose("/starters", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def add_starters(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            taken = template_names(conn).keys()
        for key in sorted(STARTERS.keys() - taken):
            publishing.save(service(), key, STARTERS[key], actor())
            publishing.publish(service(), key, actor(), as_admin=True, note="Starter template")
        flash("The starter templates are published.", "good")
        return self.go()

    @expose("/first-key", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def first_key(self) -> ResponseReturnValue:
        with service().db.write() as conn:
            if any(not key.revoked_at for key in list_keys(conn)):
                raise Conflict("A key has been made in the meantime. You can make another under Settings › API keys.")
            show_once("first key", create_key(conn, "First key", SCOPES, actor()))
        return self.go()


def _view(conn: Connection) -> View:
    return View.from_query().minding_the_purge(conn)


def _links(conn: Connection, view: View) -> list[LinkClicks] | None:
    """None unless the view is of one template, and the reader may see its charts."""
    if "template" not in view.filters or not member().may(Permission.SEE_CHARTS):
        return None
    wanted = MessageFilter(**view.filters, since=view.period.since, until=view.period.until)
    # A digest of another template may carry this one's links.
    return clicks_by_link(conn, view.filters["template"], view.period.since, replace(wanted, template=None))


def _first_steps(conn: Connection) -> Json:
    live = [each.key for each in list_template_entries(conn) if each.is_published and not each.is_archived]
    example = get_template(conn, "welcome" if "welcome" in live else live[0]) if live else None
    call = {
        "template": example.key if example else "welcome",
        "to": [{"id": "me", "email": member().email, "name": "Eva"}],
        "data": example.draft.get("sample", {}) if example else STARTERS["welcome"].sample,
    }
    has_key = any(not key.revoked_at for key in list_keys(conn))
    providers = [name for name, spec in PROVIDER_SPECS.items() if "email" in spec.channels and name != CAPTURE]
    done = {"has_template": bool(live), "has_key": has_key}
    return done | {"call": call, "url": service().public_url, "providers": providers}


def _has_history(conn: Connection) -> bool:
    """Whether anything was ever sent. It also looks at the rollups, which outlive purged events."""
    return conn.scalar(select(Rollup.bucket).limit(1)) is not None


def _weight(named: tuple[str, Tally]) -> int:
    """Ranks a domain by size, weighting trouble, so that a small domain that refuses everything is shown."""
    tally = named[1]
    return tally["taken"] + 20 * (tally["bounced"] + tally["failed"] + tally["complained"])


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(most_links=MOST_LINKS)
