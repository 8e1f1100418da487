"""Reads the installation's health, for the Health page, `/healthz/pipeline`, `/metrics` and `zvonek doctor`."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from pipeline.base import clock
from pipeline.base.words import count_of, span
from pipeline.delivery.circuits import load_circuits
from pipeline.messages.rollups import Selection, bucket_of, totals, totals_by
from pipeline.models.alerts import Alert, CheckState
from pipeline.models.messages import Message
from pipeline.models.operations import Circuit, Pause, Worker
from pipeline.models.provider_tests import ProviderTest
from pipeline.models.refusals import RefusedCall, RefusedRecipient
from pipeline.models.status import PRIORITIES, TAKEN
from pipeline.models.tracking import Rollup
from pipeline.monitoring.alerts.kinds import KINDS
from pipeline.monitoring.alerts.notices import HEARTBEAT
from pipeline.monitoring.alerts.notifiers import ROUTES
from pipeline.monitoring.check_states import ROUND
from pipeline.monitoring.checks.latest import latest_outcomes, run_length
from pipeline.monitoring.checks.outages import PROVIDER_DOWN, Trouble, trouble_at
from pipeline.monitoring.checks.outcomes import failed_and_attempted
from pipeline.monitoring.checks.receipts import last_receipt
from pipeline.monitoring.checks.stalls import STALLED
from pipeline.monitoring.probes import last_probe
from pipeline.monitoring.queues import count_held, count_retrying, due_queues
from pipeline.monitoring.rounds import LastRound, longest_gap
from pipeline.providers.protocol import Provider
from pipeline.runtime.heartbeats import is_alive, list_workers, missing_workers
from pipeline.runtime.labels import named
from pipeline.runtime.service import Service
from pipeline.runtime.thresholds import switched_off
from pipeline.tracking.callbacks import bad_signatures
from templates_store.base.orm import rows
from templates_store.documents.channels import DEVICE_CHANNELS

HELD_FOR = ("provider_down", "paused", "storm")
UNCONFIRMED_OVER = timedelta(days=1)
TRIED_WITHIN = timedelta(days=30)
# Trouble that is too slight for an alert keeps the page amber for this long.
WARNED_FOR = timedelta(hours=1)
# Some mail is always deferred, so a few overdue receipts are normal.
OVERDUE_SHARE = 0.2
# Every route, and the heartbeat, which is shown and tested like one: its label and its setting.
OUTLETS = {name: (route.label, route.setting) for name, route in ROUTES.items()} | {
    HEARTBEAT: ("Heartbeat", "heartbeat_url")
}


class HealthProblem(NamedTuple):
    what: str
    fix: str
    alert_id: str | None = None
    is_grave: bool = True
    """It turns the page red. The others turn it amber."""


class QueueBacklog(NamedTuple):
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
    """Those that failed their signature since the last good one, if the latest is recent."""
    trouble: Trouble | None
    is_tried: bool

    @property
    def state(self) -> str:
        return self.circuit.state if self.circuit else "closed"

    @property
    def condition(self) -> Literal["working", "untried", "failing", "down", "denied"]:
        if self.trouble:
            return "denied" if self.trouble.is_denied else "down" if self.is_down else "failing"
        return "working" if self.is_tried else "untried"

    @property
    def is_down(self) -> bool:
        return self.trouble is not None and self.trouble.is_outage and not self.trouble.is_in_doubt


class Health:
    """Each part is read when it is first used, so use the object while the connection is open."""

    def __init__(self, conn: Connection, service: Service) -> None:
        self._conn, self._service, self.now = conn, service, clock.now()
        self.last_round = LastRound.read(conn)

    @cached_property
    def workers(self) -> list[Worker]:
        return list_workers(self._conn)

    @cached_property
    def living_workers(self) -> list[Worker]:
        return [worker for worker in self.workers if is_alive(worker, self.now)]

    @cached_property
    def missing_workers(self) -> list[Worker]:
        return missing_workers(self.workers, self.now)

    @property
    def has_no_worker(self) -> bool:
        """Unlike `living_workers`, it allows for a silence as long as the alert does."""
        return not any(self.now - worker.seen_at < self._stall_after for worker in self.workers)

    @property
    def _stall_after(self) -> timedelta:
        return self.last_round.thresholds.stall_after(self._service.settings)

    @cached_property
    def status(self) -> str:
        """Says whether messages are going out: `ok`, or the first reason why they are not."""
        if self.has_no_worker:
            return "no_worker"
        if self.stall:
            return "stalled"
        for channel, providers in self._service.providers.items():
            troubles = (self._troubles[channel, provider.name] for provider in providers)
            outages = [trouble for trouble in troubles if trouble and trouble.is_outage]
            if any(trouble.is_in_doubt for trouble in outages):
                return "failing"
            # A device has one provider, and no other can take over.
            if outages and (channel in DEVICE_CHANNELS or len(outages) == len(providers)):
                return "provider_down"
        channels = (alert.subject for alert in self.last_round.firing if alert.kind == "failure_rate")
        return "failing" if any(map(self._only_fails, channels)) else "ok"

    def _only_fails(self, channel: str) -> bool:
        outcomes = latest_outcomes(self._conn, channel, self.now)
        return run_length(outcomes, lambda outcome: outcome.status == "failed") >= self.last_round.thresholds.in_a_row

    @cached_property
    def stall(self) -> str | None:
        """Describes a stall, if there is one. It is checked now, so it ends with the stall and not with its alert."""
        findings = STALLED.find(self.last_round.context(self._conn, self._service, STALLED.kind, self.now))
        return findings[0].summary if findings else None

    @cached_property
    def pauses(self) -> list[Pause]:
        return rows(self._conn, select(Pause).order_by(Pause.created_at))

    @cached_property
    def backlogs(self) -> list[QueueBacklog]:
        found = []
        for queue in due_queues(self.now, [pause.scope for pause in self.pauses]):
            due_since = min((head.due_at for head in queue.heads(self._conn).values()), default=None)
            found.append(QueueBacklog(queue.name, queue.size(self._conn) if due_since else 0, due_since))
        return found

    @cached_property
    def held(self) -> dict[str, int]:
        return {reason: count_held(self._conn, reason) for reason in HELD_FOR}

    @cached_property
    def retrying(self) -> int:
        """Read from the rollups, since no index finds them among a large backlog."""
        return sum(sums["waiting:retry"] for sums in self._last_day.values())

    @cached_property
    def _last_day(self) -> dict[tuple[str, ...], Counter[str]]:
        return totals_by(self._conn, Selection(self.last_day_began), "channel", "provider")

    @property
    def last_day_began(self) -> datetime:
        """From when `retrying` and the providers' unconfirmed messages are counted."""
        return bucket_of(self.now - UNCONFIRMED_OVER)

    @cached_property
    def switched_off(self) -> dict[str, str]:
        """The kinds of alert that are off, each with who switched it off."""
        return switched_off(self._conn)

    @property
    def has_storm_brake(self) -> bool:
        return self.last_round.thresholds.storm_brake

    @cached_property
    def _troubles(self) -> dict[tuple[str, str], Trouble | None]:
        context = self.last_round.context(self._conn, self._service, PROVIDER_DOWN.kind, self.now)
        in_use = ((channel, each.name) for channel, providers in self._service.providers.items() for each in providers)
        return {(channel, name): trouble_at(context, channel, name) for channel, name in in_use}

    @cached_property
    def providers(self) -> list[ProviderHealth]:
        return [
            self._provider(channel, provider, self._last_day.get((channel, provider.name), Counter()))
            for channel, providers in self._service.providers.items()
            for provider in providers
        ]

    def _provider(self, channel: str, provider: Provider, last_day: Counter[str]) -> ProviderHealth:
        name, bad = provider.name, bad_signatures(self._conn, provider.name)
        taken = select(Rollup.bucket).where(Rollup.bucket > self.now - TRIED_WITHIN, Rollup.measure.in_(TAKEN))
        tested = select(ProviderTest.id).filter_by(channel=channel, provider=name, outcome="accepted")
        is_tried = (
            name not in self._service.settings.real_providers
            or any(last_day[status] for status in TAKEN)
            or last_probe(self._conn, channel, name) is not None
            or self._conn.scalar(taken.filter_by(channel=channel, provider=name).limit(1)) is not None
            or self._conn.scalar(tested.where(ProviderTest.sent_at > self.now - TRIED_WITHIN)) is not None
        )
        return ProviderHealth(
            channel,
            name,
            provider.confirms,
            load_circuits(self._conn, channel).get(name),
            last_receipt(self._conn, name),
            last_day["sent"],
            bad.callbacks if bad and bad.last_minute > self.now - WARNED_FOR else 0,
            self._troubles[channel, name],
            is_tried,
        )

    def refused_calls(self, most: int) -> list[tuple[RefusedCall, list[str]]]:
        """The latest refused calls, each with the recipients that it named."""
        calls = rows(self._conn, select(RefusedCall).order_by(RefusedCall.id.desc()).limit(most))
        people = rows(self._conn, select(RefusedRecipient).where(RefusedRecipient.call_id.in_(c.id for c in calls)))
        return [(call, [each.recipient_id for each in people if each.call_id == call.id]) for call in calls]

    @property
    def checked_at(self) -> datetime | None:
        last = self.last_round.check_states.get(ROUND)
        return last.ran_at if last else None

    @property
    def is_watched(self) -> bool:
        return self.checked_at is not None and self.now - self.checked_at <= longest_gap(self._service.settings)

    @property
    def failing_checks(self) -> dict[str, str]:
        check_states = ((kind, self.last_round.check_states.get(f"check:{kind}")) for kind in KINDS)
        return {kind: check_state.error for kind, check_state in check_states if check_state and check_state.error}

    @property
    def outlets(self) -> dict[str, CheckState | None]:
        """The alert routes that are set up, each with its last outcome."""
        in_use = (name for name, (_, setting) in OUTLETS.items() if getattr(self._service.settings, setting))
        return {name: self.last_round.check_states.get(f"route:{name}") for name in in_use}

    @property
    def level(self) -> Literal["green", "amber", "red"]:
        if any(problem.is_grave for problem in self.problems):
            return "red"
        return "amber" if self.problems or self.warnings or self.pauses else "green"

    @cached_property
    def problems(self) -> list[HealthProblem]:
        """The firing alerts, followed by problems that have no alert yet."""
        alerts = map(_problem_of, self.last_round.firing)
        found = [*alerts, *self._unless_firing(self._outages()), *self._missing_workers(), *self.blind_spots]
        return sorted(found, key=lambda problem: not problem.is_grave)

    @cached_property
    def warnings(self) -> list[HealthProblem]:
        """Trouble in the figures that is too new or too slight for an alert."""
        signs = (*self._queue_warnings(), *self._provider_warnings(), *self._traffic_warnings())
        return [problem._replace(is_grave=False) for problem in self._unless_firing(iter(signs))]

    def _unless_firing(self, signs: Iterator[tuple[str, str | None, str]]) -> list[HealthProblem]:
        """Takes the kind, subject and words of each. No subject stands for every subject of the kind."""
        said = {(alert.kind, subject) for alert in self.last_round.firing for subject in (alert.subject, None)}
        return [
            HealthProblem(what, KINDS[kind].steps[0]) for kind, subject, what in signs if (kind, subject) not in said
        ]

    def _outages(self) -> Iterator[tuple[str, str | None, str]]:
        if self.has_no_worker:
            yield "no_worker", None, "No worker is running."
        if self.stall:
            yield "stalled", None, self.stall
        for (channel, name), trouble in self._troubles.items():
            if trouble and trouble.is_outage:
                yield "provider_down", f"{channel}:{name}", trouble.summary(channel, name)

    def _missing_workers(self) -> Iterator[HealthProblem]:
        for worker in [] if self.has_no_worker else self.missing_workers:
            silence = span(self.now - worker.seen_at)
            what = f"The worker on {worker.host}, process {worker.pid}, has been silent for {silence}."
            yield HealthProblem(
                what, "Start it again. If it is not needed, forget it on the Health page.", is_grave=False
            )

    def _queue_warnings(self) -> Iterator[tuple[str, str | None, str]]:
        for queue, _, due_since in [] if self.stall else self.backlogs:
            if due_since and self.now - due_since > self._stall_after / 2:
                yield "stalled", None, f"The {named(queue)} queue is {span(self.now - due_since)} behind."
        if count := self.held["provider_down"]:
            yield "provider_down", None, f"{count_of(count, 'message is', 'messages are')} held for a provider."
        critical = Message.channel.in_(self._service.providers), Message.priority == PRIORITIES["critical"]
        if count := self.retrying and count_retrying(self._conn, *critical):
            yield (
                "failure_rate",
                None,
                f"{count_of(count, 'critical message is', 'critical messages are')} being retried.",
            )

    def _provider_warnings(self) -> Iterator[tuple[str, str | None, str]]:
        overdue_at = self.now - self.last_round.thresholds.receipts_after(self._service.settings)
        for each in self.providers:
            subject, name = f"{each.channel}:{each.name}", named(each.name)
            if each.trouble and not each.trouble.is_outage:
                yield "provider_down", subject, f"The latest attempt at {name} failed: {each.trouble.words}."
            if each.rejected_callbacks:
                calls = count_of(each.rejected_callbacks, f"{name} callback")
                yield "webhook_rejected", subject, f"The signature failed on the latest {calls}."
            if each.confirms and each.unconfirmed:
                sums = totals(
                    self._conn, Selection(self.now - UNCONFIRMED_OVER, overdue_at, None, each.channel, each.name)
                )
                if sums["sent"] > OVERDUE_SHARE * (taken := sum(sums[status] for status in TAKEN)):
                    what = f"{name} has not confirmed {sums['sent']:,} of {count_of(taken, 'message')} of the last day."
                    yield "receipts_missing", subject, what

    def _traffic_warnings(self) -> Iterator[tuple[str, str | None, str]]:
        limits, since = self.last_round.thresholds, self.now - WARNED_FOR
        for (channel,), sums in totals_by(self._conn, Selection(since), "channel").items():
            # An uninstalled app is no news, but a team whose hook has gone hears nothing more and cannot tell.
            if channel == "chat" and (gone := sums["failed:dead_device"]):
                hooks = count_of(gone, "chat message")
                yield "failure_rate", channel, f"In the last hour, {hooks} went to a hook that is gone and now retired."
            failed, attempted = failed_and_attempted(sums)
            for kind, subject, count, percent, verb in (
                ("failure_rate", channel, failed, limits.failure_percent, "failed"),
                ("unknown_outcomes", None, sums["unknown"], limits.failure_percent, "had no known outcome"),
                # A single bounce is a wrong address, and no news.
                (
                    "bounce_rate",
                    channel,
                    sums["bounced"] if sums["bounced"] > 1 else 0,
                    limits.bounce_percent,
                    "bounced",
                ),
            ):
                if count and count * 100 >= attempted * percent:
                    messages = count_of(attempted, f"{named(channel)} message")
                    yield kind, subject, f"In the last hour, {count:,} of {messages} {verb}."
        if count := self._conn.scalar(select(func.count()).where(RefusedCall.at > since)) or 0:
            yield "intake_rejected", None, f"In the last hour we refused {count_of(count, 'call')} from the app."

    @property
    def blind_spots(self) -> list[HealthProblem]:
        """Problems that keep alerts from firing or from reaching anybody."""
        found = [
            HealthProblem(
                f"The check “{KINDS[kind].label}” cannot run: {error}.", "The log has the whole error. Report it."
            )
            for kind, error in self.failing_checks.items()
        ]
        for name, check_state in self.outlets.items():
            if check_state and check_state.error:
                label, setting = OUTLETS[name]
                fix = f"Check ZVONEK_{setting.upper()}, then send a test from the Alerts page."
                found.append(HealthProblem(f"The route “{label}” is failing: {check_state.error}.", fix))
        if not self.is_watched:
            found.append(HealthProblem("Alert checks are not running.", "Start `zvonek serve` or `zvonek worker`."))
        return found


def _problem_of(alert: Alert) -> HealthProblem:
    kind = KINDS[alert.kind]
    is_grave = kind.severity != "warning" and not alert.well_since and not alert.awaits_evidence
    fix = "It has recovered since. The alert ends shortly if that lasts." if alert.well_since else kind.steps[0]
    return HealthProblem(alert.summary, fix, alert.id, is_grave)
