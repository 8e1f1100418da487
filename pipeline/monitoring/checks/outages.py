"""Providers that take nothing from us, whether one message is waiting or a million."""

from datetime import datetime
from typing import NamedTuple

from pipeline.delivery.circuits import is_in_doubt, load_circuits
from pipeline.messages.changes import Condition
from pipeline.models.alerts import Alert
from pipeline.models.messages import HELD, QUEUED, Message
from pipeline.models.operations import Circuit
from pipeline.monitoring.checks.context import HEALTH_PAGE, AlertCheck, CheckContext, Finding
from pipeline.monitoring.checks.latest import latest_retries
from pipeline.monitoring.people import count_people
from pipeline.monitoring.probes import Probe, has_taken_since, is_failing, last_probe, without_addresses
from pipeline.monitoring.queues import count_retrying
from pipeline.runtime.labels import named


class Trouble(NamedTuple):
    """A provider whose latest answer, to a message or to a probe, was a failure."""

    words: str
    since: datetime
    last_bad_at: datetime | None
    """None while it is known to be failing right now."""
    is_outage: bool
    """It has refused us, or has lasted long enough to page."""
    is_denied: bool = False
    is_in_doubt: bool = False
    """The answers may be about those few recipients alone."""

    def summary(self, channel: str, provider: str) -> str:
        if not self.is_in_doubt:
            return f"{named(provider)} is not taking {named(channel)} messages: {self.words}."
        return (
            f"{named(provider)} did not take the latest {named(channel)} message: {self.words}. "
            "The fault may be the recipient's or ours. A message to somebody else would tell."
        )


def trouble_at(context: CheckContext, channel: str, provider: str) -> Trouble | None:
    subject = f"{channel}:{provider}"
    circuit, probe = load_circuits(context.conn, channel).get(provider), last_probe(context.conn, channel, provider)
    if probe and probe.error and has_taken_since(context.conn, channel, provider, probe.at):
        probe = None
    if circuit and is_failing(circuit):
        trouble = _failing_sends(context, circuit, probe)
    else:
        context.memory.pop(subject, None)
        trouble = _failing_probes(context, probe) or _all_put_off(context, channel, provider, circuit)
    return None if trouble and context.is_closed(subject, trouble.last_bad_at) else trouble


def _failing_probes(context: CheckContext, probe: Probe | None) -> Trouble | None:
    if not (probe and probe.error and probe.changed_at):
        return None
    is_outage = probe.is_denied or _has_lasted(context, probe.changed_at, probe.at)
    return Trouble(probe.error, probe.changed_at, None, is_outage, probe.is_denied)


def _all_put_off(context: CheckContext, channel: str, provider: str, circuit: Circuit | None) -> Trouble | None:
    """Retries that the circuit does not count, with no message taken since.

    A relay whose DNS is broken says of every recipient that their domain was not found.
    """
    retries = latest_retries(context.conn, channel, provider, context.now)
    # One is enough after an unclear answer, which an answer about another recipient does not settle.
    enough = 1 if circuit and circuit.suspects else context.thresholds.in_a_row
    if len(retries) < enough or has_taken_since(context.conn, channel, provider, since := retries[enough - 1].ready_at):
        return None
    words, tried_at = without_addresses(retries[0].detail or ""), max(each.tried_at for each in retries)
    return Trouble(words, since, tried_at, _has_lasted(context, since, context.now), is_in_doubt=True)


