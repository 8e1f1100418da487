"""The routes under `/testing`, which exist only with `ZVONEK_TESTING`."""

from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import Any

from apiflask import APIBlueprint
from flask import current_app
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.base import clock
from pipeline.testing.advancing import advance
from pipeline.testing.resetting import reset
from templates_store.base.durations import DurationText, parse_duration
from templates_store.base.errors import NotFound

HITS_SECONDS = 30

api = APIBlueprint("testing_api", __name__, tag="Testing")


class Advance(Input):
    by: DurationText = Field(description="A number and s, m, h or d. `0s` only waits for what is due now.")


class Clock(Output):
    now: datetime = Field(description="The time by Zvonek's clock, which keeps running.")


def _only_in_testing(view: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(view)
    def checked() -> Any:
        if not service().settings.testing:
            raise NotFound("This route exists only in the testing mode, which ZVONEK_TESTING=true starts.")
        # Opens and clicks are written behind their answers.
        current_app.extensions["hits"].wait(HITS_SECONDS)
        return view()

    return checked


@api.post("/testing/advance")
@scope(api, "manage")
@_only_in_testing
@api.input(Advance, arg_name="body")
@api.output(Clock)
def advance_clock(body: Advance) -> Clock:
    """Move the clock forward

    Does in order all that falls due, and answers when nothing more is. Only in the testing mode.
    """
    advance(service(), parse_duration(body.by))
    return Clock(now=clock.now())


@api.post("/testing/reset")
@scope(api, "manage")
@_only_in_testing
@api.output(Clock)
def reset_testing() -> Clock:
    """Remove people and traffic

    Keeps templates and keys, and puts the clock back to the real time. Only in the testing mode.
    """
    reset(service(), actor())
    return Clock(now=clock.now())
