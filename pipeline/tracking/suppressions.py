"""Addresses we must not send to, with the evidence."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, get_args

from sqlalchemy import ColumnElement, Connection, bindparam, select, update

from pipeline import audit, clock
from pipeline.addresses import address_hash, parse_address
from pipeline.db import batches
from pipeline.models.messages import Message
from pipeline.models.tracking import Suppression
from pipeline.paging import Page, page
from pipeline.status import TAKEN
from pipeline.support import actions
from templates_store.errors import Invalid, NotFound
from templates_store.orm import row, rows, upsert

# Weakest first. An address keeps its strongest reason, whatever order the evidence came in.
Reason = Literal["opt_out", "manual", "soft_bounces", "hard_bounce", "complaint"]
REASONS: tuple[Reason, ...] = get_args(Reason)
SOFT_BOUNCES = 5
SOFT_BOUNCE_SPAN = timedelta(days=7)

_ACTIVE = select(Suppression.address_hash, Suppression.reason).where(
    Suppression.address_hash.in_(bindparam("hashes", expanding=True)), Suppression.active
)


@dataclass(frozen=True)
class Evidence:
    reason: Reason
    at: datetime
    actor: str
    note: str = ""
    message_id: str | None = None


@dataclass(frozen=True)
class SuppressionFilter:
    reason: str | None = None
    containing: str = ""
    """A whole address, or a part of one, such as its domain."""
    words: str = ""
    """A part of the server's words, or of the note."""
    since: datetime | None = None
    until: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        conditions: list[ColumnElement[bool]] = [Suppression.active.is_(True)]
        if self.reason:
            conditions.append(Suppression.reason == self.reason)
        if key := parse_address(self.containing).key:
            conditions.append(Suppression.address_hash == address_hash(key))
        elif part := self.containing.strip().lower():
            # `@example.com` must not bring in example.com.au.
            has = Suppression.address.endswith if part[0] == "@" and "." in part else Suppression.address.contains
            conditions.append(has(part, autoescape=True))
        if self.words.strip():
            conditions.append(Suppression.note.icontains(self.words.strip(), autoescape=True))
        if self.since:
            conditions.append(Suppression.created_at >= self.since)
        if self.until:
            conditions.append(Suppression.created_at < self.until)
        return conditions


def key_of(address: str) -> str:
    parsed = parse_address(address)
    if parsed.key is None:
        raise Invalid.field("address", parsed.problem)
    return parsed.key


def suppress(conn: Connection, key: str, evidence: Evidence, *, erased: bool = False) -> bool:
    """Returns whether anything changed."""
    values = {
        "reason": evidence.reason,
        "note": "" if erased else evidence.note,
        "actor": evidence.actor,
        "message_id": evidence.message_id,
        "created_at": evidence.at,
        "active": True,
    }
    new = upsert(conn, Suppression).values(address_hash=address_hash(key), address=None if erased else key, **values)
    if conn.execute(new.on_conflict_do_nothing().returning(Suppression.address_hash)).first():
        return True
    this = Suppression.address_hash == address_hash(key)
    present = row(conn, select(Suppression).where(this).with_for_update())
    if present is None or (present.lifted_at and evidence.at <= present.lifted_at):
        return False
    if present.active and REASONS.index(evidence.reason) <= REASONS.index(present.reason):
        return False
    if present.address is None:
        values["note"] = ""
    conn.execute(update(Suppression).where(this).values(values))
    return True


def add_suppression(conn: Connection, address: str, reason: Reason, note: str, actor: str) -> Suppression:
    key = key_of(address)
    if suppress(conn, key, Evidence(reason, clock.now(), actor, note)):
        audit.record(conn, actor, actions.SUPPRESSED, key, note)
    return get_suppression(conn, key)


def get_suppression(conn: Connection, address: str) -> Suppression:
    key = parse_address(address).key
    if key and (found := find_suppression(conn, key)) and found.active:
        return found
    raise NotFound("This address is not suppressed.")


def find_suppression(conn: Connection, key: str) -> Suppression | None:
    return row(conn, select(Suppression).where(Suppression.address_hash == address_hash(key)))


def lift_suppression(conn: Connection, address: str, note: str, actor: str) -> Suppression:
    """Only here; `support.lifting` also lifts it at SendGrid."""
    this = Suppression.address_hash == get_suppression(conn, address).address_hash
    (lifted,) = rows(conn, select(Suppression).where(this).with_for_update())
    lift_locked(conn, [lifted], note, actor)
    return lifted


def lift_locked(conn: Connection, lifted: Collection[Suppression], note: str, actor: str) -> None:
    these = Suppression.address_hash.in_([each.address_hash for each in lifted])
    conn.execute(update(Suppression).where(these).values(active=False, lifted_at=clock.now()))
    for each in lifted:
        audit.record(conn, actor, actions.LIFTED, each.address or each.address_hash, note)


def list_suppressions(
    conn: Connection, cursor: str | None, limit: int = 50, *, reason: str | None = None, containing: str = ""
) -> Page[Suppression]:
    return filter_suppressions(conn, SuppressionFilter(reason, containing), cursor, limit)


def filter_suppressions(
    conn: Connection, wanted: SuppressionFilter, cursor: str | None, limit: int = 50
) -> Page[Suppression]:
    query = select(Suppression).where(*wanted.conditions())
    return page(conn, query, [Suppression.created_at, Suppression.address_hash], cursor, limit)


def suppressed(conn: Connection, keys: Iterable[str]) -> dict[str, str]:
    """The reason for each of these addresses that is suppressed."""
    by_hash = {address_hash(key): key for key in keys}
    found = (each for hashes in batches(by_hash) for each in conn.execute(_ACTIVE, {"hashes": hashes}))
    return {by_hash[hashed]: reason for hashed, reason in found}


def count_soft_bounce(conn: Connection, message: Message, at: datetime, actor: str) -> None:
    """Suppresses after soft bounces of five messages running, over a week or more."""
    if message.address_key and _keeps_bouncing(conn, message.address_key):
        suppress(conn, message.address_key, Evidence("soft_bounces", at, actor, message.detail or "", message.id))


def _keeps_bouncing(conn: Connection, key: str) -> bool:
    lifted_at = getattr(find_suppression(conn, key), "lifted_at", None)
    latest = select(Message.status, Message.reason, Message.dated_at).where(Message.address_key == key)
    run: list[datetime] = []
    for status, reason, dated_at in conn.execute(latest.order_by(Message.dated_at.desc()).limit(1000)).all():
        if (status in TAKEN and status != "bounced") or (lifted_at and dated_at <= lifted_at):
            break
        if reason == "soft_bounce":
            run.append(dated_at)
    return len(run) >= SOFT_BOUNCES and run[0] - run[-1] >= SOFT_BOUNCE_SPAN
