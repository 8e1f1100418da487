"""The first page: how sending is going, or on a new installation, how to begin."""

from collections import Counter

from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, select

from dashboard import guards
from dashboard.admin.periods import PERIODS, Period, period_of
from dashboard.admin.screen import Screen
from dashboard.auth.roles import Permission
from dashboard.context import actor, member, service
from pipeline import publishing
from pipeline.api_keys import SCOPES, create_key, list_keys
from pipeline.models.events import Event
from pipeline.status import TAKEN
from pipeline.tracking.rollups import Selection
from templates_store.drafts import list_templates
from templates_store.orm import Json
from templates_store.starters import STARTERS

# Name, the measures it adds up, and the filter that lists the same messages.
FIGURES = (
    ("Sent", TAKEN, {"status": ",".join(TAKEN)}),
    ("Delivered", ("delivered",), {"status": "delivered"}),
    ("Opened", ("opened",), {"mark": "opened"}),
    ("Failed", ("failed",), {"status": "failed"}),
    ("Bounced", ("bounced",), {"status": "bounced"}),
)


class OverviewView(Screen):
    title, slug, icon = "Overview", "admin", "layout-dashboard"

    @expose("/")
    @guards.staff(Permission.LOG_IN)
    def index(self, new_key: str | None = None) -> str:
        period = period_of(request.args.get("period", "14d"), member().zone)
        with service().db.read() as conn:
            if conn.scalar(select(Event.id).limit(1)) is None:
                return self.render("admin/first_steps.html", new_key=new_key, **_first_steps(conn))
            steps = period.series(conn, Selection(period.edges[0], period.edges[-1]))
        sums = sum(steps, Counter())
        tiles = [(name, sum(sums[each] for each in measures), query) for name, measures, query in FIGURES]
        context = {"periods": PERIODS, "period": period, "tiles": tiles, "sums": sums}
        return self.render("admin/overview.html", figure=_figure(period, steps), **context)

    @expose("/starters", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def add_starters(self) -> ResponseReturnValue:
        with service().db.read() as conn:
            taken = {template.key for template in list_templates(conn)}
        for key in sorted(STARTERS.keys() - taken):
            publishing.save(service(), key, STARTERS[key], actor())
            publishing.publish(service(), key, actor(), as_admin=True, note="Starter template")
        flash("The starter templates are published.", "good")
        return self.go()

    @expose("/first-key", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def first_key(self) -> str:
        with service().db.write() as conn:
            key = create_key(conn, "First key", SCOPES, actor())
        return str(self.index(new_key=key))


def _first_steps(conn: Connection) -> Json:
    live = [template for template in list_templates(conn) if template.live_version]
    example = next((each for each in live if each.key == "welcome"), live[0] if live else None)
    call = {
        "template": example.key if example else "welcome",
        "to": [{"id": "me", "email": member().email, "name": "Eva"}],
        "data": example.draft.get("sample", {}) if example else STARTERS["welcome"].sample,
    }
    has_key = any(not key.revoked_at for key in list_keys(conn))
    return {"has_template": bool(live), "has_key": has_key, "call": call, "url": service().public_url}


def _figure(period: Period, steps: list[Counter[str]]) -> Json:
    # Imported here, because it takes longer than all the rest of the start.
    from plotly import graph_objects

    times = [edge.astimezone(period.zone).replace(tzinfo=None).isoformat() for edge in period.edges[:-1]]
    lines = [
        graph_objects.Scatter(
            name=name,
            meta=name.lower(),
            x=times,
            y=[sum(step[each] for each in measures) for step in steps],
            mode="lines+markers",
        )
        for name, measures, _ in FIGURES
    ]
    return {"data": [line.to_plotly_json() for line in lines], "layout": {"hovermode": "x unified"}}
