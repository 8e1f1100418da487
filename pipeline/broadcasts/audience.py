"""Counts whom a broadcast would reach, by running the sending rules without sending."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from pydantic import BaseModel
from sqlalchemy import Connection, select
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.db import batches
from pipeline.broadcasts.sending import BroadcastRequest
from pipeline.delivery.dry_run import explain_many
from pipeline.intake.local_time import LocalTime
from pipeline.models.operations import Task
from pipeline.models.recipients import Recipient
from pipeline.recipients.membership import members_after, members_among, sizes
from pipeline.recipients.profiles import find_recipients
from pipeline.recipients.topics import get_topic
from pipeline.rules.rules import Verdict
from pipeline.runtime.service import Service
from pipeline.runtime.tasks import TaskRun, cancel_task, start_task
from templates_store.base.orm import Json, rows
from templates_store.documents.channels import ADDRESS_FIELDS

COUNTING = "count_audience"
COUNTED_AT_ONCE = 2000
"""A larger topic is counted by a task, this many members in each step."""
NAMED = 50
TWINS_AT_MOST = 5000
EXCEPTED = "excepted"
"""Stands as the reason of those who are in the topic that is left out. They get no message at all."""
BEST_FIRST = ("send", "wait", "skip")


class Audience(BaseModel):
    """Exact counts of people, over the members up to `cursor`."""

    template: str
    topic: str
    except_topic: str | None = None
    data: Json | None = None
    cursor: str | None = ""
    """The last member who was counted. None once all are."""
    members: int = 0
    waiting: Counter[str] = Counter()
    """By reason, those who get it later."""
    left_out: Counter[str] = Counter()
    """By reason, those who get it on no channel."""
    by_channel: Counter[str] = Counter()
    zones: Counter[str] = Counter()
    """By their time zone, those who get it. The empty text stands for none."""
    examples: dict[str, list[str]] = {}
    """The first who are left out for each reason, by their handles, which name nobody after an erasure."""

    @classmethod
    def of(cls, order: BroadcastRequest) -> "Audience":
        return cls(template=order.template, topic=order.topic, except_topic=order.except_topic, data=order.data)

    def already_past(self, local: LocalTime) -> int:
        """How many of those who get it have clocks that are past this time."""
        return sum(count for zone, count in self.zones.items() if local.moment_in(zone) <= clock.now())

    @property
    def reached(self) -> int:
        return self.members - self.left_out.total()


def count_audience(conn: Connection, service: Service, order: BroadcastRequest) -> Audience:
    audience = Audience.of(order)
    while audience.cursor is not None:
        _count_more(conn, service, audience)
    return audience


def start_counting(service: Service, order: BroadcastRequest, actor: str) -> str | None:
    """Starts a task and returns its id, if the topic is too large to count while somebody waits."""
    with service.db.read() as conn:
        size = sizes(conn, [get_topic(conn, order.topic)])[order.topic]
    if size.is_exact and size.fitting <= COUNTED_AT_ONCE:
        return None
    with service.db.write() as conn:
        for earlier in conn.scalars(select(Task.id).filter_by(kind=COUNTING, status="running", actor=actor)).all():
            cancel_task(conn, earlier)
        state = Audience.of(order).model_dump()
        task_id = start_task(conn, COUNTING, state, actor, size.fitting)
    service.wake(COUNTING)
    return task_id


def run_counting(run: TaskRun) -> None:
    audience = Audience.model_validate(run.state)
    while audience.cursor is not None:
        with run.service.db.read() as conn:
            _count_more(conn, run.service, audience)
        with run.step():
            run.state, run.progress = audience.model_dump(), audience.members


def people_left_out(conn: Connection, audience: Audience) -> dict[str, list[Recipient]]:
    return {
        reason: rows(conn, select(Recipient).where(Recipient.handle.in_(handles)).order_by(Recipient.id))
        for reason, handles in audience.examples.items()
    }


def _count_more(conn: Connection, service: Service, audience: Audience) -> None:
    ids, until, _ = members_after(conn, audience.topic, audience.cursor or "", COUNTED_AT_ONCE)
    twins = _earlier_twins(conn, audience.topic, ids) if audience.cursor else set()
    for person, verdicts in _verdicts(conn, service, audience, {*ids, *twins}):
        if person.id in twins:
            continue
        best = min((verdict for _, verdict in verdicts), key=_rank)
        audience.members += 1
        audience.by_channel.update({channel for channel, verdict in verdicts if verdict.action != "skip"})
        if best.action != "send":
            (audience.waiting if best.action == "wait" else audience.left_out)[best.reason or ""] += 1
        if best.action == "skip" and len(named := audience.examples.setdefault(best.reason or "", [])) < NAMED:
            named.append(person.handle)
        if best.action != "skip":
            audience.zones[person.timezone or ""] += 1
    audience.cursor = until


def _earlier_twins(conn: Connection, topic_key: str, ids: Sequence[str]) -> set[str]:
    """Returns members of earlier steps who share an address with one of these, and so may have taken it."""
    twin, found = aliased(Recipient), set[str]()
    for batch in batches(ids):
        for key in (f"{field}_key" for field in ADDRESS_FIELDS.values()):
            keys = select(getattr(Recipient, key)).where(Recipient.id.in_(batch))
            # The empty suffix keeps the planner on the index of addresses.
            sharing = select(twin.id).where(getattr(twin, key).in_(keys), twin.id.concat("") < ids[0])
            found.update(conn.scalars(sharing.limit(TWINS_AT_MOST)))
    return members_among(conn, topic_key, found)


def _verdicts(
    conn: Connection, service: Service, audience: Audience, ids: Iterable[str]
) -> Iterator[tuple[Recipient, list[tuple[str, Verdict]]]]:
    """Yields each person's verdict by channel. Of those who share an address, the first who may get it takes it."""
    taken: set[str] = set()
    for batch in batches(sorted(ids)):
        excepted = members_among(conn, audience.except_topic, batch) if audience.except_topic else set()
        others = [each for each in batch if each not in excepted]
        explained = explain_many(conn, service, audience.template, others, audience.topic, audience.data)
        for _, person in sorted(find_recipients(conn, {*explained, *excepted}).items()):
            verdicts = [("", Verdict("skip", EXCEPTED))] if person.id in excepted else []
            for channel, verdict in explained.get(person.id, ()):
                field = ADDRESS_FIELDS.get(channel)
                key = getattr(person, f"{field}_key") if field and verdict.action != "skip" else None
                verdicts.append((channel, Verdict("skip", "duplicate") if key in taken else verdict))
                if key:
                    taken.add(key)
            yield person, verdicts


def _rank(verdict: Verdict) -> tuple[int, bool]:
    """Orders a person's verdicts, best first. Among skips, an opt-out tells more than a channel with no address."""
    return BEST_FIRST.index(verdict.action), verdict.reason in ("no_address", "no_provider")
