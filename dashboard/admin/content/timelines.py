"""The JSON endpoints of the editor's Follow-ups tab, and the page of what is still planned."""

from collections import Counter
from datetime import datetime, timedelta

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from pydantic import BaseModel, Field

from dashboard.admin.content.editing.calls import for_editors, json_body
from dashboard.admin.content.reviewing.pages import render_under
from dashboard.admin.screen import Screen
from dashboard.admin.timeline_words import after_words
from dashboard.web import wording
from dashboard.web.context import actor, member, service
from pipeline.authoring.timelines.funnel import Step, StepCounts, funnel_of, live_steps
from pipeline.authoring.timelines.links import parents_of
from pipeline.authoring.timelines.notes import timeline_warnings
from pipeline.authoring.timelines.planned_steps import planned_steps, start_stopping
from pipeline.authoring.timelines.trial import Scenario, Trial, TrialMessage
from pipeline.base import clock
from pipeline.models.status import State
from pipeline.recipients.goals import reported_names
from templates_store.base.errors import NotFound
from templates_store.base.orm import Json
from templates_store.documents.document import parse_document
from templates_store.store.drafts import TemplateEntry, get_template, list_template_entries, template_names

GOT = ("sent", "delivered", "digested")


class TrialRequest(BaseModel):
    document: Json
    scenario: Scenario


class FunnelRequest(BaseModel):
    days: int = Field(ge=1, le=366)


class TimelinesView(Screen):
    title, slug = "Follow-ups", "timelines"

    @expose("/")
    @for_editors
    def index(self) -> object:
        return self.go("templates.index")

    @expose("/<key>/choices")
    @for_editors
    def choices(self, key: str) -> Json:
        with service().db.read() as conn:
            templates = [_choice(each) for each in list_template_entries(conn)]
            return {"templates": templates, "goals": reported_names(conn), "parents": parents_of(conn, key)}

    @expose("/<key>/planned")
    @for_editors
    def planned(self, key: str) -> str:
        with service().db.read() as conn:
            get_template(conn, key)
            steps, names = planned_steps(conn, service(), key), template_names(conn)
        return render_under(self, "templates", "planned_steps", key=key, steps=steps, names=names)

    @expose("/<key>/planned/<step_id>/stop", methods=["POST"])
    @for_editors
    def stop_step(self, key: str, step_id: str) -> ResponseReturnValue:
        start_stopping(service(), key, step_id, actor(), as_admin=member().is_admin)
        flash("The step is being stopped. It leaves this list once that is done.", "good")
        return self.go(".planned", key=key)

    @expose("/<key>/trial", methods=["POST"])
    @for_editors
    def trial(self, key: str) -> Json:
        asked = json_body(TrialRequest)
        document, zone = parse_document(asked.document), asked.scenario.timezone
        with service().db.read() as conn:
            trial, names = Trial(conn, service(), key, document, asked.scenario), template_names(conn)
            warnings = [each.text for each in timeline_warnings(conn, service(), key, document, None)]
        names[key] = document.name or key
        return {"messages": [_message(each, names, zone) for each in trial.messages()], "warnings": warnings}

    @expose("/<key>/funnel", methods=["POST"])
    @for_editors
    def funnel(self, key: str) -> Json:
        since = clock.now() - timedelta(days=json_body(FunnelRequest).days)
        with service().db.read() as conn:
            if not (live := service().versions.live(conn, key)):
                raise NotFound("There are results once the template is published.")
            funnel, names = funnel_of(conn, key, live.document, since), template_names(conn)
        present = live_steps(key, live.document)
        steps = [_step(step, counts, names) | {"is_live": step in present} for step, counts in funnel.steps.items()]
        return {
            "entered": funnel.entered,
            "reached_goal": funnel.reached_goal,
            "goal": live.document.goal,
            "steps": steps,
        }


def _choice(template: TemplateEntry) -> Json:
    obstacles = {
        "holds secrets": template.has_held_secrets,
        "is archived": template.is_archived,
        "is not published yet": not template.is_published,
    }
    return {
        "key": template.key,
        "name": template.name or template.key,
        "url": url_for("templates.edit", key=template.key),
        "obstacle": next((words for words, applies in obstacles.items() if applies), None),
    }


def _message(message: TrialMessage, names: dict[str, str], zone: str) -> Json:
    return {
        "name": names.get(message.template, message.template),
        "at": _local(message.at.astimezone(clock.zone(zone))),
        "channel": message.channel,
        "fields": message.rendered and message.rendered.fields,
        "skipped": message.skipped,
        "problem": message.problem,
    }


def _local(moment: datetime) -> str:
    return f"{moment:%a} {moment.day} {moment:%b %Y, %H:%M}"


def _step(step: Step, counts: StepCounts, names: dict[str, str]) -> Json:
    return {
        "when": after_words(step.seconds or 0),
        "name": names.get(step.template, step.template),
        "converted": counts.converted,
        "channels": [_channel(channel, states) for channel, states in sorted(counts.states.items())],
    }


def _channel(channel: str, states: Counter[State]) -> Json:
    others = [
        {"label": _outcome(state), "count": count, "tone": wording.TONES[state.status]}
        for state, count in states.most_common()
        if state.status not in GOT
    ]
    return {"channel": channel, "got": sum(n for state, n in states.items() if state.status in GOT), "others": others}


def _outcome(state: State) -> str:
    label = wording.STATUSES[state.status].label
    return f"{label}: {wording.outcome(state.status, state.reason).label}" if state.reason else label
