"""Works out whether a person can be reached on each channel, whatever the template."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from pipeline.base.addresses import domain_of
from pipeline.models.recipients import Device, Recipient
from pipeline.models.tracking import Suppression
from pipeline.recipients.choices import refuses
from pipeline.recipients.devices import reachable_on
from pipeline.recipients.opt_outs import preferences_in_force
from pipeline.recipients.preferences import ANY
from pipeline.recipients.suppressions import active_suppressions
from pipeline.runtime.service import Service
from templates_store.documents.channels import ADDRESS_FIELDS, CHANNELS, DEVICE_CHANNELS, PROVIDER_CHANNELS


@dataclass(frozen=True)
class Reach:
    address: str | None
    suppressions: list[Suppression]
    """The strongest first."""
    obstacle: str | None
    """The reason for which its messages are skipped."""
    refused: list[str]
    """The categories that they have turned off here."""

    @property
    def is_personal(self) -> bool:
        """Whether it tells something about them even if nothing is sent on this channel."""
        return bool(self.address or self.refused or self.obstacle == "opted_out")

    @property
    def suppression(self) -> Suppression | None:
        """The strongest reason, which decides what support tells them."""
        return self.suppressions[0] if self.suppressions else None


def reach_by_channel(conn: Connection, service: Service, recipient: Recipient) -> dict[str, Reach]:
    return {channel: reach_on(conn, service, recipient, channel) for channel in CHANNELS}


def reach_on(conn: Connection, service: Service, recipient: Recipient, channel: str) -> Reach:
    field, preferences = ADDRESS_FIELDS.get(channel), preferences_in_force(conn, recipient)
    address, key = (getattr(recipient, field), getattr(recipient, f"{field}_key")) if field else (None, None)
    suppressions, allowed = active_suppressions(conn, key) if key else [], service.settings.allow_list
    # A device or an inbox is allowed by its person's addresses.
    keys = filter(None, [key] if field else [recipient.email_key, recipient.phone_key])
    obstacles = {
        "no_provider": channel in PROVIDER_CHANNELS and not service.providers[channel],
        "no_address": not _has_device(conn, recipient, channel)
        if channel in DEVICE_CHANNELS
        else field and not address,
        "invalid_address": address and not key,
        "suppressed": suppressions,
        "not_allowed": allowed and not any(each in allowed or f"@{domain_of(each)}" in allowed for each in keys),
        "opted_out": refuses(preferences, ANY, channel),
    }
    refused = [each for each in preferences.get("choices", {}) if each != ANY and refuses(preferences, each, channel)]
    return Reach(address, suppressions, next((reason for reason, holds in obstacles.items() if holds), None), refused)


def _has_device(conn: Connection, recipient: Recipient, channel: str) -> bool:
    in_use = select(Device.id).where(Device.recipient_id == recipient.id, *reachable_on(channel))
    return conn.scalar(in_use.limit(1)) is not None
