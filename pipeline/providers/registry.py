"""Providers by the name that settings use."""

from collections.abc import Callable

from pipeline.providers.capture import Capture
from pipeline.providers.protocol import Provider
from pipeline.providers.sendgrid import SendGrid
from pipeline.providers.smtp import Smtp
from pipeline.settings import Settings


def _smtp(settings: Settings) -> Provider:
    assert settings.smtp_url and settings.email_from
    return Smtp(settings.smtp_url.get_secret_value(), settings.email_from, settings.provider_timeout)


PROVIDERS: dict[str, Callable[[Settings], Provider]] = {
    "capture": lambda settings: Capture(),
    "sendgrid": SendGrid,
    "smtp": _smtp,
}


def build_providers(settings: Settings) -> dict[str, list[Provider]]:
    # In production a forgotten channel must show as skipped, never as quietly captured.
    unset = [] if settings.real_providers else ["capture"]
    chosen = settings.chosen_providers.items()
    return {channel: [PROVIDERS[name](settings) for name in names or unset] for channel, names in chosen}
