"""Chooses the provider that takes a message now: by failover order, circuit and rate."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, select, update

from pipeline.base.settings import Rate
from pipeline.delivery.channel_state import ChannelState
from pipeline.models.operations import RateAllowance
from pipeline.providers.protocol import Provider
from pipeline.rules.context import RuleContext
from pipeline.runtime.service import Service
from templates_store.base.orm import upsert


class RateLimiter:
    """Keeps all workers within a provider's rate, through one locked row.

    Messages are spaced evenly, with a burst of a tenth of the rate, so that no period holds more than the rate.
    """

    def __init__(self, conn: Connection, provider: str, rate: Rate, now: datetime) -> None:
        self._conn, self._now, self._this = conn, now, RateAllowance.provider == provider
        self._burst = max(rate.messages // 10, 1)
        self._spacing = rate.per / (rate.messages - self._burst + 1)
        locked = select(RateAllowance.spent_until).where(self._this).with_for_update()
        if (spent_until := conn.scalar(locked)) is None:
            conn.execute(
                upsert(conn, RateAllowance).values(provider=provider, spent_until=now).on_conflict_do_nothing()
            )
            spent_until = conn.execute(locked).scalar_one()
        self._spent_until = self._read = max(spent_until, now)

    def next_place(self, *, critical: bool) -> datetime:
        # Where the burst has more than one place, the last is kept for critical messages.
        places = self._burst if critical else max(self._burst - 1, 1)
        return self._spent_until - self._spacing * (places - 1)

    def take(self, *, critical: bool) -> bool:
        if self.next_place(critical=critical) > self._now:
            return False
        self._spent_until += self._spacing
        return True

    def save(self) -> None:
        if self._spent_until != self._read:
            self._conn.execute(update(RateAllowance).where(self._this).values(spent_until=self._spent_until))


class ProviderChooser:
    """Chooses a provider for each message of one claim, by failover order, circuit and rate."""

    def __init__(
        self, conn: Connection, service: Service, channel_state: ChannelState, busy: Collection[str], now: datetime
    ) -> None:
        """`busy` names the providers at which this worker has an attempt in flight."""
        self._conn, self._service, self._circuits, self._now = conn, service, channel_state.circuits, now
        self._busy = set(busy)
        self._limiters: dict[str, RateLimiter] = {}
        self.next_places: list[datetime] = []
        """For each message that a rate kept back, when it could go."""

    def choose(self, context: RuleContext) -> Provider | Literal["down", "later"]:
        """Returns `down` if every circuit is open, and `later` if the message should stay queued for a moment."""
        otherwise: Literal["down", "later"] = "down"
        for provider in self._service.providers_for(context.message.channel, context.device):
            state = self._circuits.get(provider.name)
            if state == "trial" and provider.name in self._busy:
                otherwise = "later"
            elif state != "open":
                if not self._within_rate(provider.name, context):
                    return "later"
                self._busy.add(provider.name)
                return provider
        return otherwise

    def save(self) -> None:
        for limiter in self._limiters.values():
            limiter.save()

    def _within_rate(self, provider: str, context: RuleContext) -> bool:
        rate = self._service.settings.rates.get(provider)
        if rate and provider not in self._limiters:
            self._limiters[provider] = RateLimiter(self._conn, provider, rate, self._now)
        if not rate or self._limiters[provider].take(critical=context.is_critical):
            return True
        self.next_places.append(self._limiters[provider].next_place(critical=context.is_critical))
        return False
