"""Runs one round of alert checks. It reads first, then writes all the results in one transaction."""

import logging
from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.settings import Settings
from pipeline.models.alerts import Alert, CheckState
from pipeline.monitoring.alerts.lifecycle import closed_alerts, end_switched_off, firing_alerts, reconcile
from pipeline.monitoring.check_states import ROUND, load_check_states, save_check_state, save_check_states
from pipeline.monitoring.checks import ALL_CHECKS
from pipeline.monitoring.checks.context import AlertCheck, CheckContext, CheckVerdict
from pipeline.runtime.service import Service
from pipeline.runtime.thresholds import Thresholds, get_thresholds, switched_off
from templates_store.base.orm import Json

# While an alert fires, its check runs at least this often, so that a recovery is soon noticed.
ROUNDS_WHILE_FIRING = 4
log = logging.getLogger(__name__)


def longest_gap(settings: Settings) -> timedelta:
    """The longest time between two rounds for which monitoring still counts as continuous."""
    return settings.alert_interval * 3 + timedelta(seconds=15)


@dataclass(frozen=True)
class LastRound:
    """The thresholds, firing alerts and check states that the last round left."""

    thresholds: Thresholds
    firing: list[Alert]
    check_states: dict[str, CheckState]
    closed: dict[tuple[str, str], datetime]

    @classmethod
    def read(cls, conn: Connection) -> "LastRound":
        return cls(get_thresholds(conn), firing_alerts(conn), load_check_states(conn), closed_alerts(conn))

    def memory(self, kind: str) -> Json:
        check_state = self.check_states.get(f"check:{kind}")
        return deepcopy(check_state.memory) if check_state else {}

    def watching_since(self, settings: Settings, now: datetime) -> datetime:
        last = self.check_states.get(ROUND)
        if last is None or now - last.ran_at > longest_gap(settings):
            return now
        return datetime.fromisoformat(last.memory["since"])

    def context(self, conn: Connection, service: Service, kind: str, now: datetime) -> CheckContext:
        firing = {alert.subject: alert for alert in self.firing if alert.kind == kind}
        since = self.watching_since(service.settings, now)
        closed = {subject: at for (each, subject), at in self.closed.items() if each == kind}
        return CheckContext(conn, service, now, self.thresholds, firing, self.memory(kind), since, closed)

    def is_due(self, check: AlertCheck, settings: Settings, now: datetime) -> bool:
        last = self.check_states.get(f"check:{check.kind}")
        is_firing = any(alert.kind == check.kind for alert in self.firing)
        rounds = min(check.rounds, ROUNDS_WHILE_FIRING) if is_firing else check.rounds
        return last is None or now - last.ran_at >= settings.alert_interval * (rounds - 1)


@dataclass(frozen=True)
class _Result:
    verdict: CheckVerdict | None
    memory: Json
    error: str | None = None


def run_round(service: Service, *, everything: bool = False) -> None:
    """Runs the checks that are due, or with `everything`, all of them."""
    now, settings = clock.now(), service.settings
    with service.db.autocommit() as conn:
        last_round = LastRound.read(conn)
    due = [check for check in ALL_CHECKS if everything or last_round.is_due(check, settings, now)]
    results = {check.kind: _run(service, last_round, check, now) for check in due}
    with service.db.write() as conn:
        # The row's lock makes rounds take turns, and a slow one that was overtaken is dropped.
        if not save_check_state(
            conn, ROUND, now, memory={"since": last_round.watching_since(settings, now).isoformat()}
        ):
            return
        save_check_states(conn, now, {f"check:{kind}": (each.error, each.memory) for kind, each in results.items()})
        verdicts = {kind: result.verdict for kind, result in results.items() if result.verdict is not None}
        reconcile(conn, settings, verdicts, now)
        end_switched_off(conn, settings, switched_off(conn), now)


def _verdict(check: AlertCheck, context: CheckContext) -> CheckVerdict | None:
    if (findings := check.find(context)) is None:
        return None
    found = {finding.subject for finding in findings}
    gone = (alert for subject, alert in context.firing.items() if subject not in found)
    evidence = {alert.subject: check.recovery(context, alert) if check.recovery else "" for alert in gone}
    return CheckVerdict(findings, {subject: words for subject, words in evidence.items() if words is not None})


def _run(service: Service, last_round: LastRound, check: AlertCheck, now: datetime) -> _Result:
    if check.kind in last_round.thresholds.off:
        return _Result(None, {})
    try:
        with service.db.autocommit() as conn:
            context = last_round.context(conn, service, check.kind, now)
            return _Result(_verdict(check, context), context.memory)
    except Exception as error:
        words = f"{type(error).__name__}: {error}".partition("\n")[0]
        last = last_round.check_states.get(f"check:{check.kind}")
        if not (last and last.error):
            log.exception("The check %s failed", check.kind)
        return _Result(None, last_round.memory(check.kind), words)
