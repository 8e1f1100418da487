"""Opens digests and adds members. An open digest is a waiting message with no event; its members are held."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.messages.changes import add_messages, apply_changes, lock_messages
from pipeline.messages.weight import BUDGET, total_weight
from pipeline.models.messages import Message
from pipeline.models.operations import Lease
from pipeline.models.status import becomes
from pipeline.rules.context import Envelope, RuleContext
from pipeline.rules.facts import contexts_in_parts
from pipeline.rules.rules import Verdict, may_be_digested
from pipeline.runtime.service import Service
from templates_store.base.durations import parse_duration
from templates_store.base.errors import Conflict, NotFound
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Json, among, rows, upsert

Changes = list[tuple[Message, Json]]
UNCOUNTED = "uncounted"
"""Among an open digest's facts: about how many members wait in it. It only decides how the digest is closed."""

_OPEN_KEYS = select(Message.digest_key).where(Message.digest_key.is_not(None), among(Message.digest_key, "keys"))
_OPEN = select(Message).where(Message.digest_key.is_not(None), among(Message.digest_key, "keys"))
_WINDOWS = select(Lease.name, Lease.until).where(among(Lease.name, "keys"))


def join(
    conn: Connection, joining: Sequence[tuple[RuleContext, Verdict]], now: datetime, *, wait: bool = False
) -> Changes:
    """Adds messages to digests, opening or postponing those as needed, and returns the members' changes.

    A message whose digest another worker is closing gets no change. It stays queued and opens the next digest.
    """
    groups: dict[str, list[tuple[RuleContext, Verdict]]] = defaultdict(list)
    for context, verdict in joining:
        groups[_key(context, verdict.joins)].append((context, verdict))
    if not groups:
        return []
    # `|| ''` keeps the planner from walking the primary key for its order while it takes the table to be small.
    locked = _OPEN.order_by(Message.id.concat("")).with_for_update(skip_locked=not wait)
    ours = {digest.digest_key: digest for digest in rows(conn, locked, {"keys": groups})}
    busy = set(conn.scalars(_OPEN_KEYS, {"keys": groups})) - ours.keys()
    groups = {key: group for key, group in groups.items() if key not in busy}
    changes = _let_firsts_go(conn, {key: group for key, group in groups.items() if key not in ours}, now)
    new, put_off = [], []
    for key, group in groups.items():
        if not group:
            continue
        contexts, verdict = [context for context, _ in group], group[0][1]
        if key in ours:
            put_off.append((digest := ours[key], _grown(ours[key], contexts, verdict, now)))
        else:
            new.append(digest := _opened(key, contexts, verdict, now))
        member = becomes("waiting", "cap" if verdict.reason == "cap" else "digest", held=True, digest_id=digest.id)
        changes += [(context.message, member | {"due_at": digest.due_at}) for context in contexts]
    add_messages(conn, new)
    apply_changes(conn, (each for each in put_off if each[1]), now)
    return changes


def _key(context: RuleContext, kind: str | None) -> str:
    message = context.message
    shared: list[object] = [message.recipient_id, message.channel, message.device_id, context.address_key]
    if kind == "template":
        assert context.rule and context.rule.digest and context.event
        shared += [message.template_key, _group(context.event.data, context.rule.digest.group_by or "")]
    elif (envelope := context.envelope) != Envelope():
        # The default adds nothing, so that a digest that 0.1.0 opened keeps its key.
        shared += [envelope.sender, envelope.reply_to, envelope.tracking.model_dump()]
    if kind == "chosen":
        shared.append({"category": context.live.category})
    if (brand := context.live.worn.key) != DEFAULT_BRAND:
        shared.append({"brand": brand})
    return f"{kind}:{hashlib.sha256(json.dumps(shared, sort_keys=True).encode()).hexdigest()[:32]}"


def _group(data: Json, path: str) -> object:
    """The value at a path such as `post.id`, or None. A key that has the dots in its own name comes first."""
    if path in data:
        return data[path]
    value: object = data
    # Templates write the same field as `data.post.id`.
    for name in (path if "data" in data else path.removeprefix("data.")).split("."):
        if isinstance(value, list):
            value = {str(number): item for number, item in enumerate(value)}
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _let_firsts_go(conn: Connection, groups: dict[str, list[tuple[RuleContext, Verdict]]], now: datetime) -> Changes:
    """Takes each `first_at_once` message out of its group. A lease marks its window, so no empty digest is needed."""
    eager = {
        key: group
        for key, group in groups.items()
        if group[0][1].joins == "template" and (rule := group[0][0].rule) and rule.digest and rule.digest.first_at_once
    }
    if not eager:
        return []
    windows = {key: until for key, until in conn.execute(_WINDOWS, {"keys": eager}) if until > now}
    changes: Changes = []
    for key, group in eager.items():
        if key in windows:
            group[0] = group[0][0], group[0][1]._replace(until=windows[key])
        else:
            first, verdict = group.pop(0)
            changes.append((first.message, {"alone": True}))
            lease = upsert(conn, Lease).values(name=key, until=verdict.until)
            conn.execute(lease.on_conflict_do_update(index_elements=["name"], set_={"until": verdict.until}))
    return changes


