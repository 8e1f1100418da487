"""`ProviderSpec`: everything that the rest of Zvonek knows about a provider."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, NamedTuple, TypeVar

from pipeline.base.settings import Settings
from pipeline.providers.protocol import Provider
from pipeline.providers.webhook import Webhook
from templates_store.base.orm import Json

OwnSettings = TypeVar("OwnSettings", bound=Settings)


class DnsRecords(NamedTuple):
    """What an e-mail provider needs in the sending domain's DNS. The defaults fit any relay."""

    spf_include: str = "YOUR-RELAY'S-SPF-DOMAIN"
    own_envelope: str = ""
    """If the provider's envelope sender is not the From address: the sentence that says where SPF is checked."""
    dkim_selectors: tuple[str, ...] = ()
    dkim_advice: str = "Your relay gives the public key that it signs with."
    dkim_record: str = 'TXT "v=DKIM1; k=rsa; p=PUBLIC-KEY"'
    """The type and value of the record to add, in which `{selector}` is filled in."""
    selector_advice: str = ""
    """If every account has selectors of its own: the sentence that says where to find them.

    The provider is then asked for its `dkim_keys` first.
    """
    domain_setting: str = ""
    """The setting that names the domain under which the provider signs and takes bounces, if it has one."""


class DeviceTarget(NamedTuple):
    identity: str
    """The same text whenever the same device is registered."""
    target: Json
    """What the provider gets as `OutboundMessage.device`."""
    label: str
    """What staff see. It must not reveal the target."""


@dataclass(frozen=True)
class DeviceKind(Generic[OwnSettings]):
    """How an app registers a device that this provider reaches."""

    name: str
    """The registration's `provider`."""
    field: str
    """The registration's field that holds the target."""
    annotation: Any
    """That field's type, for pydantic."""
    describe: Callable[[OwnSettings, Any], DeviceTarget]
    """Takes the field's value. Raises Invalid for a target that we must not send to."""
    label: str = ""
    """What screens call it, if not by its provider's label."""
    is_shared: bool = False
    """Whether several recipients may have the same one. Otherwise it leaves whoever had it before."""
    spacing: timedelta | None = None
    """The least time between two messages to one device, whoever they are for."""


class Arrival(NamedTuple):
    """A rendered message as it would arrive."""

    fields: dict[str, str]
    warnings: dict[str, str]
    """By field: a clause that says what is shortened or left out."""


@dataclass(frozen=True)
class ProviderSpec(Generic[OwnSettings]):
    """Every command loads every spec, so import the provider's libraries inside `connect` and `webhook`."""

    name: str
    label: str
    channels: tuple[str, ...]
    settings: type[OwnSettings]
    """A subclass of `Settings` that adds the provider's own. One named `<name>_rate` limits its rate."""
    connect: Callable[[OwnSettings], Provider]
    """Raises BadSetting for an unusable key. It makes no network call."""
    required: tuple[str, ...] = ()
    """The settings without which the provider cannot be chosen."""
    webhook: Callable[[OwnSettings], Webhook] | None = None
    """Serves `/webhooks/<name>`, also while the provider is not in use, since receipts can come late."""
    receipt_steps: tuple[str, ...] = ()
    """What to do at the provider so that it calls the webhook: a plain sentence or two for each step, in order.

    The Providers screen shows them under the webhook's address. Put settings and literal values in `backticks`.
    """
    also_reports_on: tuple[str, ...] = ()
    """Other providers whose messages its receipts may be about, such as `smtp` if the service is a relay too."""
    dns: DnsRecords | None = None
    devices: tuple[DeviceKind[OwnSettings], ...] = ()
    arrival: Callable[[OwnSettings, dict[str, str]], Arrival] | None = None
    """For previews and reviews, if the provider shortens or leaves out some of a message's fields."""
    largest_mail: int | None = None
    """In bytes, with its attachments in base64. A larger one fails without being handed to the provider."""

    @property
    def has_rate(self) -> bool:
        return f"{self.name}_rate" in self.settings.model_fields
