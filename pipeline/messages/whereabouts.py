"""Asks the rollups in which five-minute buckets a filter's messages can lie.

An answer may name a bucket in vain, as after a purge, but never leaves out one that holds a match.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from sqlalchemy import ColumnElement, Connection, Select, func, or_, select, union_all

from pipeline.messages.lookup import NO_PROVIDER, MessageFilter, unindexed
from pipeline.messages.rollups import BUCKET_MINUTES, BY_DOMAIN, MARKS, OTHER_DOMAIN, bucket_of
from pipeline.models.status import STATUSES, TAKEN
from pipeline.models.tracking import DomainRollup, Rollup, RollupDelta

BUCKET = timedelta(minutes=BUCKET_MINUTES)


@dataclass(frozen=True)
class Whereabouts:
    model: type[Rollup | DomainRollup]
    columns: dict[str, list[str]]
    """The values that each column of a counter may have."""
    beginnings: list[str]
    """Its measure starts with one of these."""

    @classmethod
    def by_date(cls, wanted: MessageFilter) -> Self:
        values = {"template_key": wanted.template, "brand": wanted.brand, "channel": wanted.channel}
        columns = {name: [value] for name, value in values.items() if value}
        if wanted.provider:
            columns["provider"] = ["" if wanted.provider == NO_PROVIDER else wanted.provider]
        statuses = wanted.statuses() or list(STATUSES)
        measures = [f"{status}:{reason}" for status in statuses for reason in wanted.reasons()] or statuses
        if wanted.mark in MARKS:
            # A mark is counted only while the message is taken, but it stays on one that is replayed.
            measures = [wanted.mark, *(each for each in measures if not each.startswith(TAKEN))]
        if wanted.domain and set(statuses) <= set(BY_DOMAIN):
            return cls(DomainRollup, columns | {"domain": [wanted.domain.strip().lower(), OTHER_DOMAIN]}, measures)
        return cls(Rollup, columns, measures)

    @classmethod
    def by_creation(cls, wanted: MessageFilter) -> Self:
        """Goes only by what a message keeps for life."""
        values = {"template_key": wanted.template, "channel": wanted.channel}
        return cls(Rollup, {name: [value] for name, value in values.items() if value}, ["created"])

    def reach(self, conn: Connection, before: datetime | None, most: int) -> datetime | None:
        """The bucket to which `most` counters lead back, or None if there are fewer."""
        buckets = select(self.model.bucket).where(*([self.model.bucket < bucket_of(before)] if before else []))
        return conn.scalar(buckets.order_by(self.model.bucket.desc()).offset(most).limit(1))

    def latest(self, conn: Connection, since: datetime, until: datetime | None) -> datetime | None:
        """The last bucket that may hold a match, from that of `since` to that of `until`."""
        # One statement, or a compaction could move a count from the table not yet read to the other.
        each = (self._latest(model, since, until).scalar_subquery() for model in (self.model, RollupDelta))
        both = union_all(*(select(found.label("bucket")) for found in each)).subquery()
        bucket: datetime | None = conn.scalar(select(func.max(both.c.bucket)))
        return bucket

    def _latest(
        self, model: type[Rollup | DomainRollup | RollupDelta], since: datetime, until: datetime | None
    ) -> Select[datetime]:
        conditions: list[ColumnElement[bool]] = [model.count > 0, model.bucket >= bucket_of(since)]
        if until:
            conditions.append(model.bucket <= until)
        wanted = [getattr(model, name).in_(values) for name, values in self.columns.items()]
        wanted.append(or_(*(model.measure.startswith(each, autoescape=True) for each in self.beginnings)))
        return select(model.bucket).where(*conditions, unindexed(wanted)).order_by(model.bucket.desc()).limit(1)
