"""`POST /explain`."""

from datetime import datetime
from typing import Literal

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import service
from pipeline.delivery.dry_run import explain
from pipeline.recipients.profiles import IdText, RecipientId
from pipeline.rules.rules import Verdict
from pipeline.support.planned import planned_follow_ups
from templates_store.base.orm import Json

api = APIBlueprint("explain_api", __name__, tag="Messages")


class Question(Input):
    template: IdText
    recipient: RecipientId
    topic: IdText | None = Field(None, description="The one that the event would go to, which they may have muted.")
    data: Json | None = Field(None, description="An event's data, for a channel whose `if` reads it.")


class ChannelVerdict(Output):
    channel: str
    verdict: Literal["send", "wait", "skip"]
    reason: str | None
    until: datetime | None = Field(description="For a wait whose end is known.")
    only_if: str | None = Field(
        None,
        exclude_if=lambda text: text is None,
        description="The channel's `if` in words, where it needs `data` and none was given.",
    )


class PlannedOut(Output):
    event: str
    template: str
    send_at: datetime
    items: list[ChannelVerdict] = Field(description="As things stand: `wait` until its time, or why it is skipped.")


class Explanation(Output):
    items: list[ChannelVerdict]
    planned: list[PlannedOut] = Field(
        [],
        exclude_if=lambda planned: not planned,
        description="The person's planned follow-ups that are this template, or that follow it.",
    )


@api.post("/explain")
@scope(api, "read")
@api.input(Question, arg_name="question")
@api.output(Explanation)
def explain_sending(question: Question) -> Explanation:
    """Ask whether a template would reach a person now

    Runs the sending rules, and sends nothing.
    """
    with service().db.read() as conn:
        verdicts = explain(conn, service(), question.template, question.recipient, question.topic, question.data)
        planned = planned_follow_ups(conn, service(), question.recipient, question.template).shown
    later = [
        PlannedOut(event=event.id, template=event.template_key, send_at=event.send_at, items=_items(outlook))
        for event, outlook in planned
    ]
    return Explanation(items=_items(verdicts), planned=later)


def _items(verdicts: list[tuple[str, Verdict]]) -> list[ChannelVerdict]:
    return [
        ChannelVerdict(
            channel=channel, verdict=verdict.action, reason=verdict.reason, until=verdict.until, only_if=verdict.only_if
        )
        for channel, verdict in verdicts
    ]
