"""Finishes an experiment by keeping one of its versions."""

from sqlalchemy import Connection, update

from pipeline.authoring.publishing.candidates import Candidate
from pipeline.base import clock
from pipeline.feed.entries import record_published
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Forbidden
from templates_store.base.models import Experiment, Template
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Side, end_experiment, get_experiment


def finish(
    service: Service,
    key: str,
    keep: Side,
    actor: str | None,
    *,
    as_admin: bool,
    force: bool = False,
    number: int | None = None,
    detail: str | None = None,
) -> None:
    """Keeping the new version takes the checks and the approval that publishing it would.

    `number` is the experiment that the caller takes to be running. Without an `actor`, a broadcast has decided.
    """
    if force and not as_admin:
        raise Forbidden("Only an admin can publish past the checks.")
    with service.db.read() as conn:
        get_template(conn, key)
        seen = _running(conn, key, number)
        candidate = Candidate.of(conn, key, seen.new_version) if keep == "new" else None
    if candidate:
        candidate.require_passing(force)
    with service.db.write() as conn:
        template = get_template(conn, key, lock=True)
        experiment, note = _running(conn, key, seen.number), ""
        if candidate:
            if experiment.new_version != seen.new_version:
                raise Conflict("A layout, a block or a phrase changed during the check. Try again.")
            note = candidate.approve(conn, template, actor or audit.ZVONEK, note, as_admin=as_admin)
            made_live = {"live_version": experiment.new_version, "upgrade_problem": None}
            conn.execute(update(Template).where(Template.key == key).values(made_live))
            record_published(conn, key, experiment.new_version)
        end_experiment(conn, template, "kept_new" if candidate else "kept_old", actor, clock.now(), detail)
        kept = experiment.new_version if candidate else experiment.old_version
        audit.record(conn, actor or audit.ZVONEK, Action.EXPERIMENT_FINISHED, key, note, version=kept)


def _running(conn: Connection, key: str, number: int | None) -> Experiment:
    experiment = get_experiment(conn, key, number)
    if experiment.outcome:
        raise Conflict(
            f"This experiment has ended already, and version {get_template(conn, key).live_version} is live."
        )
    return experiment
