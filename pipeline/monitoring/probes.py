"""Asks providers whether they work, without sending anything: when a worker starts, and while there is trouble."""

import re
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.delivery.circuits import load_circuits
from pipeline.models.alerts import CheckState
from pipeline.models.messages import Message
from pipeline.models.operations import Circuit
from pipeline.models.status import TAKEN
from pipeline.monitoring.check_states import save_check_state
from pipeline.providers.protocol import Provider
from pipeline.runtime.leases import take_lease
from pipeline.runtime.service import Service
from templates_store.base.orm import row

INTERVALS_BETWEEN_PROBES = 2
# A provider may quote a recipient, and its words go to other systems and outlive an erasure.
_ADDRESS = re.compile(r"\S*@\S+|\+\d{7,}")


class Probe(NamedTuple):
    """The result of a provider's latest probe."""

    at: datetime
    error: str | None
    is_denied: bool
    """The provider refused our credentials or sender."""
    changed_at: datetime | None
    """When probes began to fail, or began to pass again. None if they have always passed."""


def without_addresses(words: str) -> str:
    return _ADDRESS.sub("[address]", words[:300]).rstrip(".")


def can_be_probed(provider: Provider) -> bool:
    """The probe that a provider inherits asks nothing, and so proves nothing."""
    return type(provider).probe is not Provider.probe


def is_failing(circuit: Circuit | None) -> bool:
    """Whether the provider has only failed since it last took a message."""
    return circuit is not None and (circuit.state != "closed" or circuit.failures > 0)


def last_probe(conn: Connection, channel: str, provider: str) -> Probe | None:
    check_state = row(conn, select(CheckState).where(CheckState.name == _name(channel, provider)))
    if check_state is None:
        return None
    changed_at = check_state.memory["changed_at"] and datetime.fromisoformat(check_state.memory["changed_at"])
    return Probe(check_state.ran_at, check_state.error, check_state.memory["is_denied"], changed_at)


def has_taken_since(conn: Connection, channel: str, provider: str, since: datetime) -> bool:
    # A message that was refused at once counts as bounced too, but the provider never took it, and gave it no id.
    was_accepted = (Message.status != "bounced") | Message.provider_id.is_not(None)
    taken = select(Message.id).where(Message.status.in_(TAKEN), was_accepted, Message.dated_at > since)
    return conn.scalar(taken.filter_by(channel=channel, provider=provider).limit(1)) is not None


def probe_providers(service: Service, *, at_start: bool = False) -> None:
    """Probes every provider `at_start`, since its settings may have changed, and otherwise those in trouble."""
    pause = service.settings.alert_interval * INTERVALS_BETWEEN_PROBES * 0.9
    for channel, providers in service.providers.items():
        for provider in filter(can_be_probed, providers):
            with service.db.autocommit() as conn:
                last = last_probe(conn, channel, provider.name)
                in_trouble = is_failing(load_circuits(conn, channel).get(provider.name)) or bool(last and last.error)
            if at_start or (in_trouble and take_lease(service.db, _name(channel, provider.name), pause)):
                _probe(service, channel, provider, last, at_start)


def probe_now(service: Service, channel: str, provider: Provider) -> Probe:
    with service.db.read() as conn:
        last = last_probe(conn, channel, provider.name)
    return _probe(service, channel, provider, last, True)


def _probe(service: Service, channel: str, provider: Provider, last: Probe | None, in_any_case: bool) -> Probe:
    now, error, is_denied = clock.now(), None, False
    with service.db.read() as conn:
        # A key may be allowed to send and nothing else. A message that went then outweighs the probe that failed.
        is_disproved = last and last.error and has_taken_since(conn, channel, provider.name, last.at)
    if in_any_case or not is_disproved:
        result = provider.probe()
        if result.outcome != "accepted":
            error, is_denied = without_addresses(result.detail) or "no reason given", result.outcome == "denied"
    changed_at = now if bool(error) != bool(last and last.error) else last.changed_at if last else None
    memory = {"is_denied": is_denied, "changed_at": changed_at and changed_at.isoformat()}
    with service.db.write() as conn:
        save_check_state(conn, _name(channel, provider.name), now, error, memory)
    return Probe(now, error, is_denied, changed_at)


def _name(channel: str, provider: str) -> str:
    return f"probe:{channel}:{provider}"
