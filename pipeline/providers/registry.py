"""The list of providers, and the settings and objects that are built from it."""

from typing import Annotated, Any, Literal, Self

from pydantic import ValidationError, create_model, model_validator
from pydantic_settings import NoDecode

from pipeline.base.settings import CAPTURE, BadSetting, Commas, Settings
from pipeline.providers import capture, chat, fcm, mailgun, postmark, sendgrid, ses, smtp, twilio, webpush
from pipeline.providers.protocol import Provider
from pipeline.providers.spec import ProviderSpec
from templates_store.documents.channels import PROVIDER_CHANNELS

_SPECS: list[ProviderSpec[Any]] = [
    capture.SPEC,
    sendgrid.SPEC,
    ses.SPEC,
    postmark.SPEC,
    mailgun.SPEC,
    smtp.SPEC,
    twilio.SPEC,
    webpush.SPEC,
    fcm.SPEC,
    chat.SPEC,
]
PROVIDER_SPECS = {spec.name: spec for spec in _SPECS}
DEVICE_KINDS = {kind.name: kind for spec in _SPECS for kind in spec.devices}
DEVICE_PROVIDERS = {kind.name: spec for spec in _SPECS for kind in spec.devices}
"""The provider that reaches each kind of device."""


def device_kinds_on(channel: str) -> list[str]:
    return [kind for kind, spec in DEVICE_PROVIDERS.items() if channel in spec.channels]


def _choice_on(channel: str) -> Any:
    """The type of `ZVONEK_<CHANNEL>_PROVIDERS`."""
    names = tuple(spec.name for spec in _SPECS if channel in spec.channels)
    return Annotated[list[Literal[names]], NoDecode, Commas], []  # type: ignore[valid-type]


class _WithRequired(Settings):
    @model_validator(mode="after")
    def _has_what_providers_require(self) -> Self:
        for name in self.real_providers:
            self.require(f"the provider {name}", "public_url", *PROVIDER_SPECS[name].required)
        return self


def _with_all_providers() -> type[Settings]:
    """Inherits from every provider's settings, so each provider can be given the one object."""
    return create_model(
        "AllSettings",
        __base__=(_WithRequired, *(spec.settings for spec in _SPECS if spec.settings is not Settings)),
        **{f"{channel}_providers": _choice_on(channel) for channel in PROVIDER_CHANNELS},
    )


AllSettings = _with_all_providers()


def load_settings(**overrides: Any) -> Settings:
    try:
        return AllSettings(**overrides)
    except ValidationError as error:
        first = error.errors()[0]
        problem = first["msg"].removeprefix("Value error, ")
        raise BadSetting(f"ZVONEK_{str(first['loc'][0]).upper()}: {problem}" if first["loc"] else problem) from None


def build_providers(settings: Settings) -> dict[str, list[Provider]]:
    """Connects the chosen providers: by channel, in failover order."""
    # In production a forgotten channel must show as skipped, never as quietly captured.
    unset = [] if settings.real_providers else [CAPTURE]
    chosen = settings.chosen_providers.items()
    return {channel: [PROVIDER_SPECS[name].connect(settings) for name in names or unset] for channel, names in chosen}
