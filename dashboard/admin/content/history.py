"""A template's history: its versions, a comparison of any two, and rollback."""

from flask import flash, request
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import select

from dashboard.admin.content.reviewing.comparison import compare
from dashboard.admin.content.reviewing.experiment_words import version_results
from dashboard.admin.content.reviewing.pages import flash_published, render_under, version_side
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from pipeline.authoring.publishing import releases
from pipeline.broadcasts.sending import is_offered
from pipeline.models.recipients import Topic
from pipeline.tracking.series import by_version, confirming_providers
from templates_store.base.errors import BrokenTemplate, Forbidden, NotFound
from templates_store.store.drafts import get_template
from templates_store.store.experiments import list_experiments
from templates_store.store.versions import latest_version, list_publications

PAGE = 25


class RollbackForm(Form):
    note = fields.Text("Why?", longest=900)
    live = fields.Number()


class RestoreForm(Form):
    revision = fields.Number()


class HistoryView(Screen):
    title, slug = "History", "history"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> ResponseReturnValue:
        return self.go("templates.index")

    @expose("/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def show(self, key: str) -> str:
        with service().db.read() as conn:
            template = get_template(conn, key)
            if not (live := template.live_version):
                return render_under(self, "templates", "history", template=template)
            latest = latest_version(conn, key)
            new, newest = _number("to", live, latest), _number("up_to", latest, latest)
            old, shown = _number("from", new - 1, latest), range(newest - PAGE + 1, newest + 1)
            before, after = version_side(conn, key, old) if old else None, version_side(conn, key, new)
            versions = list_publications(conn, key, shown)
            tallies = by_version(conn, key, shown, confirming_providers(service()))
            experiments = list_experiments(conn, key)
            can_broadcast = is_offered(conn, service(), template) and conn.scalar(select(Topic.key).limit(1))
        context = {"versions": versions, "old": old, "new": new, "comparison": compare(before, after), "latest": latest}
        context |= {"results": {number: version_results(tally) for number, tally in tallies.items()}}
        context |= {"experiments": {each.new_version: each for each in experiments}}
        context |= {"rollback_form": RollbackForm, "restore_form": RestoreForm, "can_broadcast": can_broadcast}
        return render_under(self, "templates", "history", template=template, **context)

    @expose("/<key>/<int(max=999999999):number>/rollback", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def rollback(self, key: str, number: int) -> ResponseReturnValue:
        form = RollbackForm.submitted()
        try:
            live = releases.rollback(
                service(),
                key,
                number,
                actor(),
                as_admin=member().is_admin,
                note=form.note.data,
                replaces=form.live.data,
            )
        except (BrokenTemplate, Forbidden):
            flash("Nothing was rolled back. The review below says why.", "bad")
            return self.go("review.show", key=key, source=number, note=form.note.data or None)
        flash_published(key, live, number)
        return self.go(".show", key=key)

    @expose("/<key>/<int(max=999999999):number>/restore", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def restore(self, key: str, number: int) -> ResponseReturnValue:
        releases.restore_draft(service(), key, number, actor(), RestoreForm.submitted().revision.data)
        flash(f"The draft is now a copy of version {number}. Live mail has not changed.", "good")
        return self.go("templates.edit", key=key)


def _number(name: str, usual: int, latest: int) -> int:
    number = request.args.get(name, usual, type=int)
    if not 0 <= number <= latest:
        raise NotFound("There is no such version.")
    return number
