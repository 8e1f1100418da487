"""The input of the rules: a message with every fact about it that they need."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from pipeline.messages.attachments import carried
from pipeline.messages.plan import DeliveryPlan
from pipeline.models.attachments import Attachment
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Device, Recipient
from pipeline.models.status import PRIORITIES
from pipeline.rules.caps import Cap, Overflow
from pipeline.rules.schedule import CHOSEN_DIGESTS
from templates_store.base.orm import Json
from templates_store.documents.document import ChannelRule, DigestRule, Tracking
from templates_store.store.versions import LiveTemplate

Place = tuple[datetime, str]
"""Orders the messages that wait their turn under a cap: when each was made, and its event's id or its own."""


@dataclass
class Usage:
    """The messages that count towards one person's caps on a channel or device. Shared by their messages in a batch."""

    caps: list[Cap]
    sent: list[datetime] = field(default_factory=list)
    overflow_waits: set[str | None] = field(default_factory=set)
    """The address keys for which a digest of the overflow is open."""
    line: dict[Place, datetime] = field(default_factory=dict)
    """When each message that waits its turn is due."""

    def caps_that(self, overflow: Overflow) -> list[Cap]:
        return [cap for cap in self.caps if cap.overflow == overflow]


class Envelope(NamedTuple):
    sender: str | None = None
    reply_to: str | None = None
    tracking: Tracking = Tracking()


def topic_of(event: Event) -> str | None:
    """The topic by which it can be muted. A follow-up has its first event's."""
    return event.follow_up.get("topic") if event.follow_up else event.topic_key


@dataclass(slots=True)
class RuleContext:
    message: Message
    live: LiveTemplate
    recipient: Recipient | None
    """None once the person is erased."""
    event: Event | None = None
    """None for a digest, as is `plan`."""
    plan: DeliveryPlan | None = None
    device: Device | None = None
    address: str | None = None
    address_key: str | None = None
    has_provider: bool = True
    suppression: str | None = None
    preferences: Json = field(default_factory=dict)
    """The recipient's own, with the opt-outs of their addresses and of the address that this message goes to."""
    opt_in: frozenset[str] = frozenset()
    """The categories that need a yes."""
    is_allowed: bool = True
    is_read: bool = False
    reached_goal: str | None = None
    engagement: frozenset[str] = frozenset()
    """For a follow-up: which of `opened`, `clicked` and `read` they did with the first event's messages."""
    follows_cancelled: bool = False
    """For a follow-up: the first event sent them nothing, because it was cancelled or discarded."""
    follows_held: bool = False
    """For a follow-up: the first event has sent them nothing yet, because a pause or the storm brake holds it."""
    is_duplicate: bool = False
    """Its broadcast has already gone to this address, or a merge has left the person with two of it."""
    awaits_twin: bool = False
    """Another message of its broadcast to this address is being decided on just now."""
    pauses: frozenset[str] = frozenset()
    usage: Usage | None = None

    @property
    def rule(self) -> ChannelRule | None:
        return self.plan.rule(self.message.channel) if self.plan else None

    @property
    def attachments(self) -> list[Attachment]:
        return carried(self.message, self.event)

    @property
    def place(self) -> Place:
        return self.message.created_at, self.message.event_id or self.message.id

    @property
    def topic(self) -> str | None:
        """The one that its event was sent to, or that all the members of a closed digest were."""
        return topic_of(self.event) if self.event else (self.message.digest or {}).get("topic")

    @property
    def chosen_digest(self) -> DigestRule | None:
        """The schedule on which the person has asked to get this category's e-mail."""
        if self.message.channel != "email" or not (digests := self.preferences.get("digests")):
            return None
        return CHOSEN_DIGESTS.get(digests.get((self.message.digest or {}).get("category") or self.live.category))

    @property
    def is_critical(self) -> bool:
        return self.message.priority == PRIORITIES["critical"]

    @property
    def is_overflow(self) -> bool:
        """Whether this is a digest that a cap, a storm or the person asked for. No one template's rules apply to it."""
        return self.message.digest is not None and self.message.digest["kind"] != "template"

    @property
    def is_mandatory(self) -> bool:
        """A broadcast never is, whatever has become of its template, and neither is a digest that carries one."""
        if self.event:
            return self.live.document.mandatory and not self.event.broadcast
        carries_optional = (self.message.digest or {}).get("categories")
        return self.live.document.mandatory and not self.is_overflow and not carries_optional

    @property
    def envelope(self) -> Envelope:
        """What a digest of several templates has only once, and its members must therefore share."""
        if self.message.channel != "email":
            return Envelope()
        renderer, tracking = self.live.renderer, self.live.document.tracking
        locale = renderer.locale_for("email", self.recipient.locale if self.recipient else None)
        part = renderer.compiled.parts.get("email", {}).get(locale)
        return Envelope(part.sender, part.reply_to, tracking) if part else Envelope()

    @property
    def categories(self) -> tuple[str, ...]:
        """The categories by which a person can opt out of it. An overflow digest knows them only once it is closed."""
        if self.is_overflow:
            return tuple((self.message.digest or {}).get("categories", ()))
        return () if self.is_mandatory else (self.live.category,)
