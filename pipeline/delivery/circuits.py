"""A circuit for each provider, shared by all workers: stop using what is down, and find out when it is back."""

import logging
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, bindparam, select, update

from pipeline import clock
from pipeline.db import storable
from pipeline.models.operations import Circuit
from pipeline.providers.protocol import Answer
from pipeline.service import Service
from templates_store.orm import row, rows, upsert

FAILURES_TO_OPEN = 20
log = logging.getLogger(__name__)

_OF_CHANNEL = select(Circuit).where(Circuit.channel == bindparam("channel"))


def load_circuits(conn: Connection, channel: str) -> dict[str, Circuit]:
    """By provider. One that has never failed has no row."""
    return {circuit.provider: circuit for circuit in rows(conn, _OF_CHANNEL, {"channel": channel})}


def state_of(circuits: dict[str, Circuit], provider: str) -> str:
    return circuits[provider].state if provider in circuits else "closed"


def is_failure(answer: Answer) -> bool:
    return answer.verb in ("retry", "unknown", "denied") and not answer.isolated


def observe(conn: Connection, service: Service, channel: str, provider: str, answers: Sequence[Answer]) -> str:
    """Counts answers in the order they came, and returns the circuit's state."""
    now, this = clock.now(), _this(channel, provider)
    fresh = upsert(conn, Circuit).values(channel=channel, provider=provider, state="closed", failures=0, detail="")
    conn.execute(fresh.on_conflict_do_nothing())
    circuit = row(conn, select(Circuit).where(this).with_for_update())
    assert circuit
    state, failures, detail = circuit.state, circuit.failures, circuit.detail
    for answer in answers:
        if state == "open":
            # What was already in flight says nothing new; only a probe moves an open circuit.
            break
        if not is_failure(answer):
            # The last error may quote somebody's address, so it is not kept past its use.
            state, failures, detail = "closed", 0, ""
            continue
        failures, detail = failures + 1, answer.detail
        if state == "trial" or answer.verb == "denied" or failures >= FAILURES_TO_OPEN:
            state = "open"
            log.warning("Stopped using %s: %s", provider, detail)
    values = {"state": state, "failures": failures, "detail": detail}
    if state == "closed":
        values |= {"opened_at": None, "probe_at": None}
    elif state != circuit.state:
        values |= {"opened_at": circuit.opened_at or now, "probe_at": now + service.settings.retry_delays[0]}
    conn.execute(update(Circuit).where(this).values(values))
    return state


def probe_open_circuits(service: Service) -> None:
    with service.db.read() as conn:
        due = rows(conn, select(Circuit).where(*_probe_is_due(clock.now())))
    for circuit in due:
        provider = next((each for each in service.providers[circuit.channel] if each.name == circuit.provider), None)
        this = _this(circuit.channel, circuit.provider)
        if provider and _take_probe(service, this):
            answer = provider.probe()
            outcome = {"detail": storable(answer.detail, 1000)} if is_failure(answer) else {"state": "trial"}
            with service.db.write() as conn:
                conn.execute(update(Circuit).where(this, Circuit.state == "open").values(outcome))


def _take_probe(service: Service, this: ColumnElement[bool]) -> bool:
    now = clock.now()
    later = update(Circuit).where(this, *_probe_is_due(now)).values(probe_at=now + service.settings.retry_delays[0])
    with service.db.write() as conn:
        return conn.execute(later).rowcount == 1


def _probe_is_due(now: datetime) -> tuple[ColumnElement[bool], ...]:
    return Circuit.state == "open", Circuit.probe_at <= now


def _this(channel: str, provider: str) -> ColumnElement[bool]:
    return and_(Circuit.channel == channel, Circuit.provider == provider)
