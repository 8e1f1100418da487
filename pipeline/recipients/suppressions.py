"""Addresses we must not send to. Each reason is a fact of its own, with its own evidence and its own lift."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, NamedTuple, get_args

from sqlalchemy import ColumnElement, Connection, case, select, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.addresses import address_hash, parse_address
from pipeline.base.claim_barrier import note_refusal
from pipeline.base.paging import page
from pipeline.base.search_text import read_search
from pipeline.feed.entries import record_suppressions
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN
from pipeline.models.tracking import Suppression
from pipeline.recipients.erased_addresses import erased_among, hold_erasures
from pipeline.recipients.mentions import Mentions
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid, NotFound
from templates_store.base.orm import among, rows, upsert
from templates_store.base.prepared import Prepared

# Weakest first. Where one reason must stand for an address, it is the strongest.
Reason = Literal["opt_out", "manual", "soft_bounces", "hard_bounce", "complaint"]
REASONS: tuple[Reason, ...] = get_args(Reason)
SOFT_BOUNCES = 5
SOFT_BOUNCE_SPAN = timedelta(days=7)

_STRENGTH: dict[str, int] = {reason: place for place, reason in enumerate(REASONS)}
_OF_HASHES = select(Suppression).where(among(Suppression.address_hash, "hashes"))


class _ActiveReason(NamedTuple):
    address_hash: str
    reason: str


_ACTIVE_REASONS = Prepared(
    _ActiveReason,
    select(Suppression.address_hash, Suppression.reason).where(
        among(Suppression.address_hash, "hashes"), Suppression.active
    ),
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
        sought = read_search(self.containing)
        if sought.addresses:
            conditions.append(Suppression.address_hash.in_([address_hash(key) for key in sought.addresses]))
        elif part := sought.text.lower():
            # `@example.com` must not bring in example.com.au.
            has = Suppression.address.endswith if part[0] == "@" and "." in part else Suppression.address.contains
            conditions.append(has(part, autoescape=True) | Suppression.address.in_(sought.possible_phones))
        if words := read_search(self.words):
            conditions.append(words.within(Suppression.note))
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


def suppress(conn: Connection, key: str, evidence: Evidence) -> bool:
    """Returns whether anything changed."""
    return suppress_all(conn, [(key, evidence)]) > 0


def suppress_all(conn: Connection, found: Sequence[tuple[str, Evidence]]) -> int:
    """Stores each piece of evidence that is news for its address key, and returns how many were.

    For an erased address it stores the hash and the reason, but neither the address nor the note.
    """
    keys = {key for key, _ in found}
    if keys:
        # A repeat writes nothing, and must not be answered before the first one is in force.
        note_refusal(conn)
    hold_erasures(conn, keys)
    history, hidden = histories(conn, keys, lock=True), erased_among(conn, keys)
    values = [
        {
            "address_hash": address_hash(key),
            "address": None if key in hidden else key,
            "reason": evidence.reason,
            "note": "" if key in hidden else evidence.note,
            "actor": evidence.actor,
            "message_id": evidence.message_id,
            "created_at": evidence.at,
            "active": True,
        }
        # Sorted, so that two batches take their locks in the same order.
        for key, evidence in sorted(found, key=lambda each: (each[0], each[1].reason))
        if is_news(evidence, history[key])
    ]
    if not values:
        return 0
    added = conn.scalars(upsert(conn, Suppression).on_conflict_do_nothing().returning(Suppression.id), values).all()
    record_suppressions(conn, "added", added)
    return len(added)


def is_news(evidence: Evidence, history: Collection[Suppression]) -> bool:
    """False if its reason holds already, or was lifted after the evidence arose."""
    same = [each for each in history if each.reason == evidence.reason]
    lifted_at = last_lift(same)
    return not any(each.active for each in same) and not (lifted_at and evidence.at <= lifted_at)


def last_lift(history: Iterable[Suppression]) -> datetime | None:
    return max((each.lifted_at for each in history if each.lifted_at), default=None)


def histories(conn: Connection, keys: Iterable[str], *, lock: bool = False) -> dict[str, list[Suppression]]:
    """Every suppression of each address key, lifted ones too, the strongest reason first."""
    by_hash = {address_hash(key): key for key in keys}
    query = _OF_HASHES.order_by(Suppression.id).with_for_update() if lock else _OF_HASHES
    found: dict[str, list[Suppression]] = {key: [] for key in by_hash.values()}
    for each in _strongest_first(rows(conn, query, {"hashes": by_hash}) if by_hash else ()):
        found[by_hash[each.address_hash]].append(each)
    return found


def _strongest_first(found: Iterable[Suppression]) -> list[Suppression]:
    return sorted(found, key=lambda each: _STRENGTH[each.reason], reverse=True)


def active_suppressions(conn: Connection, key: str, *, lock: bool = False) -> list[Suppression]:
    """The reasons that hold for an address key, the strongest first."""
    return [each for each in histories(conn, [key], lock=lock)[key] if each.active]


def get_suppressions(conn: Connection, address: str, *, lock: bool = False) -> list[Suppression]:
    """Like `active_suppressions`, for an address as somebody wrote it. Refuses one that is not suppressed."""
    key = parse_address(address).key
    if key and (found := active_suppressions(conn, key, lock=lock)):
        return found
    raise NotFound("This address is not suppressed.")


def suppressed(conn: Connection, keys: Iterable[str]) -> dict[str, str]:
    """The strongest reason for each of these address keys that is suppressed."""
    by_hash = {address_hash(key): key for key in keys}
    found = _ACTIVE_REASONS.run(conn, {"hashes": by_hash}) if by_hash else []
    return {by_hash[each.address_hash]: each.reason for each in sorted(found, key=lambda each: _STRENGTH[each.reason])}


def add_suppression(conn: Connection, address: str, reason: Reason, note: str, actor: str) -> bool:
    """Returns False if the reason held already. It then keeps its first evidence, and a new note is only audited."""
    key = key_of(address)
    added = suppress(conn, key, Evidence(reason, clock.now(), actor, note))
    for held in active_suppressions(conn, key):
        if held.reason == reason and (added or note not in ("", held.note)):
            _audit(
                conn, actor, Action.SUPPRESSION_ADDED, held, note if held.address else Mentions([key]).redacted(note)
            )
    return added


def lift_locked(conn: Connection, lifted: Collection[Suppression], note: str, actor: str) -> None:
    """Lifts rows that the caller has locked. Only here: `support.lifting` also lifts them at providers."""
    these = Suppression.id.in_([each.id for each in lifted])
    conn.execute(update(Suppression).where(these).values(active=False, lifted_at=clock.now()))
    record_suppressions(conn, "lifted", [each.id for each in lifted])
    for each in lifted:
        _audit(conn, actor, Action.SUPPRESSION_LIFTED, each, note)


def _audit(conn: Connection, actor: str, action: Action, about: Suppression, note: str) -> None:
    """An erased address goes into the audit log as its hash. `note` must not name it."""
    audit.record(conn, actor, action, about.address or about.address_hash, note, reason=about.reason)


def list_suppressed_addresses(
    conn: Connection, cursor: str | None, limit: int = 50
) -> tuple[list[list[Suppression]], str | None]:
    """A page of addresses, each as its reasons with the strongest first, and the cursor of the next page."""
    other = aliased(Suppression)
    stronger = select(other.id).where(
        other.address_hash == Suppression.address_hash,
        other.active,
        case(_STRENGTH, value=other.reason) > case(_STRENGTH, value=Suppression.reason),
    )
    query = select(Suppression).where(Suppression.active, ~stronger.exists())
    strongest = page(conn, query, [Suppression.created_at, Suppression.address_hash], cursor, limit)
    weaker = other_reasons(conn, strongest.items)
    return [[each, *weaker[each.id]] for each in strongest.items], strongest.next


def other_reasons(conn: Connection, found: Collection[Suppression]) -> dict[int, list[Suppression]]:
    """By the id of each of these suppressions: what else holds for its address, the strongest first."""
    by_hash = defaultdict(list)
    hashes = {each.address_hash for each in found}
    for held in _strongest_first(rows(conn, _OF_HASHES.where(Suppression.active), {"hashes": hashes})):
        by_hash[held.address_hash].append(held)
    return {each.id: [held for held in by_hash[each.address_hash] if held.id != each.id] for each in found}


def count_soft_bounce(conn: Connection, message: Message, at: datetime, actor: str) -> None:
    """Suppresses an address once five messages in a row have soft-bounced over a week or more."""
    if message.address_key and _keeps_bouncing(conn, message.address_key):
        suppress(conn, message.address_key, Evidence("soft_bounces", at, actor, message.detail or "", message.id))


def _keeps_bouncing(conn: Connection, key: str) -> bool:
    lifted_at = last_lift(histories(conn, [key])[key])
    latest = select(Message.status, Message.reason, Message.dated_at).where(Message.address_key == key)
    run: list[datetime] = []
    for status, reason, dated_at in conn.execute(latest.order_by(Message.dated_at.desc()).limit(1000)).all():
        if (status in TAKEN and status != "bounced") or (lifted_at and dated_at <= lifted_at):
            break
        if reason == "soft_bounce":
            run.append(dated_at)
    return len(run) >= SOFT_BOUNCES and run[0] - run[-1] >= SOFT_BOUNCE_SPAN
