"""Periodic jobs for messages outside the queue: lost, held or expired. Any number of workers may run them at once."""

import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime

from sqlalchemy import Connection, func, select, text

from pipeline.base import clock
from pipeline.base.settings import CAPTURE
from pipeline.delivery.circuits import load_circuits, state_of
from pipeline.delivery.held_search import any_released
from pipeline.delivery.resend import back_in_line
from pipeline.messages.changes import Condition, change_some
from pipeline.messages.faults import isolate
from pipeline.models.messages import AWAITS_PROVIDER, HELD, HELD_UP, TO_RESEND, Message
from pipeline.models.operations import Pause
from pipeline.models.status import PRIORITIES, becomes
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.documents.channels import DEVICE_CHANNELS

BACK_IN_QUEUE = becomes("waiting", "queued")
_ANY = select(Message.id)
ANY_LOST = DueWork(_ANY.where(Message.status == "sending", Message.lease_until < NOW))
ANY_TO_RESEND = DueWork(_ANY.where(TO_RESEND, Message.due_at <= NOW).order_by(Message.status, Message.due_at))
ANY_AWAITS_PROVIDER = DueWork(_ANY.where(AWAITS_PROVIDER).order_by(Message.reason, Message.channel))
ANY_PAUSED = DueWork(_ANY.where(HELD, text("reason IN ('paused', 'storm')")).order_by(Message.reason, Message.channel))
# The order keeps PostgreSQL on the index by expiry, whatever its statistics say.
ANY_EXPIRED = DueWork(_ANY.where(HELD_UP, Message.expires_at <= NOW).order_by(Message.reason, Message.expires_at))


def sweep(
    service: Service, conditions: Iterable[Condition], values: Json | Callable[[Message], Json], most: int = 50_000
) -> int:
    """Changes matching messages in short transactions. When none matches, it takes no write lock.

    A message whose change raises is passed over, so that the others still get theirs.
    """
    conditions, count = list(conditions), 0
    while count < most and _any(service, conditions):
        changed, at_fault = _change_batch(service, conditions, values, min(most - count, 500))
        if at_fault:
            conditions.append(Message.id.not_in(at_fault))
        count += len(changed)
        for channel in {message.channel for message in changed if message.status == "waiting"}:
            service.wake(channel)
    return count


def _change_batch(
    service: Service, conditions: list[Condition], values: Json | Callable[[Message], Json], most: int
) -> tuple[list[Message], list[str]]:
    changed: list[Message] = []
    with service.db.write() as conn:

        def change(ids: Sequence[str]) -> None:
            changed.extend(change_some(conn, [Message.id.in_(ids), *conditions], values, clock.now(), most))

        ids = sorted(conn.scalars(select(Message.id).where(*conditions).limit(most)))
        return changed, [fault.row for fault in isolate(conn, ids, change, "sweeping")]


def _any(service: Service, conditions: list[Condition]) -> bool:
    with service.db.autocommit() as conn:
        return conn.scalar(select(Message.id).where(*conditions).limit(1)) is not None


def settle_lost(service: Service) -> None:
    """Marks messages `unknown` when their lease has run out: their worker died, and may or may not have sent them."""
    now = clock.now()
    lost = becomes("unknown", "worker_lost", due_at=now + service.settings.resend_after)
    sweep(service, [Message.status == "sending", Message.lease_until < now], lost)


def next_lost(conn: Connection) -> datetime | None:
    return conn.scalar(select(func.min(Message.lease_until)).where(Message.status == "sending"))


def resend_unknown(service: Service) -> None:
    """Requeues, once, the `unknown` messages of templates with `on_unknown: resend` that no receipt has settled."""
    unsettled: list[Condition] = [TO_RESEND, Message.due_at <= clock.now()]
    sweep(service, unsettled, becomes("waiting", "retry", "Sent again, as the template asks", resends_left=0))


def next_resend(conn: Connection) -> datetime | None:
    return conn.scalar(select(func.min(Message.due_at)).where(TO_RESEND))


def release_after_outage(service: Service) -> None:
    if not _any(service, [HELD, Message.reason == "provider_down"]):
        return
    for channel, providers in service.providers.items():
        with service.db.autocommit() as conn:
            circuits = load_circuits(conn, channel)
        held: list[Condition] = [AWAITS_PROVIDER, Message.channel == channel]
        states = {provider.name: state_of(circuits, provider.name) for provider in providers}
        if channel in DEVICE_CHANNELS and CAPTURE not in states and set(states.values()) - {"closed"}:
            # A device has one provider, and no other can take over.
            for name, state in states.items():
                _release(service, [*held, Message.provider == name], {state})
        else:
            _release(service, held, set(states.values()))


def _release(service: Service, held: list[Condition], states: set[str]) -> None:
    if states == {"open"} or not _any(service, held):
        return
    if states and "closed" not in states:
        # The least tried, or a few addresses that always fail would be every trial and keep the circuit open.
        # Among those the urgent and the new, or a broadcast that is refused as a whole would do the same.
        order = Message.attempts, Message.priority, Message.created_at.desc()
        with service.db.autocommit() as conn:
            chosen = conn.scalar(select(Message.id).where(*held).order_by(*order).limit(1))
        sweep(service, [*held, Message.id == chosen], BACK_IN_QUEUE, 1)
        return
    for priority in PRIORITIES.values():
        sweep(service, [*held, Message.priority == priority], BACK_IN_QUEUE)


def release_after_pause(service: Service) -> None:
    """Requeues messages whose pause has ended. Any that another pause covers are held again when they are claimed."""
    with service.db.autocommit() as conn:
        in_force = set(conn.scalars(select(Pause.scope)))
        if not any_released(conn, in_force):
            return
    scopes = [scope.partition(":") for scope in in_force]
    named = {
        kind: [name for each, _, name in scopes if each == kind] for kind in ("channel", "template", "event", "storm")
    }
    held: list[Condition] = [HELD, Message.reason == "storm", Message.template_key.not_in(named["storm"])]
    _release(service, held, {"closed"})
    if ("all", "", "") not in scopes:
        held = [HELD, Message.reason == "paused", Message.channel.not_in(named["channel"])]
        held += [
            Message.template_key.not_in(named["template"]),
            func.coalesce(Message.event_id, "").not_in(named["event"]),
        ]
        _release_replayed(service, [*held, Message.replayed_at.is_not(None)])
        _release(service, [*held, Message.replayed_at.is_(None)], {"closed"})


def _release_replayed(service: Service, held: list[Condition]) -> None:
    if _any(service, held):
        with service.db.read() as conn:
            values = back_in_line(conn, held)
        sweep(service, held, values, most=sys.maxsize)


def expire_held(service: Service) -> None:
    """Fails the held messages that have expired during a pause or an outage."""
    overdue: list[Condition] = [HELD_UP, Message.expires_at <= clock.now()]
    with service.db.autocommit() as conn:
        if not ANY_EXPIRED(conn, clock.now()):
            return
    sweep(service, overdue, lambda message: becomes("failed", "expired", message.detail))


def next_expiry(conn: Connection) -> datetime | None:
    return conn.scalar(select(Message.expires_at).where(HELD_UP).order_by(Message.expires_at).limit(1))
