"""Closes digests. In the commit that sends one, each member passes the rules once more and becomes `digested`.

Members are read in chunks, so a digest of any size takes the same memory. `shrinking.py` keeps the commit short.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select, tuple_

from pipeline.delivery.digests.opening import UNCOUNTED
from pipeline.delivery.frames import Frames
from pipeline.delivery.outcomes import not_sent, times_from
from pipeline.messages.changes import apply_changes, remove_messages
from pipeline.messages.consequences import CHUNK, members_of
from pipeline.messages.faults import isolate, retry_or_fail
from pipeline.messages.weight import parts_within_budget
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.rules.context import Envelope, RuleContext
from pipeline.rules.facts import load_contexts
from pipeline.rules.rules import FOR_MEMBERS, Verdict, decide, may_be_digested
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, among, rows
from templates_store.rendering.digests.frame import layout_key

LISTED = 20
EARLY = "counted_early"
_MEMBERS = (
    select(Message)
    .where(Message.digest_id.is_not(None), among(Message.digest_id, "ids"), Message.status != "digested")
    .where(tuple_(Message.digest_id, Message.id) > tuple_(bindparam("digest_id"), bindparam("after")))
    .order_by(Message.digest_id, Message.id)
    .limit(CHUNK)
    .with_for_update()
)


class _Judged(NamedTuple):
    member: RuleContext
    verdict: Verdict
    times: Json
    envelope: Envelope


@dataclass
class Tally:
    digest: RuleContext
    count: int = 0
    first: RuleContext | None = None
    listed: list[Json] = field(default_factory=list)
    newest: Json = field(default_factory=dict)
    categories: set[str] = field(default_factory=set)
    topics: set[str | None] = field(default_factory=set)
    """At most two, which is enough to tell that the members have none in common."""
    expiries: list[datetime] = field(default_factory=list)
    routed: bool = False
    envelope: Envelope | None = None
    layouts: set[str | None] = field(default_factory=set)

    def add(self, member: RuleContext) -> list[tuple[Message, Json]]:
        """Counts a member and returns its change.

        The first one's change waits: if no other follows, it goes by itself.
        """
        assert member.event and member.recipient
        self.count += 1
        self.newest = {
            "event": member.event.id,
            "version": member.live.number,
            "revision": len(member.event.earlier_data),
        }
        if len(self.listed) < LISTED:
            self.listed.append(self.newest)
            self.layouts.add(layout_key(member.live.renderer, member.recipient.locale))
        self.categories.update(member.categories)
        if len(self.topics) < 2:
            self.topics.add(None if member.event.broadcast else member.topic)
        self.expiries = [max([*self.expiries, member.message.expires_at])]
        self.routed |= member.message.step is not None
        self.first = self.first or member
        carried = {1: [], 2: [self.first, member]}.get(self.count, [member])
        return [(each.message, becomes("digested")) for each in carried]

    @property
    def counted_early(self) -> Json:
        """What `shrinking.py` has noted of the members that it counted in earlier commits."""
        return dict((self.digest.message.digest or {}).get(EARLY, {}))

    def take_in_early(self) -> None:
        early = self.counted_early
        self.count += early.get("count", 0)
        self.categories.update(early.get("categories", ()))
        self.topics.update(early.get("topics", ()))
        self.routed |= early.get("routed", False)

    def closed(self, frames: Frames) -> RuleContext:
        self.take_in_early()
        facts = {"count": self.count, "listed": self.listed, "newest": self.newest, "routed": self.routed}
        # A digest without this key was closed by 0.1.0. Templates in different layouts meet in the default one.
        layout = next(iter(self.layouts)) if len(self.layouts) == 1 else None
        facts["frame"] = frames.keep(
            layout if self.digest.message.channel == "email" else None, self.digest.live.worn.brand
        )
        if len(self.topics) == 1 and None not in self.topics:
            (facts["topic"],) = self.topics
        digest = (self.digest.message.digest or {}) | facts | {"categories": sorted(self.categories)}
        digest = {name: value for name, value in digest.items() if name not in (EARLY, UNCOUNTED)}
        self.digest.message = self.digest.message.with_values({"digest": digest, "expires_at": self.expiries[0]})
        return self.digest


def close_digests(conn: Connection, service: Service, going: list[RuleContext], now: datetime) -> list[RuleContext]:
    """Closes the digests among these messages, and returns what is still to be sent.

    A digest with one member or none is removed.
    """
    tallies = {context.message.id: Tally(context) for context in going if context.message.digest_key}
    if not tallies:
        return going
    for members in _waiting_members(conn, list(tallies)):
        sift(conn, service, members, tallies, now)
    small = [tally for tally in tallies.values() if tally.count < 2 and not tally.counted_early]
    for tally in tallies.values():
        if tally.count < 2 and tally.counted_early:
            _start_over(conn, tally.digest.message, now)
    apply_changes(conn, [(each.first.message, _by_itself(each.first, each)) for each in small if each.first], now)
    if small:
        remove_messages(conn, [tally.digest.message for tally in small])
    others = [context for context in going if context.message.id not in tallies]
    frames = Frames(conn)
    return others + [tally.closed(frames) for tally in tallies.values() if tally.count >= 2]


def _start_over(conn: Connection, digest: Message, now: datetime) -> None:
    """Lets the members that were counted early wait again. What removed all the others may apply to them too."""
    facts = dict(digest.digest or {})
    facts[UNCOUNTED] = facts.pop(EARLY)["count"]
    waiting = becomes("waiting", "cap" if facts["kind"] == "cap" else "digest", held=True)
    for members in members_of(conn, digest.id, Message.status == "digested", lock=True):
        apply_changes(conn, [(member, waiting) for member in members], now)
    apply_changes(conn, [(digest, {"digest": facts})], now)


def _waiting_members(conn: Connection, digest_ids: list[str]) -> Iterator[list[Message]]:
    place = {"digest_id": "", "after": ""}
    while members := rows(conn, _MEMBERS, {"ids": digest_ids, **place}):
        place = {"digest_id": members[-1].digest_id or "", "after": members[-1].id}
        yield members


def sift(conn: Connection, service: Service, members: list[Message], tallies: dict[str, Tally], now: datetime) -> None:
    """Counts the locked members that pass the rules, and takes the others out of their digests."""
    for part in parts_within_budget([member for member in members if member.status == "waiting"]):
        judged, changes = _judge(conn, service, part, tallies, now)
        for each in judged:
            changes += _sifted(each, tallies[each.member.message.digest_id or ""])
        apply_changes(conn, changes, now)
    # Cancelled while they waited, so no digest carried them.
    apply_changes(conn, [(each, {"digest_id": None}) for each in members if each.status != "waiting"], now)


def _judge(
    conn: Connection, service: Service, members: Sequence[Message], tallies: dict[str, Tally], now: datetime
) -> tuple[list[_Judged], list[tuple[Message, Json]]]:
    """Also returns the changes for members at fault, which leave the digest and are tried again by themselves."""
    judged: list[_Judged] = []
    pauses = next(iter(tallies.values())).digest.pauses

    def judge(member: RuleContext) -> _Judged:
        times = _times(member, tallies[member.message.digest_id or ""])
        member.message.expires_at = times["expires_at"]
        return _Judged(member, decide(member, now, FOR_MEMBERS), times, member.envelope)

    def judge_some(some: Sequence[Message]) -> None:
        judged.extend([judge(member) for member in load_contexts(conn, service, some, pauses)])

    changes = []
    for fault in isolate(conn, members, judge_some, "closing a digest"):
        # As for any member, the wait for the digest does not count towards its expiry.
        waited = max(now, fault.row.ready_at) - fault.row.ready_at
        times = {"ready_at": fault.row.ready_at + waited, "expires_at": fault.row.expires_at + waited}
        outcome = retry_or_fail(fault.row.with_values(times), fault.cause, service.settings, now)
        changes.append((fault.row, outcome | times | {"alone": True, "digest_id": None}))
    return judged, changes


def _sifted(judged: _Judged, tally: Tally) -> list[tuple[Message, Json]]:
    member = judged.member
    if judged.verdict.action != "send":
        return [(member.message, not_sent(member, judged.verdict) | judged.times)]
    # A template may have gained secrets, another sender or another brand while its message waited.
    belongs = member.live.worn.key == tally.digest.live.worn.key and tally.envelope in (None, judged.envelope)
    if not (belongs and may_be_digested(member)):
        return [(member.message, _by_itself(member, tally))]
    tally.envelope = judged.envelope
    return tally.add(member)


def _times(member: RuleContext, tally: Tally) -> Json:
    """A member's times. One that joined an overdue digest expires by its own time, not the digest's."""
    return times_from(member, max(tally.digest.message.ready_at, member.message.ready_at))


def _by_itself(member: RuleContext, tally: Tally) -> Json:
    return becomes("waiting", "queued", alone=True, digest_id=None, **_times(member, tally))
