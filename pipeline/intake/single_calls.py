"""Accepts one event. Small calls that arrive together are stored as a batch would be, and share its commit."""

from typing import NamedTuple

from pipeline.intake.attachments import read_uploads
from pipeline.intake.batches import Entry, accept_batch
from pipeline.intake.events import EventRequest, IdempotencyKey, Submission
from pipeline.runtime.service import Service

# A larger call goes by itself, so that it keeps no small one waiting.
SMALL_AUDIENCE = 20
SMALL_BYTES = 16 * 1024


class _Call(NamedTuple):
    service: Service
    actor: str
    entry: Entry


def accept(service: Service, call: EventRequest, actor: str, idempotency_key: IdempotencyKey | None = None) -> str:
    """Stores the event and returns its id, or the id of the earlier event with the same key and body."""
    submission = Submission(call, idempotency_key, read_uploads(call.attachments or []))
    ours = _Call(service, actor, Entry(None, idempotency_key, submission))
    outcome = service.db.together(_accept_all, ours) if _is_small(call) else _accept_all([ours])[0]
    if isinstance(outcome, Exception):
        raise outcome
    assert outcome
    return outcome


def _is_small(call: EventRequest) -> bool:
    is_for_few = len(call.to or ()) + len(call.excluded or ()) <= SMALL_AUDIENCE
    return is_for_few and not call.attachments and len(call.model_dump_json(exclude_unset=True)) <= SMALL_BYTES


def _accept_all(calls: list[_Call]) -> list[str | Exception | None]:
    for actor in dict.fromkeys(call.actor for call in calls):
        theirs = [call.entry for call in calls if call.actor == actor]
        try:
            list(accept_batch(calls[0].service, theirs, actor))
        except Exception as outage:
            # It must not reach those of another key, whose events are stored.
            for entry in theirs:
                entry.outcome = outage
    return [call.entry.outcome for call in calls]
