"""Lists messages by any filter, with bounded work for each page.

Most filters have no index, since every message would pay for one. A page therefore reads history a stretch at a time,
passes over what the rollups rule out, and stops after `MOST_READ` messages even if it is not full.
"""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, func, literal, select, tuple_

from pipeline.base.ids import new_id, time_of
from pipeline.base.paging import Page, decode_cursor, encode_cursor, page
from pipeline.messages.lookup import MessageFilter, count_messages, list_messages, unindexed
from pipeline.messages.whereabouts import BUCKET, Whereabouts
from pipeline.models.messages import Message
from templates_store.base.errors import Invalid

STRETCH = 500
MOST_READ = 20_000
MOST_COUNTERS = 100_000
PATIENCE = 10
"""So many pages' work may go into a first match that is insisted on, or into a thorough count."""
Position = tuple[Any, ...]


@dataclass(frozen=True)
class SiftedPage(Page[Message]):
    looked_back_to: datetime | None = None
    """Set if the page stopped before it was full. There may or may not be older matches."""


@dataclass(frozen=True)
class Total:
    count: int
    is_whole: bool = True
    """False if some of the history was not looked at."""


def sift_messages(
    conn: Connection, wanted: MessageFilter, cursor: str | None, limit: int = 50, *, by_date: bool, insist: bool = False
) -> SiftedPage:
    """`list_messages`, but a page before the last may be short or empty.

    With `insist`, it starts at the latest bucket that the counters name, and does the work of `PATIENCE` pages before
    it answers with an empty one.
    """
    if _is_indexed(wanted, by_date):
        whole = list_messages(conn, wanted, cursor, limit, by_date=by_date)
        return SiftedPage(whole.items, whole.next)
    walk = _Walk(conn, wanted, by_date)
    if (few := _among_few(conn, wanted)) is not None:
        whole = page(conn, select(Message).where(few), walk.keys, cursor, limit)
        return SiftedPage(whole.items, whole.next)
    start = tuple(decode_cursor(cursor, walk.keys)) if cursor else None
    ids, stop = walk.run(start, limit + 1, insist_on=1 if insist else 0)
    # Filtered again, since a message may have changed after it was found.
    found = page(conn, select(Message).where(Message.id.in_(ids), walk.matches), walk.keys, cursor, limit)
    if found.next or not stop:
        return SiftedPage(found.items, found.next)
    return SiftedPage(found.items, encode_cursor(stop), walk.time_at(stop))


def sift_total(conn: Connection, wanted: MessageFilter, most: int, *, thorough: bool = False) -> Total:
    """Counts up to `most` matches, with the work of one page or, if `thorough`, of `PATIENCE` pages."""
    # A count needs no order, so the index of statuses serves for several as for one.
    if _is_indexed(replace(wanted, status=wanted.status and wanted.statuses()[0]), by_date=True):
        return Total(count_messages(conn, wanted, most))
    if (few := _among_few(conn, wanted)) is not None:
        return Total(min(most, conn.execute(select(func.count()).where(few)).scalar_one()))
    ids, stop = _Walk(conn, wanted, by_date=True).run(None, most, insist_on=most if thorough else 0)
    return Total(min(most, len(ids)), stop is None or len(ids) >= most)


def _is_indexed(wanted: MessageFilter, by_date: bool) -> bool:
    """Whether an index leads to the messages of one event or person, or to the matches in the order asked for."""
    if wanted.event or wanted.digest or wanted.recipient or wanted.address:
        return True
    timeless = replace(wanted, since=None, until=None)
    if not by_date:
        return not wanted.conditions()
    return timeless in (MessageFilter(), *_leads(timeless)) and len(wanted.statuses()) <= 1


def _leads(wanted: MessageFilter) -> list[MessageFilter]:
    """The parts of a filter that have an index by date."""
    period = MessageFilter(since=wanted.since, until=wanted.until)
    parts = (
        replace(period, status=",".join(wanted.statuses()) or None),
        replace(period, template=wanted.template),
        replace(period, mark=wanted.mark if wanted.mark == "complained" else None),
    )
    return [each for each in parts if each != period]


