"""Accepts many events at once. Each has the outcome that it would have had as a call of its own, in that order.

Events are stored in groups, each with one commit and a few statements. A group ends where the next event depends on
what an earlier one in it does.
"""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, TypeAdapter, ValidationError

from pipeline.intake.attachments import read_uploads
from pipeline.intake.by_address import keys_of
from pipeline.intake.events import FAN_OUT, EventRequest, IdempotencyKey, Submission, earlier_events, store_events
from pipeline.messages.faults import is_outage
from pipeline.recipients.profiles import RecipientId
from pipeline.runtime.service import Service
from templates_store.base.errors import Invalid, UserError
from templates_store.base.orm import Json

MOST_EVENTS = 1000
EVENTS_AT_ONCE = 200
PEOPLE_AT_ONCE = 2000
log = logging.getLogger(__name__)


def _on_one_line(key: str) -> str:
    # As a header must be. `app_keys` relies on it.
    if "\n" in key or "\r" in key:
        raise ValueError("must not hold a line break")
    return key


KeyText = Annotated[RecipientId, AfterValidator(_on_one_line)]
_KEY: TypeAdapter[str] = TypeAdapter(KeyText)


class BatchEvent(EventRequest):
    """An event, with the key that makes it safe to repeat."""

    model_config = ConfigDict(title="BatchEvent")

    idempotency_key: KeyText | None = Field(None, description="As the header `Idempotency-Key` of `POST /events`.")


@dataclass
class Entry:
    """One event of a batch, and what became of it."""

    body: Any
    key: IdempotencyKey | None = None
    submission: Submission | None = None
    outcome: str | Exception | None = None
    """The event's id, or why it was not stored."""


def read_entry(body: Any) -> Entry:
    """A refusal is kept, and stands unless the key shows the entry to be a repeat of an event that was accepted."""
    if not isinstance(body, dict):
        return Entry(body, outcome=Invalid.field("body", "must be a JSON object"))
    entry = Entry({name: value for name, value in body.items() if name != "idempotency_key"})
    try:
        entry.key = _read_key(body.get("idempotency_key"), entry.body)
        call = EventRequest.model_validate(entry.body)
        entry.submission = Submission(call, entry.key, read_uploads(call.attachments or []))
    except ValidationError as error:
        entry.outcome = Invalid.of(error)
    except UserError as refusal:
        entry.outcome = refusal
    return entry


def _read_key(given: Any, body: Json) -> IdempotencyKey | None:
    try:
        return None if given is None else IdempotencyKey(_KEY.validate_python(given), body)
    except ValidationError as error:
        raise Invalid.field("idempotency_key", error.errors()[0]["msg"]) from None


def accept_batch(service: Service, entries: Iterable[Entry], actor: str) -> Iterator[list[Entry]]:
    """Yields the entries in order, a group at a time, each with its outcome.

    An outage before the first commit raises. After it, the caller must still learn which events were stored.
    """
    outage, has_answers = None, False
    for group in _groups(entries):
        try:
            if outage is None:
                _accept(service, group, actor)
        except Exception as error:
            if not (has_answers or any(isinstance(entry.outcome, str) for entry in group)):
                raise
            outage = error
        for entry in group:
            # A refusal with a key is not known to stand, since the key may not have been looked up.
            if outage and not isinstance(entry.outcome, str) and (entry.key or entry.outcome is None):
                entry.outcome = outage
        has_answers = True
        service.wake(FAN_OUT)
        yield group


def _accept(service: Service, group: list[Entry], actor: str) -> None:
    """Raises only for an outage."""
    _answer_repeats(service, group)
    if not (new := [(entry, entry.submission) for entry in group if entry.submission and entry.outcome is None]):
        return
    try:
        with service.db.write() as conn:
            outcomes = store_events(conn, service, [submission for _, submission in new], actor)
    except Exception as error:
        if is_outage(error):
            raise
        # Most likely a parallel call has taken one of the keys.
        if new[1:]:
            for entry, _ in new:
                _accept(service, [entry], actor)
            return
        ((entry, _),) = new
        _answer_repeats(service, [entry])
        if entry.outcome is None:
            log.exception("An event could not be stored")
            entry.outcome = error
        return
    for (entry, _), outcome in zip(new, outcomes, strict=True):
        entry.outcome = outcome


def _answer_repeats(service: Service, group: list[Entry]) -> None:
    earlier = earlier_events(service, [entry.key for entry in group if entry.key])
    for entry in group:
        if entry.key and entry.key.key in earlier:
            entry.outcome = earlier[entry.key.key]


class _Group:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self._keys: set[str] = set()
        self._people = 0
        self._by_id: dict[str, Json] = {}
        self._by_address: dict[str, set[tuple[str, ...]]] = {}

    def add(self, entry: Entry) -> bool:
        """Returns False, and takes no more, if the entry must wait until this group is stored."""
        is_full = len(self.entries) >= EVENTS_AT_ONCE or self._people >= PEOPLE_AT_ONCE
        depends = self._note(entry)
        if self.entries and (is_full or depends):
            return False
        self.entries.append(entry)
        return True

    def _note(self, entry: Entry) -> bool:
        """Returns whether the entry repeats a key, or says something else of a person than an earlier entry did."""
        depends = bool(entry.key and entry.key.key in self._keys)
        self._keys.update([entry.key.key] if entry.key else ())
        for person in (entry.submission and entry.submission.call.to) or ():
            self._people += 1
            if person.id and len(person.model_fields_set) > 1:
                profile = person.model_dump(exclude_unset=True)
                depends |= self._by_id.setdefault(person.id, profile) != profile
            keys = keys_of(person).values()
            for key in keys:
                named_as = self._by_address.setdefault(key, set())
                named_as.add((person.id, *keys))
                depends |= not person.id and len(named_as) > 1
        return depends


def _groups(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    group = _Group()
    for entry in entries:
        if not group.add(entry):
            yield group.entries
            group = _Group()
            group.add(entry)
    if group.entries:
        yield group.entries
