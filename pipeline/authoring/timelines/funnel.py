"""A template's funnel: what became of those who entered its timeline in a period. It reads only rollups."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from pipeline.base import clock
from pipeline.messages.rollups import BUCKET_MINUTES, Selection, counters
from pipeline.messages.timelines import ENTERED, FIRST_STEP, REACHED_GOAL
from pipeline.models.status import State
from templates_store.documents.document import Document


class Step(NamedTuple):
    seconds: int | None
    """None for the first message."""
    template: str


@dataclass
class StepCounts:
    states: defaultdict[str, Counter[State]] = field(default_factory=lambda: defaultdict(Counter))
    """Messages, by channel."""
    converted: int = 0


@dataclass(frozen=True)
class Funnel:
    entered: int
    """A person counts once for each event of theirs, here and in `reached_goal`."""
    reached_goal: int
    steps: dict[Step, StepCounts]
    """In order of time: the live version's steps, and earlier ones that had messages in the period."""


def live_steps(key: str, document: Document) -> list[Step]:
    return [Step(None, key), *(Step(int(each.delay.total_seconds()), each.template) for each in document.follow_ups)]


def funnel_of(conn: Connection, key: str, live: Document, since: datetime) -> Funnel:
    # An event that is scheduled for later has counters already, if it was cancelled or its goal was reached.
    table = counters(Selection(since, clock.now() + timedelta(minutes=BUCKET_MINUTES), key))
    query = select(table.c.measure, func.sum(table.c["count"])).where(table.c.channel == "").group_by(table.c.measure)
    sums = {measure: int(count) for measure, count in conn.execute(query) if count}
    steps = defaultdict(StepCounts, {step: StepCounts() for step in live_steps(key, live)})
    for measure, count in sums.items():
        if measure.startswith("step:"):
            _, after, template, channel, status, reason = measure.split(":")
            counts = steps[Step(None if after == FIRST_STEP else int(after), template)]
            if status == "converted":
                counts.converted += count
            else:
                counts.states[channel][State(status, reason or None)] += count
    in_order = sorted(steps, key=lambda step: -1 if step.seconds is None else step.seconds)
    return Funnel(sums.get(ENTERED, 0), sums.get(REACHED_GOAL, 0), {step: steps[step] for step in in_order})
