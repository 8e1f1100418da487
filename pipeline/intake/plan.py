"""What is fixed about an event when it is accepted. Its content, by contrast, is whatever is live at sending."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from pipeline.models.events import Event
from templates_store.document import ChannelRule, Document
from templates_store.durations import parse_duration


class Plan(BaseModel):
    channels: list[ChannelRule]
    routing: Literal["all", "first"]
    expires_after: str
    on_unknown: Literal["hold", "resend"]

    @classmethod
    def of(cls, document: Document) -> "Plan":
        rules = {name: getattr(document, name) for name in ("routing", "expires_after", "on_unknown")}
        return cls(channels=document.rules, **rules)

    def rule(self, channel: str) -> ChannelRule:
        return next(rule for rule in self.channels if rule.channel == channel)

    def expiry(self, event: Event, ready_at: datetime) -> datetime:
        """When a message that stops waiting by design at `ready_at` is no longer worth sending."""
        own = ready_at + parse_duration(self.expires_after)
        return min(own, event.expires_at) if event.expires_at else own
