"""Is it working? One reading, shared by the health page, `/healthz/pipeline`, `/metrics` and `zvonek doctor`."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from pipeline import clock
from pipeline.delivery.circuits import load_circuits
from pipeline.models.alerts import Watch
from pipeline.models.operations import Circuit, Pause, Worker
from pipeline.models.refusals import RefusedCall, RefusedRecipient
from pipeline.models.tracking import Receipt
from pipeline.monitoring.callbacks import callbacks_since
from pipeline.monitoring.checks.stalls import STALLED
from pipeline.monitoring.kinds import KINDS
from pipeline.monitoring.look import RECENTLY
from pipeline.monitoring.notices import HEARTBEAT
from pipeline.monitoring.queues import count_held, due_queues
from pipeline.monitoring.rounds import Standing, longest_gap
from pipeline.monitoring.routes import ROUTES
from pipeline.monitoring.watches import ROUND
from pipeline.service import Service
from pipeline.tracking.rollups import Selection, totals_by
from pipeline.words import named
from pipeline.workers import list_workers
from templates_store.orm import rows

HELD_FOR = ("provider_down", "paused", "storm")
UNCONFIRMED_OVER = timedelta(days=1)
# Every route, and the heartbeat, which is shown and tested like one: its label and its setting.
OUTLETS = {name: (route.label, route.setting) for name, route in ROUTES.items()} | {
    HEARTBEAT: ("Heartbeat", "heartbeat_url")
}


class Problem(NamedTuple):
    what: str
    fix: str
    alert_id: str | None = None


class Backlog(NamedTuple):
    queue: str
    size: int
    due_since: datetime | None


@dataclass(frozen=True)
class ProviderHealth:
    channel: str
    name: str
    confirms: bool
    circuit: Circuit | None
    last_receipt: datetime | None
    unconfirmed: int
    rejected_callbacks: int

    @property
    def state(self) -> str:
        return self.circuit.state if self.circuit else "closed"


class Health:
    """Reads each part when it is first asked for, so use it while the connection is open."""

    def __init__(self, conn: Connection, service: Service) -> None:
        self._conn, self._service, self.now = conn, service, clock.now()
        self.standing = Standing.read(conn)

    @cached_property
    def workers(self) -> list[Worker]:
        return list_workers(self._conn)

    @cached_property
    def living_workers(self) -> list[Worker]:
        limit = self.now - self.standing.thresholds.stall_after(self._service.settings)
        return [worker for worker in self.workers if worker.seen_at > limit]

    @cached_property
    def stall(self) -> str | None:
        """Found afresh, so that it ends with the stall and not with the alert."""
        findings = STALLED.find(self.standing.look(self._conn, self._service, STALLED.kind, self.now))
        return findings[0].summary if findings else None

    @cached_property
    def pauses(self) -> list[Pause]:
        return rows(self._conn, select(Pause).order_by(Pause.created_at))

    @cached_property
    def backlogs(self) -> list[Backlog]:
        found = []
        for queue in due_queues(self.now, [pause.scope for pause in self.pauses]):
            due_since = min((head.due_at for head in queue.heads(self._conn).values()), default=None)
            found.append(Backlog(queue.name, queue.size(self._conn) if due_since else 0, due_since))
        return found

    @cached_property
    def held(self) -> dict[str, int]:
        return {reason: count_held(self._conn, reason) for reason in HELD_FOR}

    @cached_property
    def providers(self) -> list[ProviderHealth]:
        sums = totals_by(self._conn, Selection(self.now - UNCONFIRMED_OVER), "channel", "provider")
        return [
            ProviderHealth(
                channel,
                provider.name,
                provider.confirms,
                load_circuits(self._conn, channel).get(provider.name),
                self._conn.scalar(select(func.max(Receipt.received_at)).where(Receipt.provider == provider.name)),
                sums.get((channel, provider.name), {"sent": 0})["sent"],
                callbacks_since(self._conn, provider.name, self.now - RECENTLY)[False],
            )
            for channel, providers in self._service.providers.items()
            for provider in providers
        ]

    def refused_calls(self, most: int) -> list[tuple[RefusedCall, list[str]]]:
        """The latest, each with the recipients that it named."""
        calls = rows(self._conn, select(RefusedCall).order_by(RefusedCall.id.desc()).limit(most))
        people = rows(self._conn, select(RefusedRecipient).where(RefusedRecipient.call_id.in_(c.id for c in calls)))
        return [(call, [each.recipient_id for each in people if each.call_id == call.id]) for call in calls]

    @property
    def checked_at(self) -> datetime | None:
        last = self.standing.watches.get(ROUND)
        return last.ran_at if last else None

    @property
    def is_watched(self) -> bool:
        return self.checked_at is not None and self.now - self.checked_at <= longest_gap(self._service.settings)

    @property
    def failing_checks(self) -> dict[str, str]:
        watches = ((kind, self.standing.watches.get(f"check:{kind}")) for kind in KINDS)
        return {kind: watch.error for kind, watch in watches if watch and watch.error}

    @property
    def outlets(self) -> dict[str, Watch | None]:
        """Those that are set up, each with how it last fared."""
        in_use = (name for name, (_, setting) in OUTLETS.items() if getattr(self._service.settings, setting))
        return {name: self.standing.watches.get(f"route:{name}") for name in in_use}

    @cached_property
    def problems(self) -> list[Problem]:
        """The alerts that fire, and what is wrong that no alert has said."""
        firing = self.standing.firing
        found = [Problem(alert.summary, KINDS[alert.kind].steps[0], alert.id) for alert in firing]
        unsaid = [(kind, what) for kind, what in self._seen_now() if not any(each.kind == kind for each in firing)]
        return [*found, *(Problem(what, KINDS[kind].steps[0]) for kind, what in unsaid), *self.blind_spots]

    def _seen_now(self) -> list[tuple[str, str]]:
        found = [("no_worker", "No worker is running.")] if not self.living_workers else []
        found += [("stalled", self.stall)] if self.stall else []
        down = (each for each in self.providers if each.state == "open")
        return found + [("provider_down", f"{named(each.name)} is down for {named(each.channel)}.") for each in down]

    @property
    def blind_spots(self) -> list[Problem]:
        """What keeps an alert from firing or from reaching anybody."""
        found = [
            Problem(f"The check “{KINDS[kind].label}” cannot run: {error}.", "The log has the whole error. Report it.")
            for kind, error in self.failing_checks.items()
        ]
        for name, watch in self.outlets.items():
            if watch and watch.error:
                label, setting = OUTLETS[name]
                fix = f"Check ZVONEK_{setting.upper()}, then send a test from the Alerts page."
                found.append(Problem(f"The route “{label}” is failing: {watch.error}.", fix))
        if not self.is_watched:
            found.append(Problem("Alert checks are not running.", "Start `zvonek serve` or `zvonek worker`."))
        return found
