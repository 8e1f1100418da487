"""What the Providers screen says of each provider. It comes from the specs, and holds no setting's value."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import Connection

from dashboard.admin.monitor.own_destination import destination_form, destination_noun
from dashboard.staff import destinations
from pipeline.authoring.editing.test_delivery import Destination
from pipeline.authoring.provider_tests import latest_tests
from pipeline.base.settings import CAPTURE, Rate, Settings
from pipeline.models.provider_tests import ProviderTest
from pipeline.models.recipients import Device
from pipeline.monitoring.health.status import Health, ProviderHealth
from pipeline.monitoring.probes import Probe, can_be_probed, last_probe
from pipeline.providers.protocol import Provider
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.providers.spec import ProviderSpec
from pipeline.runtime.service import Service
from pipeline.tracking.receipts import BOUNCES


class ReceiptSetUp(NamedTuple):
    spec: ProviderSpec[Any]
    address: str
    missing: str
    """What to do while no call from the provider can be accepted."""


class TestReceipt(NamedTuple):
    at: datetime
    kind: str
    detail: str


@dataclass(frozen=True)
class ProviderCard:
    spec: ProviderSpec[Any]
    health: ProviderHealth
    can_be_probed: bool
    probe: Probe | None
    rate: Rate | None
    settings: dict[str, str]
    """Whether each is set, by its name in the environment."""
    set_ups: list[ReceiptSetUp]
    """Its own webhook, and those of the providers that may report on its messages."""
    destinations: list[Destination]
    test: ProviderTest | None
    own_noun: str | None
    """What one can verify here for its tests, such as a phone."""

    @property
    def test_receipts(self) -> list[TestReceipt]:
        told = self.test.receipts.items() if self.test else ()
        return sorted(TestReceipt(datetime.fromisoformat(each["at"]), kind, each["detail"]) for kind, each in told)

    @property
    def test_verdict(self) -> tuple[str, str]:
        """The label and tone of the latest test. A receipt outranks the provider's answer, or its silence."""
        assert self.test
        kinds, outcome = self.test.receipts.keys(), self.test.outcome
        if kinds & set(BOUNCES):
            return "Bounced", "bad"
        if "delivered" in kinds:
            return "Delivered", "good"
        if self.spec.name == CAPTURE and outcome == "accepted":
            return "Captured", "quiet"
        if kinds or outcome == "accepted":
            return ("Sent, not confirmed yet", "wait") if self.health.confirms else ("Sent", "good")
        return ("No answer", "warn") if outcome in (None, "unknown") else ("Not sent", "bad")


def provider_cards(conn: Connection, service: Service) -> dict[str, list[ProviderCard]]:
    """By channel, in failover order."""
    healths = {(each.channel, each.name): each for each in Health(conn, service).providers}
    tests = latest_tests(conn)
    return {
        channel: [
            ProviderCard(
                spec := PROVIDER_SPECS[provider.name],
                healths[channel, provider.name],
                can_be_probed(provider),
                last_probe(conn, channel, provider.name),
                service.settings.rates.get(provider.name),
                _settings_of(spec, service.settings),
                _set_ups_for(spec, service),
                destinations_for(conn, service, channel, provider),
                tests.get((channel, provider.name)),
                destination_noun(channel) if destination_form(service, channel, provider.name) else None,
            )
            for provider in providers
        ]
        for channel, providers in service.providers.items()
    }


def unused_specs(service: Service) -> dict[str, list[ProviderSpec[Any]]]:
    """By channel, the real providers that it could have and does not."""
    return {
        channel: [
            spec for spec in PROVIDER_SPECS.values() if channel in spec.channels and spec.name not in (*chosen, CAPTURE)
        ]
        for channel, chosen in service.settings.chosen_providers.items()
    }


def destinations_for(conn: Connection, service: Service, channel: str, provider: Provider) -> list[Destination]:
    """The verified destinations of staff that this provider reaches."""
    return [
        each
        for each in destinations.verified(conn, channel)
        if provider in service.providers_for(channel, Device(provider=each.device_kind) if each.device_kind else None)
    ]


def _settings_of(spec: ProviderSpec[Any], settings: Settings) -> dict[str, str]:
    def state(name: str) -> str:
        if not getattr(settings, name):
            return "Not set"
        return "Set" if name in settings.model_fields_set else "Default"

    own = (name for name in spec.settings.model_fields if name not in Settings.model_fields)
    return {f"ZVONEK_{name.upper()}": state(name) for name in (*spec.required, *own)}


def _set_ups_for(spec: ProviderSpec[Any], service: Service) -> list[ReceiptSetUp]:
    return [
        ReceiptSetUp(each, f"{service.public_url}/webhooks/{each.name}", each.webhook(service.settings).set_up_advice)
        for each in PROVIDER_SPECS.values()
        if each.webhook and (each is spec or spec.name in each.also_reports_on)
    ]
