"""A time that each recipient meets on their own clock."""

from datetime import UTC, datetime, timedelta, timezone
from typing import NamedTuple

from pipeline.base import clock
from pipeline.models.events import Event
from templates_store.base.orm import Json

_FIRST_ZONE = timezone(timedelta(hours=14))


class LocalTime(NamedTuple):
    """`Event.local_time`. Such an event is fanned out when the time first comes anywhere, and its messages wait."""

    time: datetime
    """Without a zone."""
    timezone: str
    """For those who have none of their own."""

    @classmethod
    def of(cls, event: Event) -> "LocalTime | None":
        stored = event.local_time
        return cls(datetime.fromisoformat(stored["time"]), stored["timezone"]) if stored else None

    @classmethod
    def like(cls, moment: datetime, zone_name: str) -> "LocalTime":
        """What the clocks of this zone show at that moment."""
        return cls(moment.astimezone(clock.zone(zone_name)).replace(tzinfo=None), zone_name)

    def stored(self) -> Json:
        return {"time": self.time.isoformat(), "timezone": self.timezone}

    @property
    def earliest(self) -> datetime:
        return self.time.replace(tzinfo=_FIRST_ZONE).astimezone(UTC)

    def later_by(self, delay: timedelta) -> "LocalTime":
        return self._replace(time=self.time + delay)

    def moment_in(self, zone_name: str | None) -> datetime:
        """Of a time that the clocks repeat, the first. One that they skip comes as much later as they jump."""
        return self.time.replace(tzinfo=clock.zone(zone_name or self.timezone)).astimezone(UTC)


def starts_at(event: Event, zone_name: str | None) -> datetime:
    """The event's time for somebody in this zone."""
    local = LocalTime.of(event)
    return max(event.send_at, local.moment_in(zone_name)) if local else event.send_at
