"""Tells the app of what is accepted in an event, but will hardly do what it meant.

Warnings are worked out once the event is stored, so a repeated call gets them too. An ordinary call costs no query.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE
from pipeline.intake.addressees import WARNINGS_GIVEN, ignored_settings
from pipeline.intake.attachments import ignored_attachments
from pipeline.intake.by_address import AddressBook
from pipeline.intake.events import EventRequest
from pipeline.intake.where_warnings import misspelt_in_where
from pipeline.messages.lookup import get_event
from pipeline.recipients.profiles import Person, find_recipients
from pipeline.recipients.topics import find_topic, named_topics
from pipeline.runtime.service import Service
from templates_store.base.errors import NotFound
from templates_store.base.orm import Json
from templates_store.base.spelling import did_you_mean

_PROFILE_FIELDS = ("name", "locale", "timezone", "attributes")


class StoredCall(NamedTuple):
    event_id: str
    call: EventRequest
    body: Json
    """As the app wrote it."""


def warnings_for(service: Service, stored: Sequence[StoredCall]) -> dict[str, list[str]]:
    """By event id."""
    warnings = {each.event_id: _from_the_call(each) for each in stored}
    if doubtful := [each for each in stored if _needs_a_look(each.call)]:
        # The events are stored, so the answer must not fail for want of a warning.
        with suppress(NotFound, *UNAVAILABLE), service.db.read() as conn:
            for event_id, warning in _from_the_database(conn, doubtful):
                warnings[event_id].append(warning)
    with suppress(*UNAVAILABLE):
        for event_id, call, _ in (each for each in stored if each.call.where):
            warnings[event_id] += islice(misspelt_in_where(service, call.where or [], call.data or {}), WARNINGS_GIVEN)
    return warnings


def unusable_addresses(field: str, people: Sequence[Person]) -> list[str]:
    """The first few."""
    problems = (
        f"{field}.{place}.{name} cannot be used: it is {address.problem}"
        for place, person in enumerate(people)
        for name, address in person.addresses.items()
        if address.key is None
    )
    return list(islice(problems, WARNINGS_GIVEN))


def _from_the_call(stored: StoredCall) -> list[str]:
    warnings = ignored_settings(stored.body.get("to")) + unusable_addresses("to", stored.call.to or [])
    if not (stored.call.to or stored.call.topic):
        warnings.append("to is empty, so the event reaches nobody")
    return warnings


def _needs_a_look(call: EventRequest) -> bool:
    has_doubtful_people = any(_is_address_as_id(each) or _is_described_by_address(each) for each in call.to or ())
    return bool(call.topic or call.attachments or _has_expired(call) or has_doubtful_people)


def _has_expired(call: EventRequest) -> bool:
    return call.expires_at is not None and call.expires_at <= clock.now()


def _is_address_as_id(person: Person) -> bool:
    return "@" in person.id and person.model_fields_set == {"id"}


def _is_described_by_address(person: Person) -> bool:
    return not person.id and not person.model_fields_set.isdisjoint(_PROFILE_FIELDS)


def _from_the_database(conn: Connection, stored: Sequence[StoredCall]) -> Iterator[tuple[str, str]]:
    people = [person for each in stored for person in each.call.to or ()]
    book = AddressBook(conn, filter(_is_described_by_address, people))
    namesakes = find_recipients(conn, (person.id for person in people if _is_address_as_id(person)))
    without_email = {each.id for each in namesakes.values() if each.email is None}
    about_topic = cache(partial(_unknown_topic, conn))
    for event_id, call, _ in stored:
        warnings = list(islice(_about_people(call.to or [], book, without_email), WARNINGS_GIVEN))
        warnings += about_topic(call.topic) if call.topic else []
        if call.attachments or _has_expired(call):
            event = get_event(conn, event_id)
            warnings += ignored_attachments(event)
            if event.expires_at and event.expires_at <= event.created_at:
                warnings.append("expires_at had already passed, so nothing is sent")
        yield from ((event_id, warning) for warning in warnings)


def _unknown_topic(conn: Connection, key: str) -> list[str]:
    if find_topic(conn, key):
        return []
    suggestion = did_you_mean(key, (topic.key for topic in named_topics(conn)))
    return [f"there is no topic {key!r}, so it adds nobody unless it is made before the event goes{suggestion}"]


def _about_people(people: Sequence[Person], book: AddressBook, without_email: set[str]) -> Iterator[str]:
    for place, person in enumerate(people):
        if _is_address_as_id(person) and person.id in without_email:
            yield f'to.{place} is read as an id, and that recipient has no e-mail address: did you mean {{"email": …}}?'
        for holder in book.holders(person).values() if _is_described_by_address(person) else ():
            given = ((field, getattr(person, field)) for field in _PROFILE_FIELDS)
            if ignored := [field for field, value in given if value and value != getattr(holder, field)]:
                fields = ", ".join(ignored)
                yield f"to.{place} has no id, so it left the recipient {holder.id!r} as they were. Ignored: {fields}"
