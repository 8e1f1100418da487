"""The routes under `/events`."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import wraps
from typing import Any

from apiflask import APIBlueprint
from flask import Response, g, request
from pydantic import BaseModel, Field
from werkzeug.exceptions import HTTPException

from dashboard.api.common import Output, scope
from dashboard.api.event_size import EVENT_BYTES, check_event_size
from dashboard.web.context import actor, service
from dashboard.web.guards import bearer_token
from pipeline.base.db import UNAVAILABLE
from pipeline.intake.addressees import ignored_settings
from pipeline.intake.attachments import ignored_attachments
from pipeline.intake.events import EventRequest, IdempotencyKey, accept
from pipeline.intake.refused_calls import record_refusal
from pipeline.messages.lookup import event_outcomes, get_event
from pipeline.messages.timelines import follow_ups_of
from pipeline.runtime.api_keys import actor_of, find_key
from templates_store.base.errors import UserError
from templates_store.base.orm import Json

api = APIBlueprint("events_api", __name__, tag="Events")


class EventHeaders(BaseModel):
    key: str | None = Field(None, alias="Idempotency-Key", description="A repeat with the same body sends nothing.")


class Accepted(Output):
    id: str
    warnings: list[str] = Field(
        [], exclude_if=lambda warnings: not warnings, description="What was ignored in the call, if anything was."
    )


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


def _accepted(event_id: str) -> Accepted:
    call = request.get_json()
    warnings = ignored_settings(call.get("to"))
    if call.get("attachments"):
        # The event is stored, so the answer must not fail for want of a warning.
        with suppress(*UNAVAILABLE), service().db.read() as conn:
            warnings += ignored_attachments(get_event(conn, event_id))
    return Accepted(id=event_id, warnings=warnings)


def _key_first(view: Callable[..., Any]) -> Callable[..., Any]:
    """Checks the size, and answers a repeated idempotency key with the first answer, before the body is validated."""

    @wraps(view)
    def checked() -> Any:
        check_event_size()
        key = request.headers.get("Idempotency-Key")
        g.idempotency_key = None if key is None else IdempotencyKey(key, request.get_json())
        if g.idempotency_key and (earlier := g.idempotency_key.earlier(service())):
            return _accepted(earlier).model_dump(), 202
        return view()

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
    return _accepted(accept(service(), call, actor(), g.idempotency_key))


@api.after_request
def _note_refusal(response: Response) -> Response:
    """Records a refused call. It looks at the response, so it sees every kind of refusal and costs a 202 nothing."""
    if 400 <= response.status_code < 500 and request.endpoint == "events_api.post_event":
        with suppress(*UNAVAILABLE):
            with service().db.read() as conn:
                key = find_key(conn, bearer_token())
            if key:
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
