"""In-app messages. The item and `delivered` commit together, so such a message is never `sending` or `unknown`."""

from datetime import datetime
from functools import partial
from threading import Event as Flag

from sqlalchemy import Connection

from pipeline import clock
from pipeline.db import storable
from pipeline.delivery.admission import Admission
from pipeline.delivery.conditions import read_conditions
from pipeline.delivery.content import real_scripts
from pipeline.delivery.outcomes import attempted
from pipeline.ids import new_id
from pipeline.inbox.items import add_items, announce
from pipeline.models.messages import Message
from pipeline.rules.case import Case
from pipeline.service import Service
from pipeline.status import becomes
from templates_store.budget import OUTPUT
from templates_store.errors import BrokenTemplate
from templates_store.orm import Json

BATCH = 250


def deliver_due(service: Service, stop: Flag) -> None:
    while not stop.is_set():
        reached: set[str] = set()
        with service.db.write() as conn:
            now = clock.now()
            deliver = partial(_deliver, conn, service, reached, now)
            admission = Admission(conn, service, read_conditions(conn, "inapp", now), now, lambda case: True, deliver)
            admission.run(BATCH)
        if reached:
            announce(service, reached)
        if not admission.moved:
            return


def _deliver(
    conn: Connection, service: Service, reached: set[str], now: datetime, cases: list[Case]
) -> list[tuple[Message, Json]]:
    items, changes = [], []
    for case, script in zip(cases, real_scripts(conn, service, cases), strict=True):
        message = case.message
        try:
            # A template can spell a NUL, and one row that PostgreSQL refuses would stop the whole channel.
            fields = {name: storable(text, OUTPUT) for name, text in script.render().fields.items()}
        except BrokenTemplate as error:
            changes.append(
                (message, becomes("failed", "render_error", storable(error.message, 1000), **attempted(case)))
            )
            continue
        whose = {"id": new_id("item"), "message_id": message.id, "recipient_id": message.recipient_id}
        items.append(
            whose
            | {"title": fields["title"], "body": fields["body"], "url": fields.get("url") or None, "created_at": now}
        )
        changes.append((message, becomes("delivered", provider="inbox", sent_at=now, **attempted(case))))
        reached.add(message.recipient_id or "")
    if items:
        add_items(conn, items)
    return changes
