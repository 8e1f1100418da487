"""Answers "why didn't I get it?" for one person and one template: its last request, and how things stand now."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from pipeline.base import clock
from pipeline.base.search_text import SearchText, read_search
from pipeline.delivery.dry_run import explain
from pipeline.intake.planned import events_to_come
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.models.refusals import RefusedCall
from pipeline.models.tracking import Suppression
from pipeline.recipients.profiles import address_keys
from pipeline.rules.context import topic_of
from pipeline.rules.rules import Verdict
from pipeline.runtime.service import Service
from pipeline.support.fates import Fate, Unsubscribe, fate_of, unsubscribe_from
from pipeline.support.passed_over import PassedOver, last_passed_over
from pipeline.support.planned import planned_outlook
from pipeline.support.reach import reach_on
from pipeline.support.refusals import refused_calls_naming
from templates_store.base.models import Template
from templates_store.base.orm import row, rows
from templates_store.documents.document import Document


@dataclass(frozen=True)
class Outlook:
    """What the rules would do with a template on one channel now, and the record behind that."""

    channel: str
    verdict: Verdict
    suppression: Suppression | None
    unsubscribe: Unsubscribe | None


@dataclass(frozen=True)
class Answer:
    event: Event | None
    """The last accepted request."""
    fates: list[Fate]
    """Of that event's messages to them, the latest copy of each. Empty until they are made."""
    refusal: RefusedCall | None
    """A refused request that came after it."""
    unnamed_refusal: RefusedCall | None
    """A later refused call that named no published template, and so may have meant this one."""
    outlooks: dict[str, Outlook]
    """By channel."""
    passed_over: PassedOver | None = None
    """A later event that left them out."""


def templates_like(documents: dict[str, Document], expected: SearchText) -> list[str]:
    """The keys of the templates that go by this name, or else of those whose name or subjects hold all its words."""
    named = [key for key, each in documents.items() if expected.text in (key, each.name)]
    words = [read_search(word) for word in expected.text.split()]
    return named or [
        key for key, each in documents.items() if all(word.is_in(key, each.name, *_subjects(each)) for word in words)
    ]


def answer(conn: Connection, service: Service, person: Recipient, template_key: str) -> Answer:
    event = _last_event(conn, person.id, template_key)
    since: datetime | None = event.created_at if event else None
    refused = refused_calls_naming([person.id], address_keys(conn, person)).order_by(RefusedCall.id.desc()).limit(1)
    if since:
        refused = refused.where(RefusedCall.at > since)
    published = select(Template.key).where(Template.live_version.is_not(None))
    fates = [fate_of(conn, service, each) for each in _latest_copies(conn, event, person.id)] if event else []
    now = outlooks(conn, service, person, template_key, topic_of(event) if event else None)
    if event and event.parent_id and not (fates or event.cancelled_at):
        now |= _stopped_by_timeline(conn, service, event, person.id)
    return Answer(
        event,
        fates,
        row(conn, refused.where(RefusedCall.template_key == template_key)),
        row(conn, refused.where(RefusedCall.template_key.not_in(published))),
        now,
        last_passed_over(conn, service, person, template_key, event.id if event else ""),
    )


def outlooks(
    conn: Connection, service: Service, person: Recipient, template_key: str, topic: str | None = None
) -> dict[str, Outlook]:
    found = {}
    for channel, verdict in explain(conn, service, template_key, person.id, topic):
        suppression = reach_on(conn, service, person, channel).suppression if verdict.reason == "suppressed" else None
        unsubscribe = None
        if verdict.reason == "opted_out":
            unsubscribe = unsubscribe_from(conn, service, person.id, template_key, channel, clock.now())
        found[channel] = Outlook(channel, verdict, suppression, unsubscribe)
    return found


def _stopped_by_timeline(conn: Connection, service: Service, planned: Event, recipient_id: str) -> dict[str, Outlook]:
    """The rules for a new event know nothing of a planned follow-up's goal and conditions."""
    return {
        channel: Outlook(channel, verdict, None, None)
        for channel, verdict in planned_outlook(conn, service, planned, recipient_id)
        if verdict.reason in ("goal_reached", "engaged", "condition")
    }


def _subjects(document: Document) -> list[str]:
    return [each.email.subject for each in document.content.values() if each.email]


def _last_event(conn: Connection, recipient_id: str, template_key: str) -> Event | None:
    # Materialised, so that the index on the template, which holds everybody's messages, cannot be chosen.
    theirs = select(Message.event_id, Message.template_key).filter_by(recipient_id=recipient_id).cte()
    theirs = theirs.prefix_with("MATERIALIZED")
    made = conn.scalar(select(func.max(theirs.c.event_id)).where(theirs.c.template_key == template_key))
    to_come = [each for each in events_to_come(conn, recipient_id) if each.template_key == template_key]
    newest = max([made or "", *(each.id for each in to_come if not each.parent_id)])
    # A follow-up that is still ahead must not hide what became of the one that was due.
    return row(conn, select(Event).where(Event.id == newest)) if newest else next(iter(to_come), None)


def _latest_copies(conn: Connection, event: Event, recipient_id: str) -> list[Message]:
    theirs = select(Message).filter_by(event_id=event.id, recipient_id=recipient_id).order_by(Message.copy)
    return list({(each.channel, each.device_id): each for each in rows(conn, theirs)}.values())
