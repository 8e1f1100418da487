"""The workers' look at experiments: it counts their results, stops a harmful one and lets a broadcast decide."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, select, update

from pipeline.authoring.experiments.finishing import finish
from pipeline.authoring.experiments.notices import FAILED_CHECKS, send_notice
from pipeline.authoring.experiments.results import comparisons, count_people, total
from pipeline.authoring.experiments.verdict import Verdict, judge
from pipeline.base import clock
from pipeline.messages.faults import is_outage
from pipeline.models.events import Event
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.tracking.series import confirming_providers
from templates_store.base.durations import parse_duration
from templates_store.base.errors import BrokenTemplate, Conflict, Forbidden
from templates_store.base.models import Experiment
from templates_store.base.orm import row, rows
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Harm, end_experiment, get_experiment

SHORTEST_REST = timedelta(seconds=15)
REST_PER_MESSAGE = timedelta(milliseconds=1)
"""A count reads every message, so the rest grows with them and counting stays a small part of the database's work."""
REST_AFTER_THE_END = timedelta(hours=1)
LATE_REPORTS = timedelta(days=7)
"""For so long after the end, opens, clicks and goals are still added to the results."""
AT_ONCE = 20
ANY_DUE = select(Experiment.number).where(Experiment.due_at <= bindparam("now")).exists()
log = logging.getLogger(__name__)


def watch(service: Service) -> None:
    """Any number of workers may run it. Each experiment that is due goes to one of them."""
    with service.db.read() as conn:
        due = select(Experiment).where(Experiment.due_at <= clock.now()).order_by(Experiment.due_at)
        experiments = rows(conn, due.limit(AT_ONCE))
    for experiment in experiments:
        try:
            if _take_turn(service, experiment):
                _look_at(service, experiment)
        except Exception as error:
            if is_outage(error):
                raise
            log.exception("Could not look at the experiment of %s, and will try again", experiment.template_key)


def decides_at(conn: Connection, experiment: Experiment) -> datetime | None:
    """When its broadcast is to decide it. A cancelled broadcast decides nothing."""
    if not (experiment.broadcast and experiment.wait):
        return None
    event = row(conn, select(Event).where(Event.id == experiment.broadcast, Event.cancelled_at.is_(None)))
    return event.send_at + parse_duration(experiment.wait) if event else None


def _take_turn(service: Service, experiment: Experiment) -> bool:
    now, rest = clock.now(), max(SHORTEST_REST, REST_PER_MESSAGE * total(experiment.results, "messages"))
    with service.db.write() as conn:
        following: datetime | None = now + (max(rest, REST_AFTER_THE_END) if experiment.ended_at else rest)
        if experiment.ended_at and now > experiment.ended_at + LATE_REPORTS:
            following = None
        elif not experiment.ended_at and (decision := decides_at(conn, experiment)):
            following = min(now + rest, decision) if decision > now else now + SHORTEST_REST
        untaken = {name: getattr(experiment, name) for name in ("template_key", "number", "due_at")}
        return bool(conn.execute(update(Experiment).filter_by(**untaken).values(due_at=following)).rowcount)


def _look_at(service: Service, experiment: Experiment) -> None:
    key, number, now = experiment.template_key, experiment.number, clock.now()
    with service.db.read() as conn:
        results = count_people(conn, experiment, confirming_providers(service))
        document, decision = service.versions.renderer(conn, key, number).document, decides_at(conn, experiment)
    # The purge must not wear away the results of one that has ended.
    if not experiment.ended_at or total(results, "messages") >= total(experiment.results, "messages"):
        with service.db.write() as conn:
            counted = update(Experiment).filter_by(template_key=key, number=number)
            conn.execute(counted.values(results=results, counted_at=now))
    if not experiment.ended_at:
        verdict = judge(comparisons(results, document))
        if verdict.harm:
            _stop(service, experiment, verdict.harm)
        elif decision and decision <= now:
            _decide(service, experiment, verdict)
    send_notice(service, key, number)


def _stop(service: Service, experiment: Experiment, harm: Harm) -> None:
    with service.db.write() as conn:
        template = get_template(conn, experiment.template_key, lock=True)
        if not (present := get_experiment(conn, template.key, experiment.number)).outcome:
            end_experiment(conn, template, harm, None, clock.now())
            audit.record(conn, audit.ZVONEK, Action.EXPERIMENT_STOPPED, template.key, version=present.new_version)


def _decide(service: Service, experiment: Experiment, verdict: Verdict) -> None:
    key, number = experiment.template_key, experiment.number
    # Somebody has ended it just now, or a layout has changed and the next look decides.
    with suppress(Conflict):
        try:
            finish(service, key, "new" if verdict.kind == "better" else "old", None, as_admin=False, number=number)
        except (BrokenTemplate, Forbidden):
            finish(service, key, "old", None, as_admin=False, number=number, detail=FAILED_CHECKS)
