"""An experiment's page: both versions side by side, the verdict, and keeping one of them."""

from flask import Flask, flash
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.content.reviewing.comparison import compare
from dashboard.admin.content.reviewing.experiment_words import percent, result_rows, verdict_words
from dashboard.admin.content.reviewing.pages import render_under, version_side
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from pipeline.authoring.experiments.finishing import finish
from pipeline.authoring.experiments.notices import ending
from pipeline.authoring.experiments.results import comparisons
from pipeline.authoring.experiments.verdict import judge
from pipeline.authoring.experiments.watching import decides_at
from pipeline.authoring.publishing import needs_admin
from templates_store.base.errors import BrokenTemplate
from templates_store.base.models import Experiment
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Side, current_experiments, get_experiment, state_of

NUMBER = "<int(min=1, max=999999999):number>"


class ExperimentsView(Screen):
    title, slug = "Experiments", "experiments"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> ResponseReturnValue:
        return self.go("templates.index")

    @expose(f"/<key>/{NUMBER}")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def show(self, key: str, number: int) -> str:
        with service().db.read() as conn:
            template, experiment = get_template(conn, key), get_experiment(conn, key, number)
            old, new = (version_side(conn, key, each) for each in (experiment.old_version, experiment.new_version))
            admin_reason, decision = needs_admin(conn, template, new.document), decides_at(conn, experiment)
        verdict = judge(measured := comparisons(experiment.results, new.document))
        return render_under(
            self,
            "templates",
            "experiment",
            template=template,
            experiment=experiment,
            verdict=verdict,
            words=verdict_words(experiment, measured, verdict),
            rows=result_rows(measured, verdict),
            percent=percent,
            decides_at=decision,
            admin_reason=admin_reason,
            comparison=compare(old, new),
        )

    @expose(f"/<key>/{NUMBER}/keep/<any(old, new):side>", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def keep(self, key: str, number: int, side: Side) -> ResponseReturnValue:
        try:
            finish(service(), key, side, actor(), as_admin=member().is_admin, number=number)
        except BrokenTemplate:
            with service().db.read() as conn:
                version = get_experiment(conn, key, number).new_version
            flash("The new version no longer passes the checks, so the experiment goes on. See why below.", "bad")
            return self.go("review.show", key=key, source=version)
        flash(f"The experiment is over. Everybody now gets the {side} version.", "good")
        return self.go(".show", key=key, number=number)


def _current(key: str | None = None) -> dict[str, Experiment]:
    with service().db.read() as conn:
        return current_experiments(conn, key)


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(current_experiments=_current, experiment_ending=ending, experiment_state=state_of)
