"""The period that a chart shows, cut into steps that follow the reader's clock."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection

from pipeline import clock
from pipeline.tracking.rollups import BUCKET_MINUTES, Selection, bucket_of, totals_by
from templates_store.errors import Invalid

# Label, number of steps, step.
PERIODS = {
    "3h": ("3 hours", 36, timedelta(minutes=BUCKET_MINUTES)),
    "24h": ("24 hours", 24, timedelta(hours=1)),
    "14d": ("14 days", 14, timedelta(days=1)),
    "90d": ("90 days", 90, timedelta(days=1)),
}


@dataclass(frozen=True)
class Period:
    key: str
    zone: ZoneInfo
    edges: list[datetime]
    """In UTC: the start of each step, then the end of the last, which is the one still running."""

    def series(self, conn: Connection, selection: Selection) -> list[Counter[str]]:
        steps: list[Counter[str]] = [Counter() for _ in self.edges[1:]]
        for (bucket,), sums in totals_by(conn, selection, "bucket").items():
            steps[bisect_right(self.edges, bucket) - 1].update(sums)
        return steps


def period_of(key: str, zone: ZoneInfo) -> Period:
    if key not in PERIODS:
        raise Invalid.field("period", f"choose one of {', '.join(PERIODS)}")
    _, count, step = PERIODS[key]
    local = bucket_of(clock.now()).astimezone(zone)
    if step.days:
        # Arithmetic in the zone, so that a day of 23 or 25 hours stays one day.
        last = local.replace(hour=0, minute=0)
    else:
        last = (local.replace(minute=0) if step >= timedelta(hours=1) else local).astimezone(UTC)
    return Period(key, zone, [(last + step * n).astimezone(UTC) for n in range(1 - count, 2)])
