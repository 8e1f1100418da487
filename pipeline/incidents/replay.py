"""Replays failed messages. The preview, the API call and the background task all take the same steps."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import Self

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, func, literal, select, tuple_

from pipeline.base import clock
from pipeline.base.settings import parse_rate
from pipeline.delivery import resend
from pipeline.delivery.outcomes import not_sent
from pipeline.incidents.failures import TROUBLED
from pipeline.incidents.replayable import ReplayFilter
from pipeline.messages.changes import apply_changes
from pipeline.messages.pauses import list_pauses
from pipeline.models.messages import Message
from pipeline.models.operations import Task
from pipeline.rules.context import RuleContext
from pipeline.rules.facts import contexts_in_parts
from pipeline.rules.rules import FOR_MEMBERS, Verdict, decide
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.runtime.tasks import TaskRun, start_task
from templates_store.base.orm import rows

REPLAYING = "replay"
AT_ONCE = 500
# A task queues only this much ahead, so that stopping it stops the sending.
AHEAD = timedelta(seconds=3)
UNDER_A_PAUSE = timedelta(seconds=2)


class Replay(BaseModel):
    """A replay's position and counts. It goes through one status after another, oldest message first."""

    wanted: ReplayFilter
    candidates: int = 0
    """How many might go, before the rules are asked."""
    looked_at: int = 0
    replayed: int = 0
    left_out: Counter[str] = Counter()
    statuses: list[str] = list(TROUBLED)
    after: tuple[datetime, str] | None = None
    next_turn: datetime
    is_paused: bool = False
    """A pause covers the next messages, and the task waits for it."""

    @classmethod
    def begin(cls, conn: Connection, wanted: ReplayFilter) -> Self:
        """Starts with what has failed so far, so that a message that fails again is not replayed twice."""
        wanted.check_names(conn)
        now = clock.now()
        until = now if not wanted.since or wanted.since < now else wanted.since + timedelta.resolution
        replay = cls(wanted=wanted.model_copy(update={"until": min(wanted.until or until, until)}), next_turn=now)
        detail = Message.detail if wanted.cause is not None else literal("")
        judged = select(wanted.why_left_out(now).label("why"), detail.label("detail"))
        table = judged.where(Message.status.in_(TROUBLED), *replay.wanted.conditions()).subquery()
        for why, words, count in conn.execute(select(table.c.why, table.c.detail, func.count()).group_by(*table.c)):
            if wanted.has_cause(words):
                replay.left_out[why] += count
        replay.candidates = replay.left_out.pop("", 0)
        return replay

    @property
    def is_done(self) -> bool:
        return not self.statuses or not self.candidates

    @property
    def interval(self) -> timedelta:
        rate = parse_rate(self.wanted.rate)
        return rate.per / rate.messages if rate else timedelta(0)

    def mind_pauses(self, conn: Connection, service: Service, most: int) -> None:
        """Sets `is_paused`. What a paced replay queued under a pause would pile up, and go all at once."""
        was_paused, scopes = self.is_paused, {each.scope for each in list_pauses(conn)}
        coming = self.model_copy(deep=True).step(conn, service, most, dry_run=True) if scopes and self.interval else []
        self.is_paused = any(
            scopes & {"all", f"channel:{each.channel}", f"template:{each.template_key}", f"event:{each.event_id}"}
            for each in coming
        )
        if was_paused and not self.is_paused and self.replayed:
            # What was queued just before the pause goes first.
            self.next_turn = clock.now() + max(self.interval, AHEAD)

    def step(
        self,
        conn: Connection,
        service: Service,
        most: int = AT_ONCE,
        *,
        dry_run: bool = False,
        replayed_at: datetime | None = None,
    ) -> list[Message]:
        """Processes the next few messages, and returns those that are queued again."""
        now = clock.now()
        eligible = [Message.status == self.statuses[0], *self.wanted.conditions(), self.wanted.why_left_out(now) == ""]
        query = select(Message).where(Message.id.in_(self._next_ids(conn, eligible, most)), *eligible)
        found = rows(conn, query if dry_run else query.order_by(Message.id).with_for_update(of=Message))
        self.looked_at += len(found)
        verdicts = list(_refused_by_rules(conn, service, found, now))
        self.left_out.update(verdict.reason or "" for _, verdict in verdicts)
        refused = {each.message.id for each, _ in verdicts}
        going, turns = self._give_turns([message for message in found if message.id not in refused], now)
        if not dry_run:
            apply_changes(conn, ((each.message, not_sent(each, verdict)) for each, verdict in verdicts), now)
            resend.requeue(conn, going, turns.__getitem__, replayed_at)
        self.replayed += len(going)
        return going

    def _next_ids(self, conn: Connection, eligible: list[ColumnElement[bool]], most: int) -> list[str]:
        query = select(Message.dated_at, Message.id, Message.detail).where(*eligible)
        if self.after:
            last = tuple_(literal(self.after[0], Message.dated_at.type), literal(self.after[1]))
            query = query.where(Message.dated_at >= self.after[0], tuple_(Message.dated_at, Message.id) > last)
        read = conn.execute(query.order_by(Message.dated_at, Message.id).limit(AT_ONCE)).all()
        matching = [each for each in read if self.wanted.has_cause(each.detail)]
        if len(matching) > most or len(read) == AT_ONCE:
            end = matching[most - 1] if len(matching) > most else read[-1]
            self.after = (end.dated_at, end.id)
        else:
            self.statuses, self.after = self.statuses[1:], None
        return [each.id for each in matching[:most]]

    def _give_turns(self, messages: list[Message], now: datetime) -> tuple[list[Message], list[datetime]]:
        going, turns, interval = [], [], self.interval
        self.next_turn = max(self.next_turn, now)
        steps: dict[tuple[str | None, str | None], int | None] = {}
        for message in sorted(messages, key=lambda each: (each.dated_at, each.id)):
            if steps.setdefault((message.event_id, message.recipient_id), message.step) != message.step:
                # Under `routing: first` several channels may have failed, and one is enough.
                self.left_out["other_channel"] += 1
            elif message.expires_at <= self.next_turn:
                # Queued, it would expire, and then no faster replay could take it.
                self.left_out["too_slow"] += 1
            else:
                going.append(message)
                turns.append(self.next_turn)
                self.next_turn += interval
        return going, turns


