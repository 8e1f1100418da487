"""`POST /events/batch`."""

from contextlib import suppress
from typing import Any

from apiflask import APIBlueprint
from flask import request
from pydantic import Field, SkipValidation

from dashboard.api.common import Error, Input, Output, WithWarnings, scope
from dashboard.api.events import note_refusal
from dashboard.web.context import actor, service
from dashboard.web.errors import DATABASE_AWAY, code_of, status_of
from dashboard.web.json_body import check_storable, leaves_checking_to_view
from pipeline.base.db import UNAVAILABLE
from pipeline.intake.batches import MOST_EVENTS, BatchEvent, Entry, accept_batch, read_entry
from pipeline.intake.call_warnings import StoredCall, warnings_for
from pipeline.intake.refused_calls import record_refusal
from templates_store.base.errors import Invalid, UserError

api = APIBlueprint("batches_api", __name__, tag="Events")
api.after_request(note_refusal)


class Batch(Input):
    events: list[SkipValidation[BatchEvent]] = Field(max_length=MOST_EVENTS)


class BatchItem(WithWarnings):
    """Has either `id` or `error`."""

    id: str | None = Field(None, exclude_if=lambda id: id is None)
    error: Error | None = Field(None, exclude_if=lambda error: error is None)


class BatchAnswer(Output):
    items: list[BatchItem] = Field(description="One for each event, in their order.")


@api.post("/events/batch")
@scope(api, "send")
@leaves_checking_to_view
@api.input(Batch, arg_name="batch")
@api.output(BatchAnswer, 202)
def post_batch(batch: Batch) -> BatchAnswer:
    """Post up to 1,000 events

    Each is accepted or refused by itself, so look at every item of the answer. One with the error `unavailable` or
    `internal` may be sent again with its `idempotency_key`.
    """
    if "Idempotency-Key" in request.headers:
        raise Invalid.field("Idempotency-Key", "a batch has none; give each of its events an `idempotency_key`")
    items = []
    for group in accept_batch(service(), map(_entry, batch.events), actor()):
        _note_refusals(group)
        items += _items(group)
    return BatchAnswer(items=items)


def _entry(body: Any) -> Entry:
    try:
        if isinstance(body, dict):
            check_storable(body)
    except Invalid as refusal:
        return Entry({}, outcome=refusal)
    return read_entry(body)


def _items(group: list[Entry]) -> list[BatchItem]:
    stored = [
        StoredCall(each.outcome, each.submission.call, each.body)
        for each in group
        if isinstance(each.outcome, str) and each.submission
    ]
    warnings = warnings_for(service(), stored)
    return [
        BatchItem(id=each.outcome, warnings=warnings.get(each.outcome, []))
        if isinstance(each.outcome, str)
        else BatchItem(error=_error(each.outcome))
        for each in group
    ]


def _error(cause: Exception | None) -> Error:
    if isinstance(cause, UserError):
        return Error(code=code_of(status_of(cause)), message=cause.message, detail=cause.detail)
    if isinstance(cause, UNAVAILABLE):
        return Error(code=code_of(503), message=DATABASE_AWAY, detail={})
    return Error(code=code_of(500), message="Zvonek ran into a fault of its own. Its log has the details.", detail={})


def _note_refusals(group: list[Entry]) -> None:
    if refused := [(each.body, each.outcome) for each in group if isinstance(each.outcome, UserError)]:
        with suppress(*UNAVAILABLE), service().db.write() as conn:
            for body, refusal in refused:
                record_refusal(conn, actor(), body if isinstance(body, dict) else {}, refusal.message)