def _opened(key: str, contexts: list[RuleContext], verdict: Verdict, now: datetime) -> Message:
    first, closes = contexts[0], verdict.until or now
    message = first.message
    return Message(
        **{name: getattr(message, name) for name in ("template_key", "recipient_id", "channel", "device_id")},
        **becomes("waiting", "cap" if verdict.reason == "cap" else "digest"),
        id=new_id("msg"),
        brand=first.live.worn.key,
        digest_key=key,
        digest={"kind": verdict.joins, UNCOUNTED: len(contexts)}
        | ({"category": first.live.category} if verdict.joins == "chosen" else {}),
        priority=min(context.message.priority for context in contexts),
        resends_left=message.resends_left if verdict.reason == "digest" else 0,
        address=first.address,
        address_key=first.address_key,
        pinned=any(context.message.pinned for context in contexts),
        weight=_weight(None, contexts),
        created_at=now,
        ready_at=closes,
        due_at=closes,
        expires_at=_last_expiry(contexts, closes),
    )


def _grown(digest: Message, contexts: list[RuleContext], verdict: Verdict, now: datetime) -> Json:
    """The digest's values after new members join."""
    closes, rule = digest.ready_at, contexts[0].rule
    if (
        digest.reason == "digest"
        and verdict.joins == "template"
        and rule
        and rule.digest
        and rule.digest.max_window
        and verdict.until
    ):
        closes = max(closes, min(verdict.until, digest.created_at + parse_duration(rule.digest.max_window)))
    facts = digest.digest or {}
    values: Json = {
        "digest": facts | {UNCOUNTED: facts.get(UNCOUNTED, 0) + len(contexts)},
        "expires_at": max(digest.expires_at, _last_expiry(contexts, max(closes, now))),
        "weight": _weight(digest.weight, contexts),
        "pinned": digest.pinned or any(context.message.pinned for context in contexts),
        **({"ready_at": closes, "due_at": closes} if closes != digest.ready_at else {}),
    }
    return {name: value for name, value in values.items() if value != getattr(digest, name)}


def _weight(so_far: int | None, joining: list[RuleContext]) -> int | None:
    """A digest lists only some of its members, and past the budget it goes alone in any case."""
    return min((so_far or 0) + total_weight(context.message for context in joining), BUDGET) or None


def _last_expiry(contexts: list[RuleContext], closes: datetime) -> datetime:
    return closes + max(
        parse_duration(each) for each in {context.plan.expires_after for context in contexts if context.plan}
    )


def send_now(conn: Connection, digest_id: str) -> None:
    """Ends a digest's window early. Quiet hours, caps and pauses still apply."""
    digest, now = lock_messages(conn, [digest_id]).get(digest_id), clock.now()
    if digest is None or digest.digest is None:
        raise NotFound(f"There is no digest {digest_id!r}.")
    if not digest.digest_key:
        raise Conflict("This digest is no longer waiting for its window to end.")
    if not digest.held:
        apply_changes(conn, [(digest, becomes("waiting", "queued", ready_at=now, due_at=now))], now)


def fold(conn: Connection, service: Service, locked_messages: Sequence[Message]) -> None:
    """Turns what the storm brake holds into one built-in digest for each person and channel.

    What cannot be digested goes back into the queue by itself, past the brake.
    """
    now = clock.now()
    # Time for the caller's later batches to join the same digest.
    verdict = Verdict("wait", "storm", now + parse_duration("30s"), joins="storm")
    for contexts in contexts_in_parts(conn, service, locked_messages):
        joining = [(context, verdict) for context in contexts if may_be_digested(context) and context.recipient]
        changes = join(conn, joining, now, wait=True)
        joined = {message.id for message, _ in changes}
        rest = [
            (context.message, becomes("waiting", "queued", alone=True))
            for context in contexts
            if context.message.id not in joined
        ]
        apply_changes(conn, [*changes, *rest], now)
