"""The list of channels. Jobs, settings, rules, the fan-out and the editor all read it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from templates_store.documents.content import ChannelContent, Chat, Email, Notification, Push, Sms

AddressKind = Literal["email", "phone", "device", "inbox"]
"""Screens list the channels in this order."""


@dataclass(frozen=True)
class ChannelSpec:
    name: str
    label: str
    icon: str
    """Its name in the dashboard's icons.svg."""
    content: type[ChannelContent]
    """The fields that an editor writes."""
    address: AddressKind
    """Where a message goes: the recipient's field `email` or `phone`, each of their devices, or their inbox."""
    device_noun: str = "device"
    """What screens call one of its devices."""
    digest_length: int = 300
    """The most characters in the text of its built-in digest. An e-mail's is measured in its own way."""
    is_private: bool = True
    """Whether only the recipient reads it. A template with secrets cannot use a channel that is not."""

    @property
    def has_providers(self) -> bool:
        """The inbox is our own, so it needs no provider."""
        return self.address != "inbox"


_SPECS = [
    ChannelSpec("inapp", "In-app", "bell", Notification, "inbox", digest_length=20_000),
    ChannelSpec("push", "Push", "smartphone", Push, "device"),
    ChannelSpec("email", "E-mail", "mail", Email, "email"),
    # Two segments of plain text.
    ChannelSpec("sms", "SMS", "message-square", Sms, "phone", digest_length=306),
    ChannelSpec("chat", "Chat", "hash", Chat, "device", device_noun="hook", digest_length=1500, is_private=False),
]
CHANNEL_SPECS = {spec.name: spec for spec in _SPECS}
CHANNELS = tuple(CHANNEL_SPECS)
"""In the order in which a template uses them, unless it gives its own."""
PROVIDER_CHANNELS = tuple(spec.name for spec in _SPECS if spec.has_providers)
DEVICE_CHANNELS = tuple(spec.name for spec in _SPECS if spec.address == "device")
ADDRESS_FIELDS: dict[str, str] = {spec.name: spec.address for spec in _SPECS if spec.address in ("email", "phone")}
"""The recipient's field, for each channel that sends to one."""

# To pydantic and the OpenAPI document, a channel is one of the names above. mypy cannot read a computed Literal.
if TYPE_CHECKING:
    Channel = str
else:
    Channel = Literal[CHANNELS]
