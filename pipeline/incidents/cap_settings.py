"""Changes frequency caps, and simulates a proposed cap on last week's traffic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby
from typing import Annotated

from pydantic import Field
from sqlalchemy import Connection, Text, case, cast, select
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.messages.history import read_history
from pipeline.messages.rollups import Selection, totals
from pipeline.models.messages import Message
from pipeline.models.operations import Policy
from pipeline.models.recipients import Recipient
from pipeline.models.status import TAKEN
from pipeline.recipients.categories import live_documents
from pipeline.recipients.sampling import sampled
from pipeline.rules.caps import CAPS_CHANGED, Cap, get_caps, next_allowed
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.policies import set_policy
from templates_store.base.orm import Json, upsert
from templates_store.documents.channels import Channel

CAPS_PER_CHANNEL = 5
LOOKING_BACK = timedelta(days=7)
READ_AT_MOST = 100_000
HANDED_OVER = (*TAKEN, "sending", "unknown")

CapsPatch = dict[Channel, Annotated[list[Cap], Field(max_length=CAPS_PER_CHANNEL)] | None]


@dataclass(frozen=True)
class CapSimulation:
    """What the caps would have done to the messages that caps apply to, under each choice for the overflow."""

    is_estimate: bool
    longest_wait: timedelta
    people: int = 0
    messages: int = 0
    people_touched: int = 0
    messages_held: int = 0
    """Those that `digests` would have carried."""
    digests: int = 0
    messages_waiting: int = 0
    messages_skipped: int = 0


def change_caps(conn: Connection, patch: CapsPatch, actor: str) -> dict[str, list[Cap]]:
    """Replaces the caps of each channel named, and keeps the others'."""
    # Writing the row locks it, so that parallel changes to different channels both stick.
    new = upsert(conn, Policy).values(name="caps", value={})
    conn.execute(new.on_conflict_do_update(index_elements=["name"], set_={"name": "caps"}))
    caps = get_caps(conn)
    for channel, wanted in patch.items():
        if (wanted or []) != caps.get(channel, []):
            caps[channel] = wanted or []
            words = ", ".join(
                f"{cap.count} per {cap.per}" + ("" if cap.overflow == "digest" else f" then {cap.overflow}")
                for cap in caps[channel]
            )
            audit.record(conn, actor, Action.CAPS_CHANGED, channel, caps=words or "none")
            set_policy(conn, CAPS_CHANGED, {"change": new_id("caps")})
    set_policy(conn, "caps", {channel: [cap.model_dump() for cap in each] for channel, each in caps.items() if each})
    return get_caps(conn)


def simulate_caps(conn: Connection, channel: str, caps: Sequence[Cap]) -> CapSimulation:
    """Simulates caps. Under heavy traffic it takes a random sample of people and scales the counts up."""
    since = clock.now() - LOOKING_BACK
    sums = totals(conn, Selection(since=since, channel=channel))
    traffic = sum(sums[measure] for measure in (*HANDED_OVER, "digested", "skipped:cap", "waiting:cap"))
    share, longest_wait = min(READ_AT_MOST / max(traffic, 1), 1), timedelta(0)
    people, touched, counts = set(), set(), Counter[str]()
    for (recipient_id, _), rows in groupby(_demand(conn, channel, since, share), lambda each: each[:2]):
        times = [each[2] for each in rows]
        (held, digests), waits = _digested(caps, times), _waits(caps, times)
        counts.update(messages=len(times), messages_held=held, digests=digests)
        counts.update(messages_waiting=len(waits), messages_skipped=_skipped(caps, times))
        longest_wait = max([longest_wait, *waits])
        people.add(recipient_id)
        touched.update([recipient_id] if held else [])
    counts.update(people=len(people), people_touched=len(touched))
    scaled = {name: round(count / share) for name, count in counts.items()}
    return CapSimulation(is_estimate=share < 1, longest_wait=longest_wait, **scaled)


def _demand(conn: Connection, channel: str, since: datetime, share: float) -> list[tuple[str, str, datetime]]:
    """Lists who was due a message and when. What the present caps held or skipped counts from when they met it."""
    documents, digest = live_documents(conn), aliased(Message)
    exempt = [key for key, each in documents.items() if each.mandatory or each.priority == "critical"]
    own_kind, digest_kind = (each.digest["kind"].as_string() for each in (Message, digest))
    history = case((cast(Message.history, Text).contains('"cap"'), Message.history))
    found = conn.execute(
        select(Recipient.id, Message.device_id, Message.dated_at, Message.created_at, history)
        .join(Recipient, Recipient.id == Message.recipient_id)
        .outerjoin(digest, digest.id == Message.digest_id)
        .where(sampled(share), Message.dated_at >= since, Message.channel == channel)
        .where(Message.exempt.is_(None), Message.template_key.not_in(exempt))
        .where(
            ((Message.status.in_(HANDED_OVER) | (Message.reason == "cap")) & own_kind.is_distinct_from("cap"))
            | ((Message.status == "digested") & (digest_kind == "cap"))
        )
    )
    return sorted(
        (id, device, _first_capped(read_history(created_at, entries or ())) or dated_at)
        for id, device, dated_at, created_at, entries in found
    )


def _first_capped(history: Iterable[Json]) -> datetime | None:
    return next((each["at"] for each in history if each.get("reason") == "cap"), None)


def _waits(caps: Sequence[Cap], times: Iterable[datetime]) -> list[timedelta]:
    """For each of one person's messages that would wait its turn, how long."""
    sent: list[datetime] = []
    waits = []
    for at in times:
        sent.append(next_allowed(caps, sent, max([at, *sent[-1:]])))
        if sent[-1] > at:
            waits.append(sent[-1] - at)
    return waits


def _skipped(caps: Sequence[Cap], times: Sequence[datetime]) -> int:
    sent: list[datetime] = []
    for at in times:
        if next_allowed(caps, sent, at) == at:
            sent.append(at)
    return len(times) - len(sent)


def _digested(caps: Sequence[Cap], times: Iterable[datetime]) -> tuple[int, int]:
    """How many of one person's messages would be held back, and how many digests would carry them."""
    sent: list[datetime] = []
    held = digests = 0
    for at in times:
        if sent and sent[-1] > at:
            held += 1
            continue
        sent.append(next_allowed(caps, sent, at))
        if sent[-1] > at:
            held, digests = held + 1, digests + 1
    return held, digests
