"""The switches with which a visitor breaks and mends the provider, or starts a storm. Only the demo has them."""

from typing import cast

from flask import Blueprint, flash, redirect, url_for
from flask.typing import ResponseReturnValue

from dashboard.demo.cast import PEOPLE
from dashboard.demo.history import ACTOR
from dashboard.demo.provider import SimulatedProvider
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import service
from pipeline.intake.events import EventRequest
from pipeline.intake.single_calls import accept
from pipeline.recipients.profiles import Person

# The demo's trickle alone would take minutes to make a rate worth an alert.
RUSH = 80
STORM_ROUNDS = 25
routes = Blueprint("demo", __name__, url_prefix="/admin/demo")


@routes.app_template_global()
def simulated_provider() -> SimulatedProvider:
    return cast(SimulatedProvider, service().providers["email"][0])


@routes.post("/break/<any(refusing, down):fault>")
@guards.staff(Permission.OPERATE)
def break_provider(fault: str) -> ResponseReturnValue:
    simulated_provider().fault = fault
    _welcome(PEOPLE[-RUSH:])
    flash(f"The provider is broken, just as {RUSH} people sign up. An alert follows in a few seconds.", "warn")
    return redirect(url_for("admin.index", period="3h"), 303)


@routes.post("/storm")
@guards.staff(Permission.OPERATE)
def start_storm() -> ResponseReturnValue:
    for _ in range(STORM_ROUNDS):
        _welcome(PEOPLE[:RUSH])
    flash(f"A loop in the shop's code welcomes {RUSH} people {STORM_ROUNDS} times. Watch for the brake.", "warn")
    return redirect(url_for("pauses.index"), 303)


def _welcome(people: list[Person]) -> None:
    call = {"template": "welcome", "data": {"url": "https://example.com/start"}, "to": [each.id for each in people]}
    accept(service(), EventRequest.model_validate(call), ACTOR)


@routes.post("/mend")
@guards.staff(Permission.OPERATE)
def mend_provider() -> ResponseReturnValue:
    simulated_provider().fault = None
    flash("The provider works again. What waited goes by itself; what failed needs a replay.", "good")
    return redirect(url_for("failures.index", period="3h"), 303)
