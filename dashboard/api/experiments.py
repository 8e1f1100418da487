"""The routes under `/templates/<key>/experiment`."""

from collections import Counter
from datetime import datetime

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.api.messages import Stats
from dashboard.web.context import actor, service
from pipeline.authoring.experiments.finishing import finish
from pipeline.authoring.experiments.results import comparisons
from pipeline.authoring.experiments.verdict import VerdictKind, judge
from pipeline.messages.rollups import Selection, totals
from templates_store.store.drafts import get_template
from templates_store.store.experiments import SIDES, Outcome, Side, State, cohorts_on, get_experiment, state_of

api = APIBlueprint("experiments_api", __name__, tag="Templates")


class ExperimentSide(Stats):
    """A version, with the counts of the messages that it sent as a side of this experiment."""

    version: int


class ExperimentOut(Output):
    state: State = Field(description="`stopped` if it withdrew the new version by itself.")
    share: int
    old: ExperimentSide
    new: ExperimentSide
    verdict: VerdictKind = Field(description="On the new version, as of the workers' latest count.")
    outcome: Outcome | None
    started_at: datetime
    ended_at: datetime | None


class Finish(Input):
    keep: Side
    force: bool = Field(False, description="Keep the new version although real events would fail.")


@api.get("/templates/<key>/experiment")
@scope(api, "read")
@api.output(ExperimentOut)
def read_experiment(key: str) -> ExperimentOut:
    """Read a template's latest experiment"""
    return _latest(key)


@api.post("/templates/<key>/experiment/finish")
@scope(api, "manage")
@api.input(Finish, arg_name="body")
@api.output(ExperimentOut)
def finish_experiment(key: str, body: Finish) -> ExperimentOut:
    """Finish the running experiment

    The new version is checked again before it goes live for everybody.
    """
    finish(service(), key, body.keep, actor(), as_admin=True, force=body.force)
    return _latest(key)


def _latest(key: str) -> ExperimentOut:
    with service().db.read() as conn:
        experiment = get_experiment(conn, get_template(conn, key).key)
        document = service().versions.renderer(conn, key, experiment.number).document
        counts = {side: Counter[str]() for side in SIDES}
        for side in SIDES:
            for cohort in cohorts_on(experiment.number, side):
                counts[side].update(totals(conn, Selection(template=key, cohort=cohort)))
    return ExperimentOut(
        state=state_of(experiment),
        old=ExperimentSide(version=experiment.old_version, **dict(Stats.of(counts["old"]))),
        new=ExperimentSide(version=experiment.new_version, **dict(Stats.of(counts["new"]))),
        verdict=judge(comparisons(experiment.results, document)).kind,
        **{name: getattr(experiment, name) for name in ("share", "outcome", "started_at", "ended_at")},
    )
