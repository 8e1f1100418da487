"""What channels and providers are called, in alerts and on screens."""

from typing import get_args

from pipeline.providers.registry import DEVICE_KINDS, DEVICE_PROVIDERS, PROVIDER_SPECS
from templates_store.documents.channels import CHANNEL_SPECS, AddressKind

_LISTED = sorted(CHANNEL_SPECS.values(), key=lambda spec: get_args(AddressKind).index(spec.address))
CHANNELS = {spec.name: spec.label for spec in _LISTED}
PROVIDERS = {spec.name: spec.label for spec in PROVIDER_SPECS.values()} | {"inbox": "Inbox"}
DEVICES = {name: kind.label or DEVICE_PROVIDERS[name].label for name, kind in DEVICE_KINDS.items()}


def named(channel_or_provider: str) -> str:
    """The name of a channel or provider, as it is written in the middle of a sentence."""
    if channel := CHANNELS.get(channel_or_provider):
        return channel if channel.isupper() else channel.lower()
    return PROVIDERS.get(channel_or_provider, channel_or_provider)
