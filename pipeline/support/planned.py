"""The follow-ups that are still planned for one person, and how each stands."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.intake.chunks import Chunk
from pipeline.intake.fan_out import messages_of
from pipeline.intake.planned import events_to_come, waiting_follow_ups_of
from pipeline.messages.timelines import PlannedStep
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.rules.facts import load_contexts
from pipeline.rules.rules import FOR_MEMBERS, Verdict, decide
from pipeline.runtime.service import Service
from templates_store.base.orm import rows

SHOWN = 20
Outlook = list[tuple[str, Verdict]]
"""A verdict for each channel."""


class Planned(NamedTuple):
    shown: list[tuple[Event, Outlook]]
    """The earliest."""
    more: int


def planned_follow_ups(conn: Connection, service: Service, recipient_id: str, template: str | None = None) -> Planned:
    """Also those whose messages are made and wait. With `template`, only those that are it or follow it."""
    made = Event.id.in_(select(Message.event_id).where(*waiting_follow_ups_of(recipient_id)))
    found = {each.id: each for each in (*events_to_come(conn, recipient_id), *rows(conn, select(Event).where(made)))}
    events = [
        event
        for event in sorted(found.values(), key=lambda each: (each.send_at, each.id))
        if event.parent_id and template in (None, event.template_key, PlannedStep.of(event).parent_template)
    ]
    shown = [(event, planned_outlook(conn, service, event, recipient_id)) for event in events[:SHOWN]]
    return Planned(shown, len(events) - len(shown))


def planned_outlook(conn: Connection, service: Service, event: Event, recipient_id: str) -> Outlook:
    """Runs the rules that skip on today's facts. Pauses, quiet hours and caps say nothing about a later day."""
    now, found = clock.now(), dict[str, Verdict]()
    (messages,) = messages_of(conn, [Chunk(event, {recipient_id: {}}, "", True)], now)
    for message in messages:
        (context,) = load_contexts(conn, service, [message], frozenset(), event)
        verdict = decide(context, now, FOR_MEMBERS)
        if verdict.action != "skip":
            found[message.channel] = Verdict("wait", "scheduled", message.ready_at)
        found.setdefault(message.channel, verdict)
    return list(found.items())
