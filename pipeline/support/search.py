"""Support's search. The text is tried as an id, address, phone number, name and reference, each through an index."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import ColumnElement, Connection, Select, select
from sqlalchemy.orm import InstrumentedAttribute

from pipeline.base.addresses import search_key
from pipeline.base.search_text import SearchText, read_search
from pipeline.models.events import Addressee, Event, EventReference
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientAlias, RecipientChange
from pipeline.models.refusals import RefusedCall
from pipeline.models.tracking import Suppression
from pipeline.recipients.erased_addresses import erased_among
from pipeline.recipients.profiles import find_recipients
from pipeline.recipients.suppressions import active_suppressions
from pipeline.support.refusals import refused_calls_naming
from templates_store.base.orm import rows

SHOWN = 25
AUDIENCE_SHOWN = 3
SHORTEST_PREFIX = 2

Match = Literal["id", "merged", "address", "former_address", "written_to", "name", "address_start"]

# Also finds an id inside a link or a Message-ID header.
_OUR_ID = re.compile(r"(?:msg|evt)_[0-9a-v]{32}")


@dataclass(frozen=True)
class SearchResults:
    """Search results. Each list holds at most `SHOWN` + 1 items; the extra one shows that there are more."""

    people: list[tuple[Recipient, Match]]
    messages: list[Message]
    events: list[Event]
    audiences: dict[str, list[Recipient]]
    """By event: its first few people."""
    refusals: list[RefusedCall]
    """The refused calls that named this id or address, if no recipient has it."""
    address: str | None
    """The key, of the first whole address in the text."""
    written_to: bool
    suppressions: list[Suppression]
    is_erased: bool
    """Whether the address belonged to a person who was erased."""


def search(conn: Connection, query: str) -> SearchResults:
    sought = read_search(query)
    written = _latest_to(conn, sought.address_keys)
    ids = _OUR_ID.findall(sought.text.replace(" ", "").lower())
    people, events = _people(conn, sought, written), _events(conn, ids, sought)
    address = next(iter(sought.addresses), None)
    # A person's own page lists the calls that named them.
    is_known = any(match in ("id", "merged", "address", "former_address") for _, match in people)
    refused = refused_calls_naming(sought.readings, sought.address_keys).order_by(RefusedCall.id.desc())
    return SearchResults(
        people,
        _messages(conn, ids, sought),
        events,
        {event.id: audience_of(conn, event, AUDIENCE_SHOWN) for event in events[:SHOWN]},
        [] if is_known else rows(conn, refused.limit(SHOWN + 1)),
        address,
        bool(written),
        active_suppressions(conn, address) if address else [],
        bool(address and erased_among(conn, [address])),
    )


def audience_of(conn: Connection, event: Event, limit: int) -> list[Recipient]:
    """The first few people for whom an event is meant."""
    reached = select(Message.recipient_id).filter_by(event_id=event.id).where(Message.recipient_id.is_not(None))
    named = select(Addressee.recipient_id).filter_by(event_id=event.id, excluded=False)
    ids = [
        *conn.scalars(reached.distinct().order_by(Message.recipient_id).limit(limit)),
        *(() if event.fanned_out_at else conn.scalars(named.order_by(Addressee.recipient_id).limit(limit))),
    ]
    return sorted(find_recipients(conn, filter(None, ids)).values(), key=lambda each: each.id)[:limit]


def _latest_to(conn: Connection, keys: list[str]) -> list[str | None]:
    """The recipients of the last messages to these addresses."""
    query = select(Message.recipient_id).where(Message.address_key.in_(keys))
    return list(conn.scalars(query.order_by(Message.address_key.desc(), Message.dated_at.desc()).limit(200)))


def _people(conn: Connection, sought: SearchText, written: list[str | None]) -> list[tuple[Recipient, Match]]:
    matches: dict[str, Match] = {}
    for match, query in _ways_to_a_person(sought):
        for recipient_id in conn.scalars(query.limit(SHOWN + 1)):
            matches.setdefault(recipient_id, match)
    for recipient_id in filter(None, written):
        matches.setdefault(recipient_id, "written_to")
    found = find_recipients(conn, list(matches)[: SHOWN + 1])
    return [(found[each], match) for each, match in matches.items() if each in found]


def _ways_to_a_person(sought: SearchText) -> Iterator[tuple[Match, Select[str]]]:
    """The queries that may find a person, the most exact first."""
    people, keys = select(Recipient.id), sought.address_keys
    readings = list(dict.fromkeys(map(search_key, sought.readings)))
    ids = [*sought.readings, *readings, *sought.addresses]
    yield "id", people.where(Recipient.id.in_(ids))
    yield "id", people.where(Recipient.id_key.in_(readings), Recipient.id_key.is_not(None))
    yield "merged", select(RecipientAlias.recipient_id).where(RecipientAlias.id.in_(ids))
    if keys:
        yield "address", people.where(Recipient.email_key.in_(sought.addresses))
        yield "address", people.where(Recipient.phone_key.in_(keys))
        yield "former_address", select(RecipientChange.recipient_id).where(RecipientChange.former_key.in_(keys))
    for words in (each for each in readings if len(each) >= SHORTEST_PREFIX):
        name = " ".join(words.replace(",", " ").split()) or words
        for column, start in ((Recipient.name_key, words), (Recipient.surname_key, name)):
            yield "name", people.where(*_starting(column, start)).order_by(column)
        if not keys:
            yield "address_start", people.where(*_starting(Recipient.email_key, words)).order_by(Recipient.email_key)


def _starting(column: InstrumentedAttribute[str | None], start: str) -> tuple[ColumnElement[bool], ...]:
    # A range uses the index on both databases, which LIKE does not.
    return column >= start, column < start + "\U0010ffff"


def _messages(conn: Connection, ids: list[str], sought: SearchText) -> list[Message]:
    packed = [each.replace(" ", "").lower() for each in sought.readings]
    # An id may be copied from a Message-ID header, which has brackets and, at Amazon SES, a domain as well.
    packed += [each.strip("<>") for each in packed]
    # SendGrid's receipts and its activity feed add a tail, after a dot, to the id that it gave us.
    provider_keys = {*packed, *(each.partition(mark)[0] for each in packed for mark in ".@")}
    conditions = (Message.id.in_(ids), Message.provider_key.in_(provider_keys) & Message.provider_key.is_not(None))
    found = {
        each.id: each for where in conditions for each in rows(conn, select(Message).where(where).limit(SHOWN + 1))
    }
    return list(found.values())


def _events(conn: Connection, ids: list[str], sought: SearchText) -> list[Event]:
    readings = map(search_key, sought.readings)
    for key in {each for words in readings for each in (words, words.removeprefix("#"), words.replace(" ", ""))}:
        named = select(EventReference.event_id).where(EventReference.search_key == key)
        ids = [*ids, *conn.scalars(named.order_by(EventReference.event_id.desc()).limit(SHOWN + 1))]
    return rows(conn, select(Event).where(Event.id.in_(ids)).order_by(Event.id.desc()).limit(SHOWN + 1))
