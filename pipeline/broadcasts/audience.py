"""Whom a broadcast would reach, by the same rules that sending runs."""

from collections import Counter
from dataclasses import dataclass

from sqlalchemy import Connection, select

from pipeline.db import batches
from pipeline.intake.topics import count_members
from pipeline.models.recipients import Recipient, TopicMember
from pipeline.rules.explain import explain_many
from pipeline.rules.verdict import Verdict
from pipeline.sampling import sampled
from pipeline.service import Service

CHECKED_AT_MOST = 5000
BEST_FIRST = ("send", "wait", "skip")


@dataclass(frozen=True)
class Audience:
    """In people. When only some were checked, the counts are scaled up to all members."""

    members: int
    checked: int
    waiting: dict[str, int]
    """By reason, those who get it later."""
    left_out: dict[str, int]
    """By reason, those who get it on no channel."""
    by_channel: dict[str, int]

    @property
    def is_estimate(self) -> bool:
        return self.checked < self.members

    @property
    def reached(self) -> int:
        return max(self.members - sum(self.left_out.values()), 0)


def preview_audience(conn: Connection, service: Service, template_key: str, topic_key: str) -> Audience:
    members = count_members(conn, topic_key)
    some = select(Recipient.id).join(TopicMember).filter_by(topic_key=topic_key)
    ids = conn.scalars(some.where(sampled(CHECKED_AT_MOST / max(members, 1)))).all()
    reasons: dict[str, Counter[str]] = {action: Counter() for action in BEST_FIRST}
    by_channel: Counter[str] = Counter()
    for batch in batches(ids):
        for verdicts in explain_many(conn, service, template_key, batch).values():
            best = min((verdict for _, verdict in verdicts), key=_rank)
            reasons[best.action][best.reason or ""] += 1
            by_channel.update({channel for channel, verdict in verdicts if verdict.action != "skip"})

    def scaled(counts: Counter[str]) -> dict[str, int]:
        return {name: round(count * members / len(ids)) for name, count in counts.most_common()}

    return Audience(members, len(ids), scaled(reasons["wait"]), scaled(reasons["skip"]), scaled(by_channel))


def _rank(verdict: Verdict) -> tuple[int, bool]:
    """Among a person's skips, a refusal says more than a channel on which they could never be reached."""
    return BEST_FIRST.index(verdict.action), verdict.reason in ("no_address", "no_provider")
