"""The Pauses screen: pausing, resuming, and discarding or folding what is held."""

from typing import Literal

from flask import Flask, flash
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import select

from dashboard.admin.periods import HiddenMoment, TimeRangeForm
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards, wording
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields
from pipeline.base import clock
from pipeline.incidents import held
from pipeline.incidents.held import Clearing, HeldFilter
from pipeline.messages import pauses
from pipeline.messages.pauses import CLEARING, Scope
from pipeline.models.audience import Broadcast
from pipeline.models.events import Event
from pipeline.models.operations import Pause
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.tasks import cancel_task, get_task
from templates_store.base.errors import Conflict, Invalid
from templates_store.store.drafts import template_names

NO_LONGER_PAUSED = "That is no longer paused."


class PauseForm(Form):
    scope = fields.Text("What", required=True)
    event = fields.Text("Event id", longest=100, placeholder="evt_…")
    note = fields.Text("Why?", hint="For whoever finds the pause later.", longest=pauses.NOTE_LENGTH)


class ResumeForm(Form):
    scope = fields.Hidden(required=True)


class HeldForm(TimeRangeForm):
    scope = fields.Hidden(required=True)
    template = fields.Select("Template", lambda form: form.context["names"], blank="All")

    @property
    def chosen(self) -> HeldFilter:
        narrowed = {name: self[name].data or None for name in ("template", "since", "until")}
        return HeldFilter(scope=str(Scope.parse(self.scope.data)), **narrowed)


class ClearingForm(HeldForm):
    template = fields.Hidden()
    since = HiddenMoment("From")
    until = HiddenMoment("Until")
    shown_at = HiddenMoment()
    not_yet_due = fields.Checkbox()
    then_resume = fields.Checkbox()


class PausesView(Screen):
    title, slug = "Pauses", "pauses"

    @expose("/")
    @guards.staff(Permission.OPERATE)
    def index(self) -> str:
        form = PauseForm(self.get_url(".pause"))
        with service().db.read() as conn:
            in_force = [
                (each, held.held_groups(conn, HeldFilter(scope=each.scope))) for each in pauses.list_pauses(conn)
            ]
            past, names = pauses.past_pauses(conn, 15), template_names(conn)
        return self.render("admin/pauses/index.html", form=form, in_force=in_force, past=past, names=names)

    @expose("/pause", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def pause(self) -> ResponseReturnValue:
        form = PauseForm.submitted()
        if (scope := form.scope.data) == "event":
            if not form.event.data:
                raise Invalid.field("event", "paste the event's id, which is on its page")
            scope = f"event:{form.event.data}"
        with service().db.write() as conn:
            if earlier := pauses.find_pause(conn, scope):
                raise Conflict(f"{earlier.actor} has already paused this.")
            pauses.pause(conn, scope, actor(), form.note.data)
        flash("Paused. Events are still accepted, and their messages wait.", "good")
        return self.go()

    @expose("/resume", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def resume(self) -> ResponseReturnValue:
        scope = ResumeForm.submitted().scope.data
        with service().db.write() as conn:
            was_paused = pauses.resume(conn, scope, actor())
        if was_paused:
            flash("Resumed. What waited is on its way, unless another pause holds it.", "good")
        else:
            flash(NO_LONGER_PAUSED, "info")
        return self.go()

    @expose("/held")
    @guards.staff(Permission.OPERATE)
    def waiting(self) -> ResponseReturnValue:
        now = clock.now()
        with service().db.read() as conn:
            form = HeldForm.from_query(names=(names := template_names(conn)))
            if (pause := pauses.find_pause(conn, form.scope.data or "")) is None:
                if form.scope.data:
                    flash(NO_LONGER_PAUSED, "info")
                return self.go()
            if form.errors:
                return self.render("admin/pauses/held.html", pause=pause, form=form, names=names), 422
            chosen = form.chosen
            context = {
                "piles": held.held_groups(conn, chosen),
                "scheduled": held.count_scheduled_events(conn, chosen),
                "examples": held.some_held(conn, chosen, 10),
                "can_fold": held.can_fold(conn, chosen.scope),
                "task": pauses.clearing_of(conn, chosen.scope),
            }
        kind = Scope.parse(pause.scope).kind
        # Under a wide pause, most of what is due later has nothing to do with the incident.
        ticked = {
            "not_yet_due": kind not in ("all", "channel") or bool(chosen.template),
            "then_resume": kind == "storm",
        }
        values = {**dict(chosen), "shown_at": now, **ticked}
        clearing = {
            action: ClearingForm(self.get_url(".clear", action=action), values) for action in ("discard", "fold")
        }
        return self.render(
            "admin/pauses/held.html", pause=pause, form=form, names=names, chosen=chosen, clearing=clearing, **context
        )

    @expose("/<any(discard, fold):action>", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def clear(self, action: Literal["discard", "fold"]) -> ResponseReturnValue:
        form = ClearingForm.submitted()
        clearing = Clearing(**dict(form.chosen), action=action, then_resume=form.then_resume.data)
        clearing.not_yet_due = form.not_yet_due.data and action == "discard"
        # Never more than was on the screen, unless the rest would go out at once.
        if not clearing.then_resume:
            clearing.until = min(filter(None, (clearing.until, form.shown_at.data, clock.now())))
        with service().db.write() as conn:
            task_id = held.start_clearing(conn, clearing, actor())
        service().wake(CLEARING)
        return self.go(".progress", task_id=task_id)

    @expose("/tasks/<task_id>")
    @guards.staff(Permission.OPERATE)
    def progress(self, task_id: str) -> str:
        with service().db.read() as conn:
            task = get_task(conn, task_id, CLEARING)
            context = {"pause": pauses.find_pause(conn, task.state["scope"]), "names": template_names(conn)}
        return self.render("admin/pauses/progress.html", task=task, **context)

    @expose("/tasks/<task_id>/stop", methods=["POST"])
    @guards.staff(Permission.OPERATE)
    def stop(self, task_id: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            task = get_task(conn, task_id, CLEARING)
            cancel_task(conn, task.id)
            audit.record(conn, actor(), Action.CLEARING_STOPPED, task.state["scope"])
        return self.go(".progress", task_id=task_id)


def scope_label(text: str, names: dict[str, str]) -> str:
    scope = Scope.parse(text)
    if scope.kind == "all":
        return "All sending"
    if scope.kind == "channel":
        return wording.CHANNELS[scope.name]
    return _event_label(scope.name, names) if scope.kind == "event" else f"“{names.get(scope.name, scope.name)}”"


def _event_label(event_id: str, names: dict[str, str]) -> str:
    named = select(Event.template_key, Broadcast.name).outerjoin(Broadcast).where(Event.id == event_id)
    with service().db.read() as conn:
        key, broadcast = conn.execute(named).first() or (None, None)
    if broadcast:
        return f"The broadcast “{broadcast}”"
    return f"One event of “{names.get(key, key)}”" if key else "An event that is no longer kept"


def pauses_in_force() -> list[tuple[Pause, str]]:
    """For the banner on every page: each pause with its label, the widest first."""
    with service().db.read() as conn:
        found = pauses.list_pauses(conn)
        names = template_names(conn) if found else {}
    found.sort(key=lambda each: ("all", "channel", "storm", "template", "event").index(Scope.parse(each.scope).kind))
    return [(each, scope_label(each.scope, names)) for each in found]


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(pauses_in_force=pauses_in_force, scope_label=scope_label)
