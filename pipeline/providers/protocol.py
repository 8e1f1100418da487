"""The interface of a provider. It reports what happened to a message, and the pipeline decides what follows."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from datetime import datetime
from typing import Literal, NamedTuple

from pipeline.providers.attachments import OutboundAttachment
from pipeline.providers.suppression_lists import ListedReason, SuppressionLists
from templates_store.base.orm import Json

ReceiptKind = Literal[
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
    "machine_clicked",
    "complained",
    "unsubscribed",
]
SendOutcome = Literal["accepted", "retry", "unknown", "denied", "rejected", "dead_device", "bounced"]
Fault = Literal["recipient", "message", "us", "unclear"]
# Every message from that sender will get the same answer, so the alert checks look for these words.
REFUSED_SENDER = "The sender that its template or brand sets was refused."

_USUAL_FAULTS: dict[SendOutcome, Fault] = {
    "retry": "us",
    "unknown": "us",
    "denied": "us",
    "rejected": "message",
    "dead_device": "recipient",
    "bounced": "recipient",
}


@dataclass(frozen=True)
class OutboundMessage:
    """A rendered message. `fields` are as in `templates_store.rendering.renderer.Rendered`."""

    id: str
    channel: str
    address: str
    fields: dict[str, str]
    expires_at: datetime
    critical: bool = False
    mandatory: bool = False
    bulk: bool = False
    """A broadcast, or of a template with the priority `bulk`."""
    sender: str | None = None
    """An e-mail's mailbox, or an SMS's sender. None leaves it to the provider's settings."""
    reply_to: str | None = None
    unsubscribe_url: str | None = None
    track_opens: bool = False
    track_clicks: bool = False
    device: Json | None = None
    """For push and chat: `Device.target`."""
    badge: int | None = None
    """For push: the number to show on the app's icon."""
    attachments: tuple[OutboundAttachment, ...] = ()
    """For e-mail. The mail is within the spec's `largest_mail`."""


@dataclass(frozen=True)
class Receipt:
    """A provider's later report on a message, translated from its own vocabulary into ours."""

    id: str
    """The same for a repeat of this receipt, and for nothing else."""
    kind: ReceiptKind
    at: datetime
    message_id: str | None = None
    provider_id: str | None = None
    address: str | None = None
    detail: str = ""
    suppress_as: ListedReason | None = None
    """For what the kind does not say by itself, such as a drop because the provider lists the address."""
    template_key: str | None = None
    link: str | None = None
    """For a click that our own tracking saw: the address as it was written, in the template `template_key`."""


@dataclass(frozen=True)
class SendResult:
    """The result of one call to `Provider.send`, by `outcome`:

    - `accepted`: the provider took it.
    - `retry`: it certainly did not go, and may work later.
    - `unknown`: the whole request was written, and no answer says what became of it.
    - `denied`: our credentials or sender were refused, which says nothing about this message.
    - `rejected`, `dead_device`: refused for good.
    - `bounced`: the recipient was refused; `receipts` say how.

    A failure also says what it is about, as `fault`:

    - `recipient` or `message`: other messages are not affected.
    - `us`: our account, our settings or the provider itself. Only this opens the provider's circuit.
    - `unclear`: the same words are used for one recipient and for everybody. The pipeline decides by what other
      recipients get, and the outcome says what happens if the fault proves to be this recipient's alone.
    """

    outcome: SendOutcome
    detail: str = ""
    provider_id: str | None = None
    not_before: datetime | None = None
    receipts: tuple[Receipt, ...] = ()
    segments: int | None = None
    """For an accepted SMS."""
    about: Fault | None = None
    """Set it where the fault is not the usual one for the outcome."""

    @property
    def fault(self) -> Fault | None:
        """None if the message was accepted."""
        return self.about or _USUAL_FAULTS.get(self.outcome)

    @property
    def is_unclear_refusal(self) -> bool:
        """Whether it would end the message for good, although the fault may be ours."""
        return self.fault == "unclear" and self.outcome not in ("retry", "unknown")


class AccountIssue(NamedTuple):
    """Something in our account at a provider that `zvonek doctor` reports."""

    level: Literal["note", "problem"]
    what: str
    fix: str


class DkimKey(NamedTuple):
    """A key that a provider signs with, or keeps for its next change of keys."""

    selector: str
    domain: str
    record: str
    """The type and value of its DNS record."""


def refused_sender(words: str, *, own_sender: bool) -> SendResult:
    """The result when the `from` is refused for good. A template's or brand's own must not stop other mail."""
    return SendResult("rejected", f"{REFUSED_SENDER} {words}") if own_sender else SendResult("denied", words)


def too_large(size: int, limit: int, provider: str) -> str:
    return f"The mail has {size:,} bytes once encoded, and {provider} takes at most {limit:,}."


class Provider(ABC):
    name: str
    confirms = False
    """Whether receipts are owed for what it accepts."""
    tracks = False
    """Whether it can count opens and clicks, and its reports of them can reach us."""
    suppression_lists: SuppressionLists | None = None
    """Set it if the provider drops mail to addresses on lists of its own."""

    @abstractmethod
    def send(self, message: OutboundMessage) -> SendResult:
        """Hands the message over exactly once, under a timeout. Called from many threads; never raises."""

    def probe(self) -> SendResult:
        """Asks whether the provider works again, without sending. Where it cannot, the next message is the probe."""
        return SendResult("accepted")

    def account_issues(self) -> list[AccountIssue]:
        """Reads the account's own settings, after a probe has passed. What our key may not read is left out."""
        return []

    def dkim_keys(self, domain: str) -> list[DkimKey] | None:
        """Asks which keys are for mail from this domain. Empty if it will not say, and None if it cannot just now."""
        return []

    def close(self) -> None:  # noqa: B027
        """Closes pooled connections."""


def mail_headers(message: OutboundMessage) -> dict[str, str]:
    """The headers that every e-mail provider adds: no automatic replies (RFC 3834), and one-click (RFC 8058)."""
    headers = {"Auto-Submitted": "auto-generated"}
    if message.unsubscribe_url:
        headers["List-Unsubscribe"] = f"<{message.unsubscribe_url}>"
        headers["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    return headers
