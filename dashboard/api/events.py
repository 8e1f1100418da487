"""The routes under `/events`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import wraps
from typing import Any

from apiflask import APIBlueprint, HTTPError
from flask import Response, g, request
from pydantic import BaseModel, Field, ValidationError
from werkzeug.exceptions import HTTPException

from dashboard.api.common import Output, WithWarnings, scope
from dashboard.api.event_size import EVENT_BYTES, check_event_size
from dashboard.web.context import actor, service
from dashboard.web.guards import bearer_token
from pipeline.base.db import UNAVAILABLE
from pipeline.intake.call_warnings import StoredCall, warnings_for
from pipeline.intake.events import EventRequest, IdempotencyKey
from pipeline.intake.refused_calls import record_refusal
from pipeline.intake.single_calls import accept
from pipeline.messages.lookup import event_outcomes, get_event
from pipeline.messages.timelines import follow_ups_of
from pipeline.runtime.api_keys import actor_of, find_key
from templates_store.base.errors import UserError
from templates_store.base.orm import Json

api = APIBlueprint("events_api", __name__, tag="Events")


class EventHeaders(BaseModel):
    key: str | None = Field(None, alias="Idempotency-Key", description="A repeat with the same body sends nothing.")


class Accepted(WithWarnings):
    id: str


class FollowUpOut(Output):
    template: str
    event: str


class EventOut(Output):
    id: str
    template: str
    audience: int = Field(description="People fanned out so far.")
    done: bool = Field(description="Fanned out, and no message is waiting or sending.")
    counts: dict[str, int]
    created_at: datetime
    send_at: datetime
    parent: str | None = Field(description="For a follow-up, the event that it follows.")
    follow_ups: list[FollowUpOut] = Field(description="In the order of the template's `follow_ups`.")


def _accepted(event_id: str, call: EventRequest) -> Accepted:
    warnings = warnings_for(service(), [StoredCall(event_id, call, request.get_json())])
    return Accepted(id=event_id, warnings=warnings[event_id])


def _repeated(event_id: str) -> Accepted:
    try:
        return _accepted(event_id, EventRequest.model_validate(request.get_json()))
    except ValidationError:
        # An earlier release may have accepted what this one would not.
        return Accepted(id=event_id)


def _key_first(view: Callable[..., Any]) -> Callable[..., Any]:
    """Checks the size, and answers a repeated idempotency key with the first answer even if its body is refused."""

    @wraps(view)
    def checked() -> Any:
        check_event_size()
        key = request.headers.get("Idempotency-Key")
        g.idempotency_key = None if key is None else IdempotencyKey(key, request.get_json())
        try:
            return view()
        except (HTTPError, UserError):
            if g.idempotency_key and (earlier := g.idempotency_key.earlier(service())):
                return _repeated(earlier).model_dump(), 202
            raise

    return checked


@api.post("/events")
@scope(api, "send", EVENT_BYTES)
@_key_first
@api.input(EventHeaders, location="headers")
@api.input(EventRequest, arg_name="call")
@api.output(Accepted, 202)
def post_event(call: EventRequest, headers_data: EventHeaders) -> Accepted:
    """Say what happened

    Answers once the event is stored. Workers then make one message for each recipient and channel.
    """
    return _accepted(accept(service(), call, actor(), g.idempotency_key), call)


@api.after_request
def note_refusal(response: Response) -> Response:
    """Records a refused call. It looks at the response, so it sees every kind of refusal and costs a 202 nothing."""
    if 400 <= response.status_code < 500 and request.method == "POST":
        with suppress(*UNAVAILABLE):
            if key := find_key(service().db, bearer_token()):
                body = _readable_body()
                with service().db.write() as conn:
                    record_refusal(conn, actor_of(key), body, response.get_json()["message"])
    return response


def _readable_body() -> Json:
    try:
        return dict(request.get_json())
    except (UserError, HTTPException):
        return {}


@api.get("/events/<event_id>")
@scope(api, "read")
@api.output(EventOut)
def read_event(event_id: str) -> EventOut:
    """See what became of an event"""
    with service().db.read() as conn:
        event = get_event(conn, event_id)
        outcomes, follow_ups = event_outcomes(conn, event), follow_ups_of(conn, event)
    return EventOut(
        id=event.id,
        template=event.template_key,
        audience=event.audience,
        done=outcomes.done,
        counts=outcomes.counts,
        created_at=event.created_at,
        send_at=event.send_at,
        parent=event.parent_id,
        follow_ups=[FollowUpOut(template=each.template_key, event=each.id) for each in follow_ups],
    )
