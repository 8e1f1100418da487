"""A circuit for each provider, shared by all workers: stop using what is down, and find out when it is back.

Only a failure that is about us opens it. An unclear failure is settled by what other recipients get:

- If several different recipients get one with no message accepted in between, it is about us.
- If the message fails that way again, although the provider has accepted a later one, it is about that recipient.

Until one of the two happens the message is retried, so a fault of ours costs nobody their message or their address.
"""

import logging
import zlib
from dataclasses import asdict, dataclass, fields, replace
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, and_, bindparam, select, update

from pipeline.base import clock
from pipeline.base.db import storable
from pipeline.delivery.send import Attempt
from pipeline.models.operations import Circuit
from pipeline.providers.protocol import SendResult
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from templates_store.base.orm import row, rows, upsert

FAILURES_TO_OPEN = 20
RECIPIENTS_TO_BLAME_US = 3
log = logging.getLogger(__name__)

_OF_CHANNEL = select(Circuit).where(Circuit.channel == bindparam("channel"))


def load_circuits(conn: Connection, channel: str) -> dict[str, Circuit]:
    """A channel's circuits, by provider. A provider that has never failed has none."""
    return {circuit.provider: circuit for circuit in rows(conn, _OF_CHANNEL, {"channel": channel})}


def state_of(circuits: dict[str, Circuit], provider: str) -> str:
    return circuits[provider].state if provider in circuits else "closed"


def is_failure(result: SendResult) -> bool:
    """Whether the answer is, or may be, about us."""
    return result.fault in ("us", "unclear")


def is_in_doubt(circuit: Circuit) -> bool:
    """Whether too few recipients have had an unclear failure to tell whose fault it is."""
    return circuit.state == "closed" and 0 < len(circuit.suspects or ()) < RECIPIENTS_TO_BLAME_US


@dataclass
class _Tally:
    """The columns of a circuit that answers change."""

    state: str
    failures: int
    detail: str
    suspects: list[str] | None
    doubted_at: datetime | None
    worked_at: datetime | None

    def count(self, attempt: Attempt, result: SendResult, now: datetime) -> SendResult:
        """Counts one answer, and returns it with its fault settled as far as is known."""
        if result.fault == "unclear":
            result = self._settle(attempt, result, now)
        if result.outcome == "accepted":
            self._count_success(attempt.claimed_at)
        elif is_failure(result):
            self._count_failure(result)
        elif self.state == "closed":
            # The provider is answering, so the failures before this were not an outage.
            self.failures, self.detail = 0, ""
        return result

    @property
    def _has_enough_suspects(self) -> bool:
        return len(self.suspects or ()) >= RECIPIENTS_TO_BLAME_US

    def _settle(self, attempt: Attempt, result: SendResult, now: datetime) -> SendResult:
        message = attempt.context.message
        works_for_others = message.refused_at and self.worked_at and self.worked_at > message.refused_at
        if works_for_others and self.state == "closed":
            return replace(result, about="recipient")
        self.doubted_at = now
        if not self._has_enough_suspects:
            # A checksum tells a few people apart, and leaves no id here for an erasure to find.
            self.suspects = sorted({*(self.suspects or ()), f"{zlib.crc32(str(message.recipient_id).encode()):08x}"})
        if not self._has_enough_suspects:
            return result
        return replace(
            result, outcome="denied" if result.is_unclear_refusal else result.outcome, receipts=(), about="us"
        )

    def _count_success(self, sent_at: datetime) -> None:
        # What was already in flight does not close an open circuit, unless it disproves that everybody is refused.
        if self.state == "open" and not self._has_enough_suspects:
            return
        # The last error may quote somebody's address, so it is not kept past its use.
        self.state, self.failures, self.detail, self.suspects = "closed", 0, "", None
        self.worked_at = max(sent_at, self.worked_at or sent_at)
        if self.doubted_at and sent_at > self.doubted_at:
            self.doubted_at = None

    def _count_failure(self, result: SendResult) -> None:
        if self.state != "open":
            # An unclear failure opens nothing, but the alerts must see it: it may be all that a quiet hour shows.
            self.failures, self.detail = self.failures + 1, result.detail
            is_decisive = self.state == "trial" or result.outcome == "denied" or self.failures >= FAILURES_TO_OPEN
            if result.fault == "us" and is_decisive:
                self.state = "open"


def observe(
    conn: Connection, service: Service, channel: str, provider: str, results: dict[Attempt, SendResult], now: datetime
) -> tuple[str, dict[Attempt, SendResult]]:
    """Counts answers in the order they came. Returns the circuit's state, and the answers with their faults settled."""
    this = _this(channel, provider)
    fresh = upsert(conn, Circuit).values(channel=channel, provider=provider, state="closed", failures=0, detail="")
    conn.execute(fresh.on_conflict_do_nothing())
    circuit = row(conn, select(Circuit).where(this).with_for_update())
    assert circuit
    tally = _Tally(**{each.name: getattr(circuit, each.name) for each in fields(_Tally)})
    settled = {attempt: tally.count(attempt, result, now) for attempt, result in results.items()}
    values = asdict(tally)
    if tally.state == "closed":
        values |= {"opened_at": None, "probe_at": None}
    elif tally.state != circuit.state:
        log.warning("Stopped using %s: %s", provider, tally.detail)
        values |= {"opened_at": circuit.opened_at or now, "probe_at": now + service.settings.retry_delays[0]}
    conn.execute(update(Circuit).where(this).values(values))
    return tally.state, settled


ANY_TO_PROBE = DueWork(select(Circuit.provider).where(Circuit.state == "open", Circuit.probe_at <= NOW))


def probe_open_circuits(service: Service) -> None:
    with service.db.read() as conn:
        due = rows(conn, select(Circuit).where(*_probe_is_due(clock.now())))
    for circuit in due:
        provider = next((each for each in service.providers[circuit.channel] if each.name == circuit.provider), None)
        this = _this(circuit.channel, circuit.provider)
        if provider and _take_probe(service, this):
            result = provider.probe()
            outcome = {"detail": storable(result.detail, 1000)} if is_failure(result) else {"state": "trial"}
            with service.db.write() as conn:
                conn.execute(update(Circuit).where(this, Circuit.state == "open").values(outcome))


def next_probe(conn: Connection) -> datetime | None:
    return conn.scalar(select(Circuit.probe_at).where(Circuit.state == "open").order_by(Circuit.probe_at).limit(1))


def _take_probe(service: Service, this: ColumnElement[bool]) -> bool:
    now = clock.now()
    later = update(Circuit).where(this, *_probe_is_due(now)).values(probe_at=now + service.settings.retry_delays[0])
    with service.db.write() as conn:
        return conn.execute(later).rowcount == 1


def _probe_is_due(now: datetime) -> tuple[ColumnElement[bool], ...]:
    return Circuit.state == "open", Circuit.probe_at <= now


def _this(channel: str, provider: str) -> ColumnElement[bool]:
    return and_(Circuit.channel == channel, Circuit.provider == provider)
