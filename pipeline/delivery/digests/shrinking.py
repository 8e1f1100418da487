"""Deals with most members of a large digest in commits of their own, so that the one that ends it is short.

The first members, which the digest lists, and the last, which gives it its data, are left for that commit. So nothing
is shown that did not pass the rules at the moment of sending; the others only add to the total.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from pipeline.delivery.digests.closing import EARLY, LISTED, Tally, sift
from pipeline.delivery.digests.opening import UNCOUNTED
from pipeline.messages.changes import apply_changes
from pipeline.messages.consequences import CHUNK, members_of
from pipeline.models.messages import Message
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from pipeline.runtime.service import Service
from templates_store.base.orm import Json, rows

LARGE = 200


def is_large(message: Message) -> bool:
    return bool(message.digest_key and message.digest and message.digest.get(UNCOUNTED, 0) > LARGE)


def shrink(conn: Connection, service: Service, large: Sequence[RuleContext], now: datetime) -> int:
    """Counts a chunk of the first of these digests, which all stay queued. Returns how many it worked on."""
    if not large:
        return 0
    # As if two were counted, since the first member of all is treated apart.
    digest, tally = large[0].message, Tally(large[0], count=2)
    until = tally.counted_early.get("until", "")
    query = select(Message).where(Message.digest_id == digest.id, Message.id > until).order_by(Message.id)
    members = rows(conn, query.offset(0 if until else LISTED).limit(CHUNK).with_for_update())[:-1]
    sift(conn, service, members, {digest.id: tally}, now)
    tally.take_in_early()
    early = {"until": members[-1].id if members else until, "count": tally.count - 2, "routed": tally.routed}
    early |= {"categories": sorted(tally.categories), "topics": list(tally.topics)[:2]}
    facts = digest.digest or {}
    uncounted = facts[UNCOUNTED] - len(members) if len(members) == CHUNK - 1 else 0
    apply_changes(conn, [(digest, {"digest": facts | {EARLY: early, UNCOUNTED: uncounted}})], now)
    return 1


def skip_some(conn: Connection, large: Sequence[tuple[Message, Json]], now: datetime) -> int:
    """Like `shrink`, for digests that will not be sent. Each comes with the values that say why."""
    if not large:
        return 0
    digest, values = large[0]
    members = next(members_of(conn, digest.id, Message.status == "waiting", lock=True), [])
    fate = becomes(values["status"], values["reason"], values["detail"], digest_id=None)
    facts = digest.digest or {}
    uncounted = facts[UNCOUNTED] - len(members) if len(members) == CHUNK else 0
    changes = [*((member, fate) for member in members), (digest, {"digest": facts | {UNCOUNTED: uncounted}})]
    apply_changes(conn, changes, now)
    return 1
