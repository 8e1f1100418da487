"""An event's place in a timeline: the step that it is, the goals that stop it, and how its funnel counts it.

A funnel's counters are rollups of the first template. They are dated at the time of the first event, so a period
shows what became of those who entered in it.
"""

from collections.abc import Collection
from datetime import datetime
from textwrap import shorten
from typing import Any

from sqlalchemy import ColumnElement, Connection, or_, select

from pipeline.models.events import Event
from pipeline.recipients.goals import Reached
from templates_store.base.orm import Json, rows
from templates_store.conditions.matching import holds
from templates_store.conditions.sentences import describe
from templates_store.documents.document import FollowUp

FIRST_STEP = "first"
ENTERED = "entered"
REACHED_GOAL = "reached_goal"


class PlannedStep(FollowUp):
    """`Event.follow_up`: the step as it was published when the first event was accepted, and facts about that event."""

    number: int
    """Its place in the template's list."""
    parent_template: str
    goal: str | None = None
    topic: str | None = None
    refusal: str | None = None
    """Why the fan-out cancelled it, if it did."""

    @classmethod
    def of(cls, event: Event) -> "PlannedStep":
        """The stored step was valid, and a sender reads it for every message, so it is not checked again."""
        stored: dict[str, Any] = event.follow_up or {}
        return cls.model_construct(**stored)


def follow_ups_of(conn: Connection, event: Event) -> list[Event]:
    found = rows(conn, select(Event).where(Event.parent_id == event.id)) if event.has_follow_ups else []
    return sorted(found, key=lambda each: PlannedStep.of(each).number)


def goals_of(event: Event) -> list[str]:
    """Its template's goal, and for a follow-up also that of the first event."""
    return [goal for goal in (event.goal, event.follow_up and event.follow_up.get("goal")) if goal]


def has_goal(goal: str) -> ColumnElement[bool]:
    """`goals_of` as a condition on events. No index serves it."""
    return or_(Event.goal == goal, Event.follow_up["goal"].as_string() == goal)


def goal_that_stops(event: Event, recipient_id: str | None, reached: Reached) -> str | None:
    for goal in goals_of(event):
        if (at := reached.get((recipient_id, goal))) and at >= event.created_at:
            return goal
    return None


def goal_detail(goal: str) -> str:
    return f"The app reported the goal “{goal}”."


def obstacle_to(
    step: FollowUp, engagement: Collection[str], recipient: Json, data: Json, now: datetime
) -> tuple[str, str] | None:
    """The reason and the detail with which the step's `unless` or `if` skips a person."""
    if step.unless in engagement:
        return "engaged", f"They had {step.unless} the message that it follows."
    if not holds(step.condition, recipient, data, now):
        return "condition", f"It goes only if {shorten(describe(step.condition or []), 300)}."
    return None


def opens_funnel(event: Event) -> bool:
    return not event.parent_id and bool(event.goal or event.has_follow_ups)


def funnel_place(event: Event) -> Json | None:
    """`Message.funnel` for the event's messages."""
    if event.parent_id:
        step = PlannedStep.of(event)
        return _place(step.parent_template, event.send_at - step.delay, str(int(step.delay.total_seconds())))
    return _place(event.template_key, event.send_at, FIRST_STEP) if opens_funnel(event) else None


def _place(template: str, entered_at: datetime, step: str) -> Json:
    return {"template": template, "entered_at": entered_at.isoformat(), "step": step}
