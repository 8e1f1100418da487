"""Sums the rollups for the charts: by step of time, by template and by mailbox domain."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, SQLColumnExpression, Subquery, case, func, literal, select

from pipeline.messages.rollups import LATENCY_BOUNDS, TRACKED_BY, Selection, counters, domain_counters
from pipeline.models.status import TAKEN
from pipeline.runtime.service import Service

Tally = Counter[str]
"""The measures of `rollups`, each status with all its reasons, and these:

- `taken`: sent, delivered or bounced;
- `unconfirmed`, and `unconfirmed:PROVIDER`: still `sent` at a provider that owes a receipt;
- `unconfirmable`: `sent` at one that gives none;
- `confirmable`: taken by a provider that confirms, or else delivered or bounced at one whose deliveries are reported;
- `tracks_complaints`: e-mail taken by a provider from which a complaint would reach us.
"""
COULD_REPORT = {
    "delivered": "confirmable",
    "complained": "tracks_complaints",
    **TRACKED_BY,
    **{f"machine_{mark}": tracks for mark, tracks in TRACKED_BY.items()},
}
"""For what only some messages can report, the measure that counts those."""


def confirming_providers(service: Service) -> set[str]:
    return {each.name for providers in service.providers.values() for each in providers if each.confirms}


def step_of(moment: SQLColumnExpression[datetime], edges: Sequence[datetime], first: int = 0) -> ColumnElement[int]:
    """An SQL expression for the step that a time falls in. It is a binary search, as local days differ in length."""
    if len(edges) == 2:
        return literal(first, literal_execute=True)
    half = len(edges) // 2
    earlier, later = step_of(moment, edges[: half + 1], first), step_of(moment, edges[half:], first + half)
    return case((moment < edges[half], earlier), else_=later)


def by_step(
    conn: Connection, selection: Selection, edges: Sequence[datetime], confirming: Collection[str]
) -> list[Tally]:
    """Sums the counters for each step. `edges` run from the selection's `since` to its `until`."""
    table = counters(selection)
    found = _tallies(conn, table, step_of(table.c.bucket, edges), confirming)
    return [found.get(step, Counter()) for step in range(len(edges) - 1)]


def by_template(conn: Connection, selection: Selection, confirming: Collection[str]) -> dict[str, Tally]:
    table = counters(selection)
    return _tallies(conn, table, table.c.template_key, confirming)


def by_version(conn: Connection, template: str, numbers: range, confirming: Collection[str]) -> dict[int, Tally]:
    table = counters(Selection(template=template), by_version=True)
    wanted = select(table).where(table.c.version >= numbers.start, table.c.version < numbers.stop).subquery()
    return _tallies(conn, wanted, wanted.c.version, confirming)


def by_domain(conn: Connection, selection: Selection, confirming: Collection[str]) -> dict[str, Tally]:
    table = domain_counters(selection)
    return _tallies(conn, table, table.c.domain, confirming)


def _tallies(
    conn: Connection, table: Subquery, group: ColumnElement[Any], confirming: Collection[str]
) -> dict[Any, Tally]:
    counts = select(group.label("place"), table.c.channel, table.c.provider, table.c.measure, table.c["count"])
    labelled = counts.where(table.c.measure.not_in(("created", "events"))).subquery()
    keys = (labelled.c.place, labelled.c.channel, labelled.c.provider, labelled.c.measure)
    parts: dict[tuple[Any, str, str], Tally] = defaultdict(Counter)
    sums = select(*keys, func.sum(labelled.c["count"])).group_by(*keys)
    for place, channel, provider, measure, count in conn.execute(sums):
        if count:
            for name in _counts_towards(measure, provider, confirming):
                parts[place, channel, provider][name] += int(count)
    return with_bases(parts, confirming)


def with_bases(parts: Mapping[tuple[Any, str, str], Tally], confirming: Collection[str]) -> dict[Any, Tally]:
    """Sums tallies by place, channel and provider into one for each place, with `confirmable` and `tracks_complaints`.

    A relay reports nothing by itself. A receipt or a complaint about its mail shows that something reports for it, and
    so also in the other places: a day without a complaint belongs to the base as much as a day with one.
    """
    routes: dict[tuple[str, str], Tally] = defaultdict(Counter)
    for (_, channel, provider), part in parts.items():
        routes[channel, provider].update(part)
    found: dict[Any, Tally] = defaultdict(Counter)
    for (place, channel, provider), part in parts.items():
        route, bases = routes[channel, provider], Counter[str]()
        if provider in confirming:
            bases["confirmable"] = part["taken"]
        elif route["delivered"]:
            bases["confirmable"] = part["delivered"] + part["bounced"]
        if channel == "email" and (provider in confirming or route["delivered"] or route["complained"]):
            bases["tracks_complaints"] = part["taken"]
        found[place].update(part + bases)
    return dict(found)


def _counts_towards(measure: str, provider: str, confirming: Collection[str]) -> set[str]:
    status = measure.partition(":")[0]
    names = {measure, status, "taken"} if status in TAKEN else {measure, status}
    if status == "sent":
        names |= {"unconfirmed", f"unconfirmed:{provider}"} if provider in confirming else {"unconfirmable"}
    return names


def sum_of(tallies: Iterable[Tally]) -> Tally:
    total: Tally = Counter()
    for tally in tallies:
        total.update(tally)
    return total


def base_of(tally: Tally, measure: str) -> int:
    """How many of the messages that a provider accepted could have reported this."""
    return tally[COULD_REPORT.get(measure, "taken")]


def is_unmeasured(tally: Tally, measure: str) -> bool:
    """Whether messages were sent, and none of them could have reported this."""
    return tally["taken"] > 0 and not base_of(tally, measure) and not tally[measure]


def rate_of(tally: Tally, measure: str) -> float | None:
    """A measure's share of its base. None, not zero, if nothing could report it or all receipts are still owed."""
    is_known = tally[measure] or tally["taken"] > tally["unconfirmed"]
    return tally[measure] / base if is_known and (base := base_of(tally, measure)) else None


def latency(tally: Tally, quantile: float) -> float | None:
    """Seconds from ready to handed over, interpolated within the band of the histogram where the quantile falls."""
    wanted, lower = tally["latency"] * quantile, 0.0
    if not wanted:
        return None
    for index, upper in enumerate(LATENCY_BOUNDS):
        count = tally[f"latency:{index}"]
        if count >= wanted:
            return lower + (upper - lower) * wanted / count
        wanted, lower = wanted - count, upper
    return lower