def _refused_by_rules(
    conn: Connection, service: Service, messages: Sequence[Message], now: datetime
) -> Iterator[tuple[RuleContext, Verdict]]:
    """Yields the messages that the rules would skip. Digests are left out: they are judged when they are claimed."""
    for contexts in contexts_in_parts(conn, service, [message for message in messages if message.event_id]):
        for each in contexts:
            if (verdict := decide(each, now, FOR_MEMBERS)).action == "skip":
                yield each, verdict


def preview(
    conn: Connection, service: Service, wanted: ReplayFilter, most: int | None = None
) -> tuple[Replay, list[Message]]:
    """Counts what a replay would do, and returns the first messages it would send. Checks at most `most` messages."""
    replay, first = Replay.begin(conn, wanted), list[Message]()
    while not replay.is_done and (most is None or replay.looked_at < most):
        first = [*first, *replay.step(conn, service, dry_run=True)][:10]
    return replay, first


def replay_now(service: Service, wanted: ReplayFilter, actor: str) -> Replay:
    """Queues the whole replay before it returns. A rate spreads out the messages' due times."""
    replay = _begin_on_record(service, wanted, actor)
    began = replay.next_turn
    while not replay.is_done:
        with service.db.write() as conn:
            going = replay.step(conn, service, replayed_at=began)
        _wake(service, going)
    return replay


def start_replay(service: Service, wanted: ReplayFilter, actor: str) -> str:
    replay = _begin_on_record(service, wanted, actor)
    with service.db.write() as conn:
        task_id = start_task(conn, REPLAYING, replay.model_dump(mode="json"), actor, replay.candidates)
    service.wake(REPLAYING)
    return task_id


def _begin_on_record(service: Service, wanted: ReplayFilter, actor: str) -> Replay:
    with service.db.read() as conn:
        replay = Replay.begin(conn, wanted)
    asked = wanted.model_dump(mode="json", exclude_defaults=True)
    with service.db.write() as conn:
        audit.record(conn, actor, Action.REPLAY_STARTED, messages=replay.candidates, replayed=asked)
    return replay


def run_replay(run: TaskRun) -> None:
    replay = Replay.model_validate(run.state)
    most = min(max(AHEAD // replay.interval, 1), AT_ONCE) if replay.interval else AT_ONCE
    while not replay.is_done:
        if (lead := replay.next_turn - clock.now()) > AHEAD / 2:
            run.rest(lead - AHEAD / 3)
        with run.step() as conn:
            replay.mind_pauses(conn, run.service, most)
            must_wait = replay.is_paused or replay.next_turn - clock.now() > AHEAD / 2
            going = [] if must_wait else replay.step(conn, run.service, most)
            run.state, run.progress = replay.model_dump(mode="json"), replay.looked_at
        _wake(run.service, going)
        if replay.is_paused:
            run.rest(UNDER_A_PAUSE)


def _wake(service: Service, messages: list[Message]) -> None:
    for channel in {message.channel for message in messages}:
        service.wake(channel)


def running_replay(conn: Connection, wanted: ReplayFilter) -> str | None:
    """The id of a task that is replaying the same messages. A second would double the rate, and outlive a Stop."""
    incidental = {"rate", "until"}
    for task in rows(conn, select(Task).where(Task.status == "running", Task.kind == REPLAYING)):
        if Replay.model_validate(task.state).wanted.model_dump(exclude=incidental) == wanted.model_dump(
            exclude=incidental
        ):
            return task.id
    return None


def latest_replays(conn: Connection, limit: int) -> list[Task]:
    return rows(conn, select(Task).where(Task.kind == REPLAYING).order_by(Task.id.desc()).limit(limit))
