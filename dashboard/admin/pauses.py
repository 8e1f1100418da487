"""Pausing and resuming, and deciding about what waits meanwhile."""

from flask import Flask
from flask_admin import expose

from dashboard import guards, wording
from dashboard.admin.screen import Screen
from dashboard.auth.roles import Permission
from dashboard.context import service
from pipeline.incidents import pauses
from pipeline.incidents.pauses import Scope
from pipeline.models.operations import Pause
from templates_store.drafts import template_names


class PausesView(Screen):
    title, slug, section, icon = "Pauses", "pauses", "Monitor", "pause"
    place = 40

    @expose("/")
    @guards.staff(Permission.OPERATE)
    def index(self) -> str:
        return ""


def scope_label(text: str, names: dict[str, str]) -> str:
    scope = Scope.parse(text)
    if scope.kind == "all":
        return "All sending"
    if scope.kind == "channel":
        return wording.CHANNELS[scope.name]
    return f"Event …{scope.name[-6:]}" if scope.kind == "event" else f"“{names.get(scope.name, scope.name)}”"


def pauses_in_force() -> list[tuple[Pause, str]]:
    """For the banner on every page: each pause with its label, the widest first."""
    with service().db.read() as conn:
        found = pauses.list_pauses(conn)
        names = template_names(conn) if found else {}
    found.sort(key=lambda each: ("all", "channel", "storm", "template", "event").index(Scope.parse(each.scope).kind))
    return [(each, scope_label(each.scope, names)) for each in found]


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(pauses_in_force=pauses_in_force, scope_label=scope_label)
