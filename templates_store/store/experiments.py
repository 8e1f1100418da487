"""Experiments as they are stored, and the rule that puts each recipient on a side.

Change one only with its template's row locked, which keeps `Template.split` in step with it.
"""

from datetime import datetime
from hashlib import blake2b
from typing import Any, Literal, NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from templates_store.base.errors import NotFound
from templates_store.base.models import Experiment, Template, Version
from templates_store.base.orm import Json, row, rows

MOST_SHARE = 50
Side = Literal["old", "new"]
SIDES: tuple[Side, Side] = ("old", "new")
Group = Literal[Side, "rest"]
"""Of the old side, `old` is as many people as the new side has, and `rest` is the others."""
SIDE_OF: dict[Group, Side] = {"old": "old", "rest": "old", "new": "new"}
Harm = Literal["bounced", "complained", "unsubscribed"]
Outcome = Literal["kept_new", "kept_old", "replaced", "archived", "render_error", Harm]
STOPS: tuple[Outcome, ...] = ("render_error", "bounced", "complained", "unsubscribed")
"""The outcomes of an experiment that has stopped itself."""
State = Literal["running", "stopped", "finished"]


class Split(NamedTuple):
    """What a sender needs to know of a running experiment."""

    template_key: str
    number: int
    share: int
    new_version: int
    broadcast: str | None
    wait: str | None

    @classmethod
    def read(cls, stored: Json | None) -> "Split | None":
        return cls(**stored) if stored else None

    def side_of(self, recipient_id: str) -> Side:
        return SIDE_OF[self.group_of(recipient_id)]

    def goes_first(self, recipient_id: str) -> bool:
        """Whether they are in a broadcast's first part: the new side, and as many of the old."""
        return self.group_of(recipient_id) != "rest"

    def group_of(self, recipient_id: str) -> Group:
        digest = blake2b(f"{self.template_key} {self.number} {recipient_id}".encode(), digest_size=8).digest()
        percentile = int.from_bytes(digest) % 100
        return "new" if percentile < self.share else "old" if percentile < 2 * self.share else "rest"


def cohort_of(number: int, group: Group) -> str:
    """What messages and their counts carry, to tell an experiment's traffic from the rest of a version's."""
    return f"{number}:{group}"


def cohorts_on(number: int, side: Side) -> list[str]:
    return [cohort_of(number, group) for group, its_side in SIDE_OF.items() if its_side == side]


def state_of(experiment: Experiment) -> State:
    return "running" if experiment.outcome is None else "stopped" if experiment.outcome in STOPS else "finished"


def list_experiments(conn: Connection, key: str) -> list[Experiment]:
    """Newest first."""
    return rows(conn, select(Experiment).filter_by(template_key=key).order_by(Experiment.number.desc()))


def current_experiments(conn: Connection, key: str | None = None) -> dict[str, Experiment]:
    """By template, the one that runs, or that has stopped itself with nothing published since."""
    last = select(func.max(Version.published_at)).where(Version.template_key == Experiment.template_key)
    is_news = Experiment.outcome.in_(STOPS) & (Experiment.ended_at >= last.scalar_subquery())
    query = select(Experiment).where(Experiment.outcome.is_(None) | is_news).order_by(Experiment.number)
    return {each.template_key: each for each in rows(conn, query.filter_by(template_key=key) if key else query)}


def get_experiment(conn: Connection, key: str, number: int | None = None) -> Experiment:
    """The template's experiment with this number, or else its latest."""
    query = select(Experiment).filter_by(template_key=key).order_by(Experiment.number.desc()).limit(1)
    if found := row(conn, query if number is None else query.filter_by(number=number)):
        return found
    raise NotFound(f"The template {key!r} has had no {'such ' if number else ''}experiment.")


def begin_experiment(conn: Connection, template: Template, number: int, share: int, actor: str, now: datetime) -> None:
    sides = {"number": number, "share": share, "old_version": template.live_version, "new_version": number}
    started = {"started_at": now, "started_by": actor, "due_at": now}
    conn.execute(insert(Experiment).values(template_key=template.key, **sides, **started))
    _copy_split(conn, template.key, number)


def change_experiment(conn: Connection, key: str, number: int, **values: Any) -> None:
    conn.execute(update(Experiment).filter_by(template_key=key, number=number).values(values))
    _copy_split(conn, key, number)


def end_experiment(
    conn: Connection, template: Template, outcome: Outcome, actor: str | None, now: datetime, detail: str | None = None
) -> None:
    """Ends the template's running experiment, if it has one. Without an `actor` it has ended by itself."""
    if split := Split.read(template.split):
        ended = {"outcome": outcome, "detail": detail, "ended_at": now, "ended_by": actor}
        change_experiment(conn, template.key, split.number, **ended, owes_notice=actor is None, due_at=now)


def _copy_split(conn: Connection, key: str, number: int) -> None:
    experiment = get_experiment(conn, key, number)
    split = None if experiment.outcome else {name: getattr(experiment, name) for name in Split._fields}
    conn.execute(update(Template).where(Template.key == key).values(split=split))
