"""Takes due messages, runs the rules, and marks what may go as `sending`.

All in the transaction that commits just before the hand-over, so no rule ever acts on a stale fact, a critical
message takes the very next place, and a waiting message never belongs to any worker.
"""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, bindparam, select

from pipeline.changes import Change, apply_changes, becomes
from pipeline.delivery.content import kept_values, real_variables
from pipeline.delivery.dispatch import Dispatcher
from pipeline.delivery.parcel import Parcel
from pipeline.models.messages import QUEUED, Message
from pipeline.rules.case import Case, load_cases
from pipeline.rules.order import decide
from pipeline.rules.verdict import Verdict
from pipeline.service import Service
from pipeline.status import PRIORITIES
from templates_store.orm import Json, rows

_IS_DUE = (QUEUED, Message.channel == bindparam("channel"), Message.due_at <= bindparam("now"))
_ANY_DUE = select(Message.id).where(*_IS_DUE, Message.priority.in_(PRIORITIES.values())).limit(1)
_DUE = (
    select(Message)
    .where(*_IS_DUE, Message.priority == bindparam("priority"))
    .order_by(Message.due_at)
    .limit(bindparam("room"))
    .with_for_update(skip_locked=True)
)


@dataclass
class Claim:
    parcels: list[Parcel] = field(default_factory=list)
    found: int = 0
    """How many due messages it looked at."""
    moved: int = 0
    """How many of them it sent, skipped or made wait."""


def is_due(channel: str, conn: Connection, now: datetime) -> bool:
    return conn.scalar(_ANY_DUE, {"channel": channel, "now": now}) is not None


def lock_due(conn: Connection, channel: str, room: int, now: datetime) -> list[Message]:
    """One query for each priority, so that work scheduled for later is never read past."""
    found: list[Message] = []
    for priority in PRIORITIES.values():
        if len(found) < room:
            found += rows(conn, _DUE, {"channel": channel, "now": now, "priority": priority, "room": room - len(found)})
    return found


def claim(conn: Connection, service: Service, channel: str, room: int, busy: Collection[str], now: datetime) -> Claim:
    lease_ends = time.monotonic() + service.settings.lease.total_seconds()
    messages = lock_due(conn, channel, room, now)
    if not messages:
        return Claim()
    dispatcher, changes, parcels = Dispatcher(conn, service, channel, busy), [], []
    for case in load_cases(conn, service, messages):
        verdict = decide(case, now)
        if verdict.action != "send":
            changes.append(Change(case.message, not_sent(case, verdict)))
        elif (provider := dispatcher.choose(case)) == "down":
            changes.append(Change(case.message, becomes("waiting", "provider_down", case.message.detail, held=True)))
        elif provider != "later":
            values: Json = sending(case) | {"provider": provider.name, "lease_until": now + service.settings.lease}
            changes.append(Change(case.message, values))
            variables = real_variables(service, case, values["variables"])
            parcels.append(Parcel(case, provider, values["attempts"], variables, lease_ends))
    apply_changes(conn, changes, now)
    return Claim(parcels, len(messages), len(changes))


def not_sent(case: Case, verdict: Verdict) -> Json:
    status = "failed" if verdict.reason == "expired" else "skipped"
    return becomes(status, verdict.reason, verdict.detail, address=case.address, address_key=case.address_key)


def sending(case: Case) -> Json:
    assert case.recipient
    return becomes(
        "sending",
        address=case.address,
        address_key=case.address_key,
        attempts=case.message.attempts + 1,
        version=case.live.number,
        locale=case.live.renderer.locale_for(case.message.channel, case.recipient.locale),
        variables=kept_values(case),
    )
