"""Counts what the people on each side of an experiment did. A person counts once, however many messages they got."""

from collections.abc import Collection
from datetime import timedelta

from sqlalchemy import ColumnElement, Connection, and_, case, func, or_, select

from pipeline.authoring.experiments.statistics import Rate
from pipeline.authoring.experiments.verdict import Comparison
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN
from templates_store.base.models import Experiment
from templates_store.base.orm import Json
from templates_store.documents.document import Document
from templates_store.store.experiments import SIDES, cohort_of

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
        "confirmable": or_(is_delivered, and_(is_taken, Message.provider.in_(confirming))),
        "tracks_opens": and_(is_taken, Message.tracks_opens.is_not(None)),
        "tracks_clicks": and_(is_taken, Message.tracks_clicks.is_not(None)),
        "delivered": is_delivered,
        "bounced": or_(Message.status == "bounced", is_refused),
        **{mark: and_(is_taken, getattr(Message, f"{mark}_at").is_not(None)) for mark in marks},
    }


def count_people(conn: Connection, experiment: Experiment, confirming: Collection[str]) -> Json:
    """By side, of how many people each fact is true, and their `messages`. It reads all the experiment's messages."""
    facts, sides = _facts(confirming), {cohort_of(experiment.number, side): side for side in SIDES}
    flags = (func.max(case((fact, 1), else_=0)).label(name) for name, fact in facts.items())
    people = select(Message.cohort, func.count().label("messages"), *flags).where(
        Message.template_key == experiment.template_key,
        Message.dated_at >= experiment.started_at,
        Message.cohort.in_(sides),
        Message.recipient_id.is_not(None),
    )
    if experiment.ended_at:
        people = people.where(Message.dated_at < experiment.ended_at + _AFTER_THE_END)
    each, names = people.group_by(Message.cohort, Message.recipient_id).subquery(), ("messages", *facts)
    results = {side: dict.fromkeys(names, 0) for side in SIDES}
    sums = select(each.c.cohort, *(func.sum(each.c[name]) for name in names)).group_by(each.c.cohort)
    for cohort, *counts in conn.execute(sums):
        results[sides[cohort]] = dict(zip(names, map(int, counts), strict=True))
    return {str(side): counts for side, counts in results.items()}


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
