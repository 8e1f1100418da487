"""Delivers in-app messages. The inbox item and `delivered` commit together, so one is never `sending` or `unknown`."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.db import storable
from pipeline.base.ids import new_id
from pipeline.delivery.channel_state import read_channel_state
from pipeline.delivery.claim import Admission, admit_due
from pipeline.delivery.content import render_inputs
from pipeline.delivery.experiments import fault_of_new_version, stop_experiments
from pipeline.delivery.outcomes import attempted
from pipeline.delivery.rotation import Rotation
from pipeline.inbox.items import add_items, announce
from pipeline.messages.faults import is_outage
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from pipeline.runtime.service import Service
from templates_store.base.errors import BrokenTemplate
from templates_store.base.orm import Json
from templates_store.engine.budget import OUTPUT

BATCH = 250


def deliver_due(service: Service, stop: threading.Event) -> None:
    rotation = Rotation()
    while not stop.is_set():
        try:
            moved = _deliver_batch(service, rotation, isolating=False)
        except Exception as error:
            if is_outage(error):
                raise
            moved = _deliver_batch(service, rotation, isolating=True)
        if not moved:
            return


def _deliver_batch(service: Service, rotation: Rotation, *, isolating: bool) -> int:
    with service.db.write() as conn:
        now = clock.now()
        channel_state, inboxes = read_channel_state(conn, "inapp", now), _ToInboxes(conn, service, now)

        def admit(messages: Sequence[Message]) -> int:
            return Admission(conn, service, channel_state, now, inboxes).run(messages)

        _, moved = admit_due(conn, service, channel_state, rotation, BATCH, now, admit, isolating=isolating)
    announce(service, inboxes.reached)
    return moved


@dataclass
class _ToInboxes:
    """The destination that renders each message, and adds it to its recipient's inbox."""

    conn: Connection
    service: Service
    now: datetime
    reached: set[str] = field(default_factory=set)

    def reserve(self, context: RuleContext) -> bool:
        return True

    def start(self, contexts: list[RuleContext]) -> list[tuple[Message, Json]]:
        items, changes, withdrawn = [], [], []
        for context, render_input in zip(contexts, render_inputs(self.conn, self.service, contexts), strict=True):
            message = context.message
            try:
                # A template can spell a NUL, and one row that PostgreSQL refuses would stop the whole channel.
                fields = {name: storable(text, OUTPUT) for name, text in render_input.render().fields.items()}
            except BrokenTemplate as error:
                if (live := context.live.fallback) and (place := fault_of_new_version(context, render_input, error)):
                    stop_experiments(self.conn, [(context.live, place)], self.now)
                    withdrawn.append(replace(context, live=live))
                else:
                    failed = becomes("failed", "render_error", storable(error.message, 1000), **attempted(context))
                    changes.append((message, failed))
                continue
            whose = {"id": new_id("item"), "message_id": message.id, "recipient_id": message.recipient_id}
            items.append(
                whose
                | {
                    "title": fields["title"],
                    "body": fields["body"],
                    "url": fields.get("url") or None,
                    "created_at": self.now,
                }
            )
            changes.append((message, becomes("delivered", provider="inbox", sent_at=self.now, **attempted(context))))
            self.reached.add(message.recipient_id or "")
        if items:
            add_items(self.conn, items)
        return changes + self.start(withdrawn) if withdrawn else changes