def _among_few(conn: Connection, wanted: MessageFilter) -> ColumnElement[bool] | None:
    """The filter as one condition, if an index narrows it to so few messages that all can be read."""
    for lead in _leads(wanted):
        if count_messages(conn, lead, MOST_READ) < MOST_READ:
            ids = select(Message.id).where(*lead.conditions(), unindexed(wanted.conditions()))
            return Message.id.in_(ids.limit(MOST_READ).correlate(None))
    return None


class _Walk:
    """Goes back through the messages. A position is values of `keys`, and what is left to read lies below it."""

    def __init__(self, conn: Connection, wanted: MessageFilter, by_date: bool) -> None:
        self._conn, self._wanted, self._by_date = conn, wanted, by_date
        self.keys = [Message.dated_at, Message.id] if by_date else [Message.id]
        self.matches = unindexed(wanted.conditions())
        self._period = MessageFilter(since=wanted.since).conditions() if by_date else []
        # An id is made a moment after the time under which its message is counted, and perhaps by another clock.
        self._slack = timedelta() if by_date else BUCKET
        self._where = Whereabouts.by_date(wanted) if by_date else Whereabouts.by_creation(wanted)

    def run(self, position: Position | None, most: int, insist_on: int) -> tuple[list[str], Position | None]:
        """The ids of the matches, to the stretch in which they reach `most`, and where it stopped unless at the end.

        It does the work of one page, or of `PATIENCE` pages while it has fewer than `insist_on` matches.
        """
        first = self._conn.scalar(select(self.keys[0]).where(*self._period).order_by(self.keys[0]).limit(1))
        if first is None:
            return [], None
        oldest = self.time_at((first,)) - self._slack
        if self._by_date and self._wanted.until:
            position = min(filter(None, (position, (self._wanted.until, ""))))
        if insist_on and not self._by_date:
            # No message is dated before it was made, so the counters by date bound this order too.
            if not (end := self._end_by_date(oldest)):
                return [], None
            position = self._lowered(position, end)
        ids, read, reaches, floor = list[str](), 0, 0, None
        while len(ids) < most:
            pages = PATIENCE if len(ids) < insist_on else 1
            if read >= MOST_READ * pages or (floor is None and reaches >= pages):
                break
            until = self.time_at(position) if position else None
            if floor is None:
                floor, reaches = self._floor(oldest, until), reaches + 1
            if bucket := self._where.latest(self._conn, floor, until):
                found, position = self._read(self._lowered(position, bucket + BUCKET))
                ids += found
                read += STRETCH
                if position is None:
                    return ids, None
            elif floor == oldest:
                return ids, None
            else:
                position, floor = self._lowered(position, floor), None
        return ids, position

    def _end_by_date(self, oldest: datetime) -> datetime | None:
        """A time before which every match is dated, or None if nothing matches."""
        dated, until = Whereabouts.by_date(self._wanted), None
        for _ in range(PATIENCE):
            floor = self._floor(oldest, until)
            if bucket := dated.latest(self._conn, floor, until):
                return bucket + BUCKET
            if floor == oldest:
                return None
            until = floor
        return until

    def time_at(self, position: Position) -> datetime:
        try:
            return position[0] if self._by_date else time_of(position[0])
        except (ValueError, OverflowError):
            raise Invalid.field("cursor", "use the value of `next` from the page before") from None

    def _floor(self, oldest: datetime, until: datetime | None) -> datetime:
        """How far back the counters are read. It lies beyond the slack, so that a page always gets further."""
        return max(oldest, self._where.reach(self._conn, until and until - self._slack * 2, MOST_COUNTERS) or oldest)

    def _lowered(self, position: Position | None, end: datetime) -> Position:
        """The position, or that above all which is counted before `end` if this is lower."""
        other = (end, "") if self._by_date else (new_id("msg", end + self._slack),)
        return min(position, other) if position else other

    def _read(self, position: Position) -> tuple[list[str], Position | None]:
        """The matches in the stretch below a position, and where that ends unless nothing is older."""
        last = tuple_(*(literal(value, key.type) for key, value in zip(self.keys, position, strict=True)))
        query = select(self.matches, *self.keys).where(*self._period, tuple_(*self.keys) < last)
        read = self._conn.execute(query.order_by(*(key.desc() for key in self.keys)).limit(STRETCH)).all()
        return [each[-1] for each in read if each[0]], tuple(read[-1][1:]) if len(read) == STRETCH else None
