"""Segments: topics whose members are whoever fits a condition. Nothing is stored about who does.

Recipients are read a page at a time and judged by the same function as everywhere, so no SQL has to agree with it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from pydantic_core import from_json
from sqlalchemy import Connection, Row, Select, Text, bindparam, cast, select

from pipeline.base import clock
from pipeline.models.recipients import Recipient, Topic
from pipeline.recipients.sampling import share_below
from templates_store.base.orm import Json, rows
from templates_store.conditions.matching import Matcher, Unreadable, holds
from templates_store.conditions.schema import fields_of

PAGE = 1000
MOST_READ = 10_000
"""Recipients judged in one step of a fan-out, which holds a write transaction open."""
SAMPLE = 2500
EXAMPLES = 5

Page = Sequence[Row[*tuple[Any, ...]]]
IS_SEGMENT = Topic.condition.is_not(None)


class Members(NamedTuple):
    """The members in a stretch of ids, in their order. There may be none in it, and more after it."""

    ids: Sequence[str]
    until: str | None
    """The stretch's last id. None if nothing follows."""
    judged: int = 0


@dataclass
class Count:
    fitting: int = 0
    read: int = 0
    """How many recipients were judged."""
    unreadable: Counter[Unreadable] = field(default_factory=Counter)
    examples: list[str] = field(default_factory=list)
    """The ids of a few who fit."""
    is_exact: bool = True

    def add(self, matcher: Matcher, facts: Json) -> None:
        self.read += 1
        if matcher.holds(facts):
            self.fitting += 1
            if len(self.examples) < EXAMPLES:
                self.examples.append(facts["recipient"]["id"])
        for asked in matcher.unreadable(facts):
            self.unreadable[asked] += 1


def fitting_after(conn: Connection, condition: list[Json], after: str, most: int) -> Members:
    matcher, ids, read = Matcher(condition, clock.now()), list[str](), 0
    for page in _pages(conn, condition, after):
        ids += [facts["recipient"]["id"] for facts in _facts(page) if matcher.holds(facts)]
        read += len(page)
        if len(ids) >= most:
            return Members(ids[:most], ids[most - 1], read)
        if read >= MOST_READ:
            return Members(ids, page[-1].id, read)
    return Members(ids, None, read)


def count_after(conn: Connection, condition: list[Json], after: str, most_read: int) -> tuple[Count, str | None]:
    """Counts exactly in one stretch of ids. Returns also the last id in it, or None if nothing follows."""
    matcher, count = Matcher(condition, clock.now()), Count()
    for page in _pages(conn, condition, after):
        for facts in _facts(page):
            count.add(matcher, facts)
        if count.read >= most_read:
            return count, page[-1].id
    return count, None


def count_exactly(conn: Connection, condition: list[Json]) -> int:
    matcher = Matcher(condition, clock.now())
    return sum(sum(map(matcher.holds, _facts(page))) for page in _pages(conn, condition, ""))


def fits_anybody(conn: Connection, condition: list[Json]) -> bool:
    matcher = Matcher(condition, clock.now())
    return any(any(map(matcher.holds, _facts(page))) for page in _pages(conn, condition, ""))


def estimate(conn: Connection, conditions: Sequence[list[Json]], after: str = "") -> list[Count]:
    """Counts for each condition in one random sample, in the same time however many recipients there are.

    The counts are exact if the sample is everybody. With `after`, they are of those with a later id.
    """
    if not conditions:
        return []
    matchers, counts = [Matcher(each, clock.now()) for each in conditions], [Count() for _ in conditions]
    query = _columns([part for each in conditions for part in each]).add_columns(Recipient.handle)
    handle, sampled = "", 0
    while sampled < SAMPLE:
        page = conn.execute(query.where(Recipient.handle > handle).order_by(Recipient.handle).limit(PAGE)).all()
        for facts in _facts([each for each in page if each.id > after]):
            for matcher, count in zip(matchers, counts, strict=True):
                count.add(matcher, facts)
        if len(page) < PAGE:
            return counts
        handle, sampled = page[-1].handle, sampled + PAGE
    return [_scaled(count, 1 / share_below(handle)) for count in counts]


def segments_of(conn: Connection, recipient: Recipient) -> list[Topic]:
    """The segments that a person fits now."""
    segments, now = rows(conn, select(Topic).where(IS_SEGMENT).order_by(Topic.key)), clock.now()
    return [each for each in segments if holds(each.condition, vars(recipient), None, now)]


def _scaled(count: Count, factor: float) -> Count:
    def rounded(number: int) -> int:
        """To two digits, since more would claim what a sample cannot tell."""
        return int(float(f"{number * factor:.2g}"))

    unreadable = Counter({asked: rounded(number) for asked, number in count.unreadable.items()})
    return Count(rounded(count.fitting), rounded(count.read), unreadable, count.examples, is_exact=False)


def _pages(conn: Connection, condition: list[Json], after: str) -> Iterator[Page]:
    query = _columns(condition).where(Recipient.id > bindparam("after")).order_by(Recipient.id).limit(PAGE)
    while page := conn.execute(query, {"after": after}).all():
        yield page
        if len(page) < PAGE:
            return
        after = page[-1].id


def _columns(condition: list[Json]) -> Select[*tuple[Any, ...]]:
    names = {each.split(".")[1] for each in fields_of(condition)} - {"id"}
    attributes = cast(Recipient.attributes, Text).label("attributes")
    return select(
        Recipient.id, *(attributes if each == "attributes" else getattr(Recipient, each) for each in sorted(names))
    )


def _facts(page: Page) -> Iterator[Json]:
    """Decodes one person at a time. A whole page of dicts would keep the garbage collector busy for half the time."""
    names = page[0]._fields if page else ()
    for values in page:
        recipient = dict(zip(names, values, strict=True))
        if "attributes" in recipient:
            recipient["attributes"] = from_json(recipient["attributes"], cache_strings="keys")
        yield {"recipient": recipient}
