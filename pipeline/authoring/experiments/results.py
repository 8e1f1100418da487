"""Counts what the people on each side of an experiment did. A person counts once, however many messages they got."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, and_, case, exists, func, or_, select

from pipeline.authoring.experiments.statistics import Rate
from pipeline.authoring.experiments.verdict import HARMS, Comparison, judge
from pipeline.messages.rollups import Selection, totals
from pipeline.models.goals import ReachedGoal
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN
from templates_store.base.models import Experiment
from templates_store.base.orm import Json
from templates_store.documents.document import Document
from templates_store.store.experiments import SIDE_OF, SIDES, Side, cohort_of

BASES = {
    "delivered": "confirmable",
    "opened": "tracks_opens",
    "clicked": "tracks_clicks",
    "read": "in_app",
    "converted": "reached",
    "unsubscribed": "addressed",
    "complained": "mailed",
    "bounced": "addressed",
}
"""Each measure, with the count of the people of whom it is a share."""
# What was in flight at the end may be dated a little later.
_AFTER_THE_END = timedelta(hours=1)


def _facts(confirming: Collection[str]) -> dict[str, ColumnElement[bool]]:
    is_refused = and_(Message.status == "failed", Message.reason == "rejected")
    is_taken, is_in_app = Message.status.in_(TAKEN), Message.channel == "inapp"
    is_delivered = and_(Message.status == "delivered", ~is_in_app)
    marks = ("opened", "clicked", "read", "converted", "unsubscribed", "complained")
    return {
        "reached": or_(is_taken, is_refused),
        "addressed": and_(or_(is_taken, is_refused), ~is_in_app),
        "mailed": and_(is_taken, Message.channel == "email"),
        "in_app": and_(is_taken, is_in_app),
        "confirmable": or_(is_delivered, Message.status == "bounced", and_(is_taken, Message.provider.in_(confirming))),
        "tracks_opens": and_(is_taken, Message.tracks_opens.is_not(None)),
        "tracks_clicks": and_(is_taken, Message.tracks_clicks.is_not(None)),
        "delivered": is_delivered,
        "bounced": or_(Message.status == "bounced", is_refused),
        **{mark: and_(is_taken, getattr(Message, f"{mark}_at").is_not(None)) for mark in marks},
    }


def _compared(experiment: Experiment) -> dict[str, Side]:
    """The cohorts that are compared, with their sides.

    A broadcast's first part leaves out the rest of the old side. With them, the sides would have had different mail,
    and a broadcast that is opened more than the usual traffic would pass for a better version.
    """
    groups = (group for group in SIDE_OF if group != "rest" or not experiment.broadcast)
    return {cohort_of(experiment.number, group): SIDE_OF[group] for group in groups}


def count_people(
    conn: Connection, experiment: Experiment, confirming: Collection[str], goals: Collection[str] = ()
) -> Json:
    """By side, of how many people each fact is true, and its `messages`. It reads all the experiment's messages."""
    facts, compared = _facts(confirming), _compared(experiment)
    sides = {cohort_of(experiment.number, group): side for group, side in SIDE_OF.items()}
    flags = (func.max(case((fact, 1), else_=0)).label(name) for name, fact in facts.items())
    first_at = func.min(case((facts["reached"], Message.dated_at))).label("first_at")
    people = select(Message.cohort, Message.recipient_id, first_at, func.count().label("messages"), *flags).where(
        Message.template_key == experiment.template_key,
        Message.dated_at >= experiment.started_at,
        Message.cohort.in_(sides),
        Message.recipient_id.is_not(None),
    )
    if experiment.ended_at:
        people = people.where(Message.dated_at < experiment.ended_at + _AFTER_THE_END)
    each = people.group_by(Message.cohort, Message.recipient_id).subquery()
    columns: dict[str, ColumnElement[int]] = {name: each.c[name] for name in ("messages", *facts)}
    if goals:
        # A goal is credited to the last message alone, so a follow-up would take it away from the version before it.
        theirs = ReachedGoal.recipient_id == each.c.recipient_id, ReachedGoal.reached_at >= each.c.first_at
        has_reached = exists().where(*theirs, ReachedGoal.goal.in_(goals))
        columns["converted"] = case((has_reached, 1), else_=each.c.converted)
    results = {side: dict.fromkeys(columns, 0) for side in SIDES}
    sums = select(each.c.cohort, *map(func.sum, columns.values())).group_by(each.c.cohort)
    for cohort, *counts in conn.execute(sums):
        for name, count in zip(columns, counts, strict=True):
            if cohort in compared or name == "messages":
                results[sides[cohort]][name] += int(count)
    return {str(side): counts for side, counts in results.items()}


def counters_suggest_harm(conn: Connection, experiment: Experiment) -> bool:
    """A cheap reason to count early. The counters are of messages and not of people, so they decide nothing."""
    versions = {"old": experiment.old_version, "new": experiment.new_version}
    counts = {side: Counter[str]() for side in SIDES}
    for cohort, side in _compared(experiment).items():
        chosen = Selection(experiment.started_at, template=experiment.template_key, version=versions[side])
        counts[side].update(totals(conn, replace(chosen, cohort=cohort)))

    def rate(tally: Counter[str], harm: str) -> Rate:
        refused = tally["failed:rejected"]
        return Rate(tally[harm] + refused * (harm == "bounced"), sum(tally[status] for status in TAKEN) + refused)

    return bool(judge({harm: Comparison(*(rate(counts[side], harm) for side in SIDES)) for harm in HARMS}).harm)


def total(results: Json | None, name: str) -> int:
    return sum(counts[name] for counts in (results or {}).values())


def comparisons(results: Json | None, document: Document) -> dict[str, Comparison]:
    """The measures that were measured. A side's rate has no people if only the other side could report it."""
    if not results:
        return {}
    has_receipts = total(results, "delivered") > 0
    is_reported = {
        **dict.fromkeys(("delivered", "bounced", "complained"), has_receipts),
        "converted": document.goal is not None,
        "unsubscribed": not document.mandatory,
    }
    return {
        # A report can come about a message that was not meant to make one, as when a provider tracks all mail.
        name: Comparison(*(Rate(min(results[side][name], results[side][base]), results[side][base]) for side in SIDES))
        for name, base in BASES.items()
        if total(results, base) and (is_reported.get(name, True) or total(results, name))
    }
