"""`POST /goals`."""

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import service
from pipeline.intake.goals import report_goal
from pipeline.recipients.profiles import RecipientId
from templates_store.documents.document import GoalName

api = APIBlueprint("goals_api", __name__, tag="Events")


class GoalIn(Input):
    goal: GoalName = Field(description="As templates name it, such as `subscribed`.")
    recipient: RecipientId


class GoalOut(Output):
    stopped: int = Field(description="Messages that this call stopped, also those not yet made.")


@api.post("/goals")
@scope(api, "send")
@api.input(GoalIn, arg_name="report")
@api.output(GoalOut)
def post_goal(report: GoalIn) -> GoalOut:
    """Say that a person has reached a goal

    Their unsent messages from earlier events with this goal, and from those events' follow-ups, are skipped. That is
    in force before the answer. A repeat changes nothing, and an unknown person or goal stops nothing.
    """
    return GoalOut(stopped=report_goal(service(), report.goal, report.recipient))