def _failing_sends(context: CheckContext, circuit: Circuit, probe: Probe | None) -> Trouble | None:
    since, failed_at = _failure_times(context, circuit)
    words, is_open = without_addresses(circuit.detail), circuit.state == "open"
    if is_open or (probe and probe.error):
        is_denied = bool(probe and probe.is_denied)
        is_outage = circuit.state != "closed" or is_denied or _has_lasted(context, since, context.now)
        return Trouble(words, since, None, is_outage, is_denied)
    # A probe proves a recovery only if it saw the outage too: a relay can greet us and still refuse every mail.
    if probe and probe.changed_at and probe.changed_at > failed_at:
        return None
    # One lost answer, with nothing left to send and a probe that passes, is not worth waking anybody.
    is_alone = circuit.failures == 1 and not count_retrying(context.conn, *_tried_at(circuit.channel, circuit.provider))
    if is_alone and probe and probe.at > failed_at and f"{circuit.channel}:{circuit.provider}" not in context.firing:
        return None
    is_outage = circuit.state == "trial" or _has_lasted(context, since, context.now)
    return Trouble(words, since, failed_at, is_outage, is_in_doubt=is_in_doubt(circuit))


def _failure_times(context: CheckContext, circuit: Circuit) -> tuple[datetime, datetime]:
    """Returns when the checks saw the first and the latest failure of this run. A circuit only counts them."""
    subject, now = f"{circuit.channel}:{circuit.provider}", context.now.isoformat()
    before = context.memory.get(subject)
    if not before or has_taken_since(
        context.conn, circuit.channel, circuit.provider, datetime.fromisoformat(before["at"])
    ):
        before = {"since": circuit.opened_at.isoformat() if circuit.opened_at else now, "failures": None}
    failed_at = before["failed_at"] if before["failures"] == circuit.failures else now
    context.memory[subject] = {
        "since": before["since"],
        "failed_at": failed_at,
        "failures": circuit.failures,
        "at": now,
    }
    return datetime.fromisoformat(before["since"]), datetime.fromisoformat(failed_at)


def _has_lasted(context: CheckContext, since: datetime, until: datetime) -> bool:
    return until - since >= context.thresholds.stall_after(context.service.settings)


def _tried_at(channel: str, provider: str) -> list[Condition]:
    return [Message.channel == channel, Message.provider == provider]


def provider_down(context: CheckContext) -> list[Finding]:
    findings = []
    for channel, providers in context.service.providers.items():
        troubles = {provider.name: trouble_at(context, channel, provider.name) for provider in providers}
        spare = next((name for name, trouble in troubles.items() if trouble is None), None)
        for provider in providers:
            subject, trouble = f"{channel}:{provider.name}", troubles[provider.name]
            if trouble and (trouble.is_outage or subject in context.firing):
                summary = trouble.summary(channel, provider.name)
                if spare and not trouble.is_in_doubt:
                    has_taken = has_taken_since(context.conn, channel, spare, trouble.since)
                    summary += f" {named(spare)} {'has taken messages since' if has_taken else 'can take over'}."
                people = max(
                    count_people(context.conn, HELD, Message.reason == "provider_down", Message.channel == channel),
                    count_people(context.conn, QUEUED, Message.reason == "retry", *_tried_at(channel, provider.name)),
                )
                evidence = "/admin/failures/?period=3h" if people else f"{HEALTH_PAGE}#providers"
                findings.append(Finding(subject, summary, evidence, people or None, trouble.since, trouble.last_bad_at))
    return findings


def provider_is_back(context: CheckContext, alert: Alert) -> str | None:
    """Messages that have expired, and a probe that never saw the outage, are no evidence."""
    channel, _, name = alert.subject.partition(":")
    if name not in (provider.name for provider in context.service.providers.get(channel, [])):
        return f"{named(name)} was taken out of the settings."
    if has_taken_since(context.conn, channel, name, alert.fired_at):
        return f"{named(name)} is taking messages again."
    probe = last_probe(context.conn, channel, name)
    began = alert.since or alert.fired_at
    passes_again = probe and not probe.error and probe.changed_at and probe.changed_at > began
    return f"{named(name)} answers again. No message has gone through it yet." if passes_again else None


PROVIDER_DOWN = AlertCheck("provider_down", provider_down, recovery=provider_is_back)
CHECKS = [PROVIDER_DOWN]
