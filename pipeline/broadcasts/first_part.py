"""Lets a broadcast decide its template's experiment: both versions go to a first part, and the better to the rest.

A sending rule makes the rest wait, and the workers' look at the experiment makes the decision.
"""

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.models.events import Event
from templates_store.base.durations import parse_duration
from templates_store.base.errors import Conflict, Invalid
from templates_store.base.models import Experiment
from templates_store.base.orm import row
from templates_store.store.drafts import get_template
from templates_store.store.experiments import MOST_SHARE, Split, change_experiment
from templates_store.store.versions import LiveTemplate

NOT_AT_LOCAL_TIME = (
    "a broadcast with a first part goes at one time for everybody, so that it can be decided at one time"
)


def cannot_decide(conn: Connection, split: Split | None) -> str | None:
    """The reason why a new broadcast cannot decide this experiment, or None if it can."""
    if not split:
        return "the template has no running experiment"
    if split.share == MOST_SHARE:
        return f"at {MOST_SHARE}% for each version, nobody would be left for the rest"
    if split.broadcast and conn.scalar(select(Event.id).filter_by(id=split.broadcast, cancelled_at=None)):
        return "another broadcast is to decide this experiment"
    return None


def check_wait(conn: Connection, live: LiveTemplate, wait: str, *, is_local: bool) -> None:
    if why := NOT_AT_LOCAL_TIME if is_local else cannot_decide(conn, live.split):
        raise Invalid.field("wait", why)
    if any(step.delay <= parse_duration(wait) for step in live.document.follow_ups):
        raise Invalid.field("wait", "a follow-up would reach the rest before the broadcast does. Choose a shorter wait")


def let_decide(conn: Connection, checked: LiveTemplate, event_id: str, wait: str) -> None:
    split = Split.read(get_template(conn, checked.key, lock=True).split)
    if not split or split != checked.split:
        raise Conflict("The template's experiment has just changed. Review the broadcast again.")
    change_experiment(conn, checked.key, split.number, broadcast=event_id, wait=wait, due_at=clock.now())


def decided_by(conn: Connection, event: Event) -> Experiment | None:
    return row(conn, select(Experiment).filter_by(template_key=event.template_key, broadcast=event.id))
