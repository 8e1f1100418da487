"""The steps of a timeline that are still planned, and stopping one that has been taken off it.

Only such a step can be stopped, so that the decision has passed the review and approval of a publication.
A broadcast's follow-ups are left out, since they are cancelled on its own page.
"""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Text, cast, func, select

from pipeline.base import clock
from pipeline.intake.cancelling import AT_ONCE, cancel
from pipeline.messages.timelines import PlannedStep
from pipeline.models.events import Event
from pipeline.models.operations import Task
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.runtime.tasks import TaskRun, start_task
from templates_store.base.errors import Conflict
from templates_store.base.orm import rows
from templates_store.documents.document import FollowUp
from templates_store.store.drafts import template_names

STOPPING = "stop_step"


@dataclass
class StepPlans:
    id: str
    step: FollowUp
    events: int
    next_at: datetime
    last_at: datetime
    is_live: bool
    is_stopping: bool
    needs_admin: bool
    """Its template is mandatory or critical."""


class _Stopping(BaseModel):
    parent: str
    template: str
    step_id: str
    asked_at: datetime = Field(default_factory=clock.now)
    after: str = ""
    batch: list[str] = []
    """The events that were cancelled last."""


def planned_steps(conn: Connection, service: Service, key: str) -> list[StepPlans]:
    """In order of time. It reads every pending event, so it is for a page of its own."""
    parts = [cast(Event.follow_up[name], Text).label(f"step_{name}") for name in ("after", "if", "unless")]
    planned = select(Event.template_key, Event.send_at, *parts).where(*_planned_for(key)).subquery()
    alike = planned.c.template_key, *(planned.c[each.name] for each in parts)
    query = select(func.count(), func.min(planned.c.send_at), func.max(planned.c.send_at), *alike).group_by(*alike)
    groups = conn.execute(query).all()
    templates = service.versions.live_by_key(conn, {key, *(each.template_key for each in groups)})
    parent = templates.get(key)
    live = set(map(_id_of, parent.document.follow_ups)) if parent and not parent.archived else set()
    tasks = rows(conn, select(Task).where(Task.status == "running", Task.kind == STOPPING))
    stopping = {each.state["step_id"] for each in tasks if each.state["parent"] == key}
    found: dict[str, StepPlans] = {}
    for count, first, last, template, *stored in groups:
        after, condition, unless = (json.loads(each or "null") for each in stored)
        step = FollowUp.model_validate({"template": template, "after": after, "if": condition, "unless": unless})
        id, document = _id_of(step), templates[template].document
        is_privileged = document.mandatory or document.priority == "critical"
        plans = found.setdefault(id, StepPlans(id, step, 0, first, last, id in live, id in stopping, is_privileged))
        plans.events += count
        plans.next_at, plans.last_at = min(plans.next_at, first), max(plans.last_at, last)
    return sorted(found.values(), key=lambda each: (each.step.delay, each.id))


def start_stopping(service: Service, key: str, step_id: str, actor: str, *, as_admin: bool) -> None:
    with service.db.read() as conn:
        plans = next((each for each in planned_steps(conn, service, key) if each.id == step_id), None)
    if plans is None or plans.is_stopping:
        raise Conflict("This step is already being stopped, or is no longer planned for anybody.")
    if plans.is_live:
        raise Conflict("This step is on the live timeline. Take it off or change it, and publish, before you stop it.")
    if plans.needs_admin and not as_admin:
        raise Conflict("Only an admin can stop a follow-up that is mandatory or critical.")
    stopping = _Stopping(parent=key, template=plans.step.template, step_id=step_id)
    with service.db.write() as conn:
        name = template_names(conn)[stopping.template]
        audit.record(conn, actor, Action.FOLLOW_UP_STEP_STOPPED, key, follow_up=name, events=plans.events)
        start_task(conn, STOPPING, stopping.model_dump(mode="json"), actor, plans.events)
    service.wake(STOPPING)


def stop_step(run: TaskRun) -> None:
    """Cancels the step's events, oldest first.

    A cancelled event is fanned out at once. Each batch waits for the one before, so new events do not queue for long.
    """
    state = _Stopping.model_validate(run.state)
    ours = *_planned_for(state.parent), Event.template_key == state.template, Event.created_at <= state.asked_at
    while True:
        with run.service.db.read() as conn:
            unmade = Event.id.in_(state.batch), Event.fanned_out_at.is_(None), Event.due_at <= clock.now()
            is_behind = conn.scalar(select(Event.id).where(*unmade).limit(1))
            following = select(Event.id, Event.follow_up).where(*ours, Event.id > state.after)
            found = conn.execute(following.order_by(Event.id).limit(AT_ONCE)).all()
        if not found:
            return
        if is_behind:
            run.rest(timedelta(seconds=1))
        state.batch = [id for id, step in found if _id_of(PlannedStep.model_construct(**step or {})) == state.step_id]
        cancel(run.service, Event.id.in_(state.batch))
        with run.step():
            state.after = found[-1].id
            run.state, run.progress = state.model_dump(mode="json"), run.progress + len(state.batch)


def _planned_for(key: str) -> tuple[ColumnElement[bool], ...]:
    is_its_step = Event.follow_up["parent_template"].as_string() == key
    return Event.fanned_out_at.is_(None), Event.cancelled_at.is_(None), ~Event.broadcast, is_its_step


def _id_of(step: FollowUp) -> str:
    """The same for steps that do the same, wherever they stand in the list."""
    facts = step.template, step.delay.total_seconds(), step.condition or None, step.unless
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
