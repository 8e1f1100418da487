"""Counters behind `/stats` and the charts. Each is a sum over message rows, kept current as the rows change.

A message counts under its `dated_at`, in these measures:

- its present state: `sent`, or with the reason, `bounced:hard_bounce`;
- each of the `MARKS`, such as `opened`, once;
- `tracks_opens` and `tracks_clicks`, if it could report one;
- `segments`, for an SMS that was taken; `latency:N`, where N indexes `LATENCY_BOUNDS`.

`created` (messages) and `events` count under the time of the fan-out and never move.

A funnel counts under its first template and the time of entering: `entered`, `reached_goal`, and for each message
`step:STEP:TEMPLATE:CHANNEL:STATUS:REASON`.

From its first attempt a message also counts under its version and cohort, in all measures but the latencies.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Insert,
    Select,
    Subquery,
    delete,
    func,
    insert,
    select,
    tuple_,
    union_all,
)

from pipeline.base.db import Database, batches
from pipeline.models.messages import Message
from pipeline.models.status import STATUSES, TAKEN
from pipeline.models.tracking import DailyDomainRollup, DomainRollup, Rollup, RollupDelta, VersionRollup
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Json, upsert

# Every time zone's offset is a multiple of this, so buckets add up to any zone's hours and days.
BUCKET_MINUTES = 5
MARKS = ("opened", "machine_opened", "clicked", "machine_clicked", "complained", "unsubscribed", "converted")
TRACKED_BY = {"opened": "tracks_opens", "clicked": "tracks_clicks"}
"""For each of these marks, the column and measure of the messages that could get it."""
FLAGS = {mark: f"{mark}_at" for mark in MARKS} | {name: name for name in TRACKED_BY.values()}
"""The measures in which a taken message counts once if this column of it is not null."""
# Upper bounds in seconds; the index after the last means "longer".
LATENCY_BOUNDS = (0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, 14400, 86400)
COMPACTED_AT_ONCE = 5000
BY_DOMAIN = (*TAKEN, "failed", "unknown")
"""The statuses that are also counted by mailbox domain."""
OTHER_DOMAIN = "other"
"""Stands for a mailbox domain that is no longer kept: after an erasure, or past the retention period."""

_NAMES = ("bucket", "template_key", "brand", "channel", "provider", "version", "cohort", "domain", "measure")
_INSERT = insert(RollupDelta.metadata.tables["rollup_deltas"])
CounterKey = tuple[datetime, str, str, str, str, int | None, str | None, str, str]
_Folded = Rollup | DomainRollup | DailyDomainRollup | VersionRollup


@lru_cache(maxsize=1024)
def _bucket(moment: datetime) -> datetime:
    """`bucket_of`, cached because the messages of one commit share their times."""
    return bucket_of(moment)


def bucket_of(moment: datetime) -> datetime:
    return moment.replace(minute=moment.minute - moment.minute % BUCKET_MINUTES, second=0, microsecond=0)


def _day_of(moment: datetime) -> datetime:
    return moment.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)


def counted(message: Message) -> Iterator[tuple[CounterKey, int]]:
    route = (_bucket(message.dated_at), message.template_key, message.brand, message.channel, message.provider or "")
    place = (*route, message.version if message.cohort else None, message.cohort)
    domain = message.domain if message.status in BY_DOMAIN else ""
    yield (*place, domain, f"{message.status}:{message.reason}" if message.reason else message.status), 1
    if message.funnel:
        yield from _counted_in_funnel(message, message.funnel)
    if message.status not in TAKEN:
        return
    for measure, column in FLAGS.items():
        if getattr(message, column):
            yield (*place, domain, measure), 1
    if message.segments:
        yield (*place, "", "segments"), message.segments
    if message.sent_at:
        seconds = (message.sent_at - message.ready_at).total_seconds()
        yield (*route, None, None, "", f"latency:{bisect_left(LATENCY_BOUNDS, seconds)}"), 1


def _counted_in_funnel(message: Message, place: Json) -> Iterator[tuple[CounterKey, int]]:
    outcomes = [f"{message.status}:{message.reason or ''}"]
    if message.status in TAKEN and message.converted_at:
        outcomes.append("converted:")
    for outcome in outcomes:
        measure = f"step:{place['step']}:{message.template_key}:{message.channel}:{outcome}"
        yield _funnel_key(place["template"], datetime.fromisoformat(place["entered_at"]), measure), 1


def _funnel_key(template_key: str, entered_at: datetime, measure: str) -> CounterKey:
    return _bucket(entered_at), template_key, DEFAULT_BRAND, "", "", None, None, "", measure


class Deltas:
    """What one transaction adds to the counters."""

    def __init__(self) -> None:
        self._counts: Counter[CounterKey] = Counter()

    def add_new(self, message: Message) -> None:
        place = _bucket(message.created_at), message.template_key, message.brand, message.channel
        self._counts[*place, "", None, None, "", "created"] += 1
        self._add(message, 1)

    def add_event(self, template_key: str, at: datetime, brand: str = DEFAULT_BRAND) -> None:
        self._counts[bucket_of(at), template_key, brand, "", "", None, None, "", "events"] += 1

    def add_to_funnel(self, template_key: str, entered_at: datetime, measure: str, count: int) -> None:
        self._counts[_funnel_key(template_key, entered_at, measure)] += count

    def move(self, before: Message, after: Message | None) -> None:
        self._add(before, -1)
        if after:
            self._add(after, 1)

    def _add(self, message: Message, sign: int) -> None:
        for key, count in counted(message):
            self._counts[key] += sign * count

    def rows(self) -> list[dict[str, Any]]:
        return [dict(zip(_NAMES, key, strict=True), count=n) for key, n in self._counts.items() if n]

    def write(self, conn: Connection) -> None:
        if values := self.rows():
            conn.execute(_INSERT, values)


def compact(db: Database) -> None:
    """Adds the deltas to the rollups. Readers sum both, so totals are exact before and after."""
    with db.read() as conn:
        if conn.scalar(select(RollupDelta.id).limit(1)) is None:
            return
    while True:
        with db.write() as conn:
            if _compact_some(conn) < COMPACTED_AT_ONCE:
                return


def _compact_some(conn: Connection) -> int:
    oldest = select(RollupDelta.id).order_by(RollupDelta.id).limit(COMPACTED_AT_ONCE).with_for_update(skip_locked=True)
    columns = [getattr(RollupDelta, name) for name in (*_NAMES, "count")]
    taken = conn.execute(delete(RollupDelta).where(RollupDelta.id.in_(oldest)).returning(*columns)).all()
    overall: Counter[tuple[Any, ...]] = Counter()
    by_domain: Counter[tuple[Any, ...]] = Counter()
    daily: Counter[tuple[Any, ...]] = Counter()
    by_version: Counter[tuple[Any, ...]] = Counter()
    for bucket, template, brand, *route, version, cohort, domain, measure, count in taken:
        overall[bucket, template, brand, *route, measure] += count
        if version:
            by_version[bucket, template, brand, *route, version, cohort, measure] += count
        if domain:
            by_domain[bucket, template, brand, *route, domain, measure] += count
            daily[_day_of(bucket), *route, domain, measure] += count
    _add_up(conn, Rollup, overall)
    _add_up(conn, DomainRollup, by_domain)
    _add_up(conn, DailyDomainRollup, daily)
    _add_up(conn, VersionRollup, by_version)
    return len(taken)


def fold_domains(
    conn: Connection, model: type[DomainRollup | DailyDomainRollup], *conditions: ColumnElement[bool]
) -> None:
    """Moves the counts of these rows to `OTHER_DOMAIN`, so that every total stays as it is."""
    names = [name for name in _NAMES if hasattr(model, name)]
    removed = delete(model).where(*conditions).returning(model.count, *(getattr(model, name) for name in names))
    sums: Counter[tuple[Any, ...]] = Counter()
    for count, *key in conn.execute(removed):
        sums[tuple(OTHER_DOMAIN if name == "domain" else each for name, each in zip(names, key, strict=True))] += count
    _add_up(conn, model, sums)


_ADDING: dict[tuple[str, type[_Folded]], Insert] = {}
"""By database and table. Building one of these takes longer than running it."""


def _add_up(conn: Connection, model: type[_Folded], sums: Counter[Any]) -> None:
    names = [name for name in _NAMES if hasattr(model, name)]
    if (adding := _ADDING.get((conn.dialect.name, model))) is None:
        new = upsert(conn, model)
        adding = new.on_conflict_do_update(index_elements=names, set_={"count": model.count + new.excluded["count"]})
        _ADDING[conn.dialect.name, model] = adding
    # Sorted, so that two workers compacting at once take their locks in the same order.
    for keys in batches(sorted(key for key, count in sums.items() if count)):
        conn.execute(adding, [dict(zip(names, key, strict=True), count=sums[key]) for key in keys])
        if lowered := [key for key in keys if sums[key] < 0]:
            these = tuple_(*(getattr(model, name) for name in names)).in_(lowered)
            conn.execute(delete(model).where(model.bucket.in_({key[0] for key in lowered}), these, model.count == 0))


@dataclass(frozen=True)
class Selection:
    """Which counters to sum. Times are rounded down to their bucket, and `until` is exclusive."""

    since: datetime | None = None
    until: datetime | None = None
    template: str | None = None
    channel: str | None = None
    provider: str | None = None
    brand: str | None = None
    version: int | None = None
    cohort: str | None = None

    def narrowed(self, filters: Mapping[str, Any]) -> "Selection":
        return replace(self, **filters)

    def columns(self) -> dict[str, str | int]:
        """The value that each column must have."""
        wanted: dict[str, str | int | None] = {
            "template_key": self.template,
            "channel": self.channel,
            "provider": self.provider,
            "brand": self.brand,
            "version": self.version,
            "cohort": self.cohort,
        }
        return {name: value for name, value in wanted.items() if value}

    def conditions(self, model: type[_Folded | RollupDelta]) -> list[ColumnElement[bool]]:
        conditions = [getattr(model, name) == value for name, value in self.columns().items()]
        if self.since:
            conditions.append(model.bucket >= bucket_of(self.since))
        if self.until:
            conditions.append(model.bucket < bucket_of(self.until))
        return conditions


def counters(selection: Selection, *, by_version: bool = False) -> Subquery:
    """Rollups and the deltas not yet folded in, as one table to group and sum."""
    stored = VersionRollup if by_version or selection.version or selection.cohort else Rollup
    names = [name for name in (*_NAMES, "count") if hasattr(stored, name)]
    pending = _read(RollupDelta, selection, names)
    if stored is VersionRollup:
        pending = pending.where(RollupDelta.version.is_not(None))
    return union_all(_read(stored, selection, names), pending).subquery()


def domain_counters(selection: Selection) -> Subquery:
    """`counters` by mailbox domain. Whole days come from the daily table, and the rest from five-minute buckets."""
    names = ["domain", "channel", "provider", "measure", "count"]
    stored = [_read(DomainRollup, selection, names)]
    if selection.since and selection.until and not (selection.template or selection.brand):
        first = _day_of(bucket_of(selection.since) - timedelta.resolution) + timedelta(days=1)
        if first < (last := _day_of(selection.until)):
            stored = [
                _read(DomainRollup, replace(selection, until=first), names),
                _read(DailyDomainRollup, replace(selection, since=first, until=last), names),
                _read(DomainRollup, replace(selection, since=last), names),
            ]
    return union_all(*stored, _read(RollupDelta, selection, names).where(RollupDelta.domain != "")).subquery()


def _read(model: type[_Folded | RollupDelta], selection: Selection, names: list[str]) -> Select[Any]:
    return select(*(getattr(model, name) for name in names)).where(*selection.conditions(model))


def totals_by(conn: Connection, selection: Selection, *names: str) -> dict[tuple[Any, ...], Counter[str]]:
    """Measures summed for each value of the named columns. `failed:expired` also counts under `failed`."""
    table = counters(selection, by_version="version" in names)
    columns = [table.c[name] for name in (*names, "measure")]
    found: dict[tuple[Any, ...], Counter[str]] = {}
    for *group, measure, count in conn.execute(select(*columns, func.sum(table.c["count"])).group_by(*columns)):
        if count:
            sums = found.setdefault(tuple(group), Counter())
            sums[measure] += int(count)
            status, colon, _ = measure.partition(":")
            if colon and status in STATUSES:
                sums[status] += int(count)
    return found


def totals(conn: Connection, selection: Selection) -> Counter[str]:
    return totals_by(conn, selection).get((), Counter())


def exact_totals(conn: Connection, selection: Selection) -> Counter[str]:
    """Totals from the exact moment `since`. The bucket that it falls in is counted from the message rows."""
    since = selection.since
    if since is None or since == bucket_of(since):
        return totals(conn, selection)
    whole_from = bucket_of(since) + timedelta(minutes=BUCKET_MINUTES)
    sums = totals(conn, replace(selection, since=whole_from))
    query = select(Message.status, func.count(), *(func.count(getattr(Message, each)) for each in FLAGS.values()))
    query = query.filter_by(**selection.columns())
    if selection.version:
        query = query.where(Message.cohort.is_not(None))
    query = query.where(Message.dated_at >= since, Message.dated_at < whole_from).group_by(Message.status)
    for status, count, *marks in conn.execute(query):
        sums.update({status: count, **(dict(zip(FLAGS, marks, strict=True)) if status in TAKEN else {})})
    return sums
