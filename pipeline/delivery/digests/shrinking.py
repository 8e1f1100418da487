"""Counts most members of a large digest in commits of their own, so that the one that closes it is short.

The first members, which the digest lists, and the last, which gives it its data, are left for that commit. So nothing
is shown that did not pass the rules at the moment of sending; the others only add to the total.
"""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, func, select
from sqlalchemy.orm import aliased

from pipeline.delivery.digests.closing import EARLY, LISTED, Tally, sift
from pipeline.messages.changes import apply_changes
from pipeline.messages.consequences import CHUNK
from pipeline.models.messages import Message
from pipeline.rules.context import RuleContext
from pipeline.runtime.service import Service
from templates_store.base.orm import among, rows

LARGE = 200
_Member = aliased(Message)
_UNTIL = func.coalesce(Message.digest[EARLY, "until"].as_string(), "")
_UNCOUNTED = select(_Member.id).where(_Member.digest_id == Message.id, _Member.id > _UNTIL).order_by(_Member.id)
_LARGE = select(Message.id).where(
    among(Message.id, "ids"), _UNCOUNTED.offset(LARGE).limit(1).scalar_subquery().is_not(None)
)


def large_digests(conn: Connection, contexts: Sequence[RuleContext]) -> set[str]:
    ids = [context.message.id for context in contexts if context.message.digest_key]
    return set(conn.scalars(_LARGE, {"ids": ids})) if ids else set()


def shrink(conn: Connection, service: Service, large: Sequence[RuleContext], now: datetime) -> int:
    """Counts a chunk of the first of these digests, which all stay queued. Returns how many it worked on."""
    if not large:
        return 0
    # As if two were counted, since the first member of all is treated apart.
    digest, tally = large[0].message, Tally(large[0], count=2)
    until = tally.counted_early.get("until", "")
    query = select(Message).where(Message.digest_id == digest.id, Message.id > until).order_by(Message.id)
    *members, _ = rows(conn, query.offset(0 if until else LISTED).limit(CHUNK).with_for_update())
    sift(conn, service, members, {digest.id: tally}, now)
    tally.take_in_early()
    early = {"until": members[-1].id, "count": tally.count - 2, "routed": tally.routed}
    early |= {"categories": sorted(tally.categories), "topics": list(tally.topics)[:2]}
    apply_changes(conn, [(digest, {"digest": (digest.digest or {}) | {EARLY: early}})], now)
    return 1
