"""What the pipeline asks of a provider. A provider says what happened; the pipeline decides what follows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from templates_store.orm import Json

ReportKind = Literal[
    "accepted",
    "deferred",
    "delivered",
    "hard_bounce",
    "soft_bounce",
    "blocked",
    "dropped",
    "opened",
    "machine_opened",
    "clicked",
    "complained",
    "unsubscribed",
]
Verb = Literal["accepted", "retry", "unknown", "denied", "rejected", "dead_device", "bounced"]


@dataclass(frozen=True)
class Outgoing:
    """A rendered message. `fields` are as in `templates_store.rendering.Rendered`."""

    id: str
    channel: str
    address: str
    fields: dict[str, str]
    expires_at: datetime
    critical: bool = False
    mandatory: bool = False
    sender: str | None = None
    reply_to: str | None = None
    unsubscribe_url: str | None = None
    track_opens: bool = False
    track_clicks: bool = False
    device: Json | None = None
    """For push: `Device.target`."""


@dataclass(frozen=True)
class Report:
    """A receipt in our words. A provider's own vocabulary stops at its module."""

    id: str
    """The same for a repeat of this report, and for nothing else."""
    kind: ReportKind
    at: datetime
    message_id: str | None = None
    provider_id: str | None = None
    address: str | None = None
    detail: str = ""
    suppress_as: Literal["opt_out", "hard_bounce", "complaint"] | None = None
    """For what the kind does not say by itself, such as a drop because the provider lists the address."""


@dataclass(frozen=True)
class Answer:
    """What came of one hand-over.

    - `accepted`: the provider took it.
    - `retry`: it certainly did not go, and may work later.
    - `unknown`: the whole request was written, and no answer says what became of it.
    - `denied`: our credentials or sender were refused, which says nothing about this message.
    - `rejected`, `dead_device`: refused for good.
    - `bounced`: the recipient was refused; `reports` say how.
    """

    verb: Verb
    detail: str = ""
    provider_id: str | None = None
    not_before: datetime | None = None
    reports: tuple[Report, ...] = ()
    segments: int | None = None
    """For an accepted SMS."""
    isolated: bool = False
    """The trouble may be this device's alone, so the circuit does not count it."""


class Provider(ABC):
    name: str
    confirms = False
    """Whether receipts are owed for what it accepts."""

    @abstractmethod
    def send(self, message: Outgoing) -> Answer:
        """Hands the message over exactly once, under a timeout. Called from many threads; never raises."""

    def probe(self) -> Answer:
        """Asks whether the provider works again, without sending. Where it cannot, the next message is the probe."""
        return Answer("accepted")

    def close(self) -> None:  # noqa: B027
        """Drops kept connections."""


def unsubscribe_headers(message: Outgoing) -> dict[str, str]:
    """RFC 8058 one-click."""
    if not message.unsubscribe_url:
        return {}
    return {"List-Unsubscribe": f"<{message.unsubscribe_url}>", "List-Unsubscribe-Post": "List-Unsubscribe=One-Click"}
