"""The workers' look at experiments: it counts their results, stops a harmful one and lets a broadcast decide."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection, bindparam, select, update

from pipeline.authoring.experiments.finishing import finish
from pipeline.authoring.experiments.notices import FAILED_CHECKS, send_notice
from pipeline.authoring.experiments.results import comparisons, count_people, counters_suggest_harm, total
from pipeline.authoring.experiments.verdict import Verdict, judge
from pipeline.authoring.timelines.links import parents_of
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
from templates_store.base.orm import Json, row, rows
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Harm, end_experiment, get_experiment

SHORTEST_REST = timedelta(seconds=15)
REST_PER_MESSAGE = timedelta(milliseconds=1)
"""A count reads every message, so the rest grows with them and counting stays a small part of the database's work."""
SOONER_FOR_HARM = 20
"""By so much the rest shrinks while the counters suggest harm."""
REST_AFTER_THE_END = timedelta(hours=1)
BETWEEN_NOTICES = timedelta(minutes=5)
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
            if _take_turn(service, experiment, now := clock.now()):
                _look_at(service, experiment, now)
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


def _rest(experiment: Experiment) -> timedelta:
    """The time from one count to the next."""
    shortest = REST_AFTER_THE_END if experiment.ended_at else SHORTEST_REST
    return max(shortest, REST_PER_MESSAGE * total(experiment.results, "messages"))


def _take_turn(service: Service, experiment: Experiment, now: datetime) -> bool:
    following: datetime | None = now + SHORTEST_REST
    if experiment.ended_at and now > experiment.ended_at + LATE_REPORTS:
        following = None
    elif experiment.ended_at:
        following = now + (BETWEEN_NOTICES if experiment.owes_notice else _rest(experiment))
    untaken = {name: getattr(experiment, name) for name in ("template_key", "number", "due_at")}
    with service.db.write() as conn:
        return bool(conn.execute(update(Experiment).filter_by(**untaken).values(due_at=following)).rowcount)


def _look_at(service: Service, experiment: Experiment, now: datetime) -> None:
    key, number = experiment.template_key, experiment.number
    with service.db.read() as conn:
        decision = None if experiment.ended_at else decides_at(conn, experiment)
        is_to_decide = bool(decision and decision <= now)
        is_to_count = is_to_decide or _needs_counting(conn, experiment, now)
        document = service.versions.renderer(conn, key, number).document
    if is_to_count:
        verdict = judge(comparisons(_count(service, experiment, now), document))
        if verdict.harm and not experiment.ended_at:
            _stop(service, experiment, verdict.harm)
        elif is_to_decide:
            _decide(service, experiment, verdict)
    send_notice(service, key, number)


def _needs_counting(conn: Connection, experiment: Experiment, now: datetime) -> bool:
    if not experiment.counted_at or (rested := now - experiment.counted_at) >= _rest(experiment):
        return True
    if experiment.ended_at:
        return experiment.counted_at <= experiment.ended_at
    return rested >= _rest(experiment) / SOONER_FOR_HARM and counters_suggest_harm(conn, experiment)


def _count(service: Service, experiment: Experiment, now: datetime) -> Json:
    key, number = experiment.template_key, experiment.number
    with service.db.read() as conn:
        # A follow-up works towards the goal of the template that it follows.
        documents = [each.document for each in service.versions.live_by_key(conn, parents_of(conn, key)).values()]
        documents.append(service.versions.renderer(conn, key, number).document)
        goals = {each.goal for each in documents if each.goal}
        results = count_people(conn, experiment, confirming_providers(service), goals)
    # The purge must not wear away the results of one that has ended.
    is_exposed = experiment.ended_at and now - experiment.started_at > service.settings.retention
    if not (is_exposed and total(results, "messages") < total(experiment.results, "messages")):
        with service.db.write() as conn:
            counted = update(Experiment).filter_by(template_key=key, number=number)
            conn.execute(counted.values(results=results, counted_at=now))
    return results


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
