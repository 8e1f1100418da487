"""One worker's turn at one endpoint: it posts what is due, many at a time, and notes how far it has got."""

import logging
import threading
import time
from collections import deque
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import datetime, timedelta
from queue import Empty, SimpleQueue

from sqlalchemy import Connection, delete, select, update

from pipeline.base import clock
from pipeline.feed.positions import HAS_PENDING, place_pending, read_bounds
from pipeline.feed.reading import Change, changes_after, changes_at
from pipeline.models.feed import Webhook, WebhookRetry
from pipeline.runtime.service import Service
from pipeline.webhooks import pacing
from pipeline.webhooks.attempts import Attempt, log_attempts, make_attempt
from pipeline.webhooks.client import EndpointClient
from pipeline.webhooks.endpoints import NO_LEASE, retry_now
from pipeline.webhooks.signing import secrets_of
from templates_store.base.orm import Json, row, upsert

FIRST_WINDOW = 4
READ_AT_ONCE = 500
# Both saving and looking for more happen this often. What was accepted since the last save goes again after a crash.
STEP_SECONDS = 0.25
log = logging.getLogger(__name__)


def _lease_length(service: Service) -> timedelta:
    return max(service.settings.lease, timedelta(seconds=STEP_SECONDS * 8))


def lease_end(service: Service) -> datetime:
    return clock.now() + _lease_length(service)


class Turn:
    """`webhook` has just been leased. The turn ends when nothing is due, the endpoint must rest, or staff change it."""

    def __init__(self, service: Service, webhook: Webhook, stop: threading.Event) -> None:
        self._service, self._webhook, self._stop = service, webhook, stop
        self._secrets = secrets_of(webhook, service.signing_keys)
        # Twice the mail's, so that an endpoint as quick as the provider keeps up with a worker and can catch up.
        self._widest = service.settings.send_window * 2
        self._window = 1 if pacing.is_down(webhook) else min(FIRST_WINDOW, self._widest)
        self._read_to = self._saved_read_to = webhook.position
        self._read_at = self._saved_at = time.monotonic()
        self._is_ending, self._has_more = False, True
        # Each change with its attempt's number.
        self._waiting: deque[tuple[Change, int]] = deque()
        self._in_flight: dict[int, int] = {}
        self._answered: SimpleQueue[Future[Attempt]] = SimpleQueue()
        self._unsaved: list[Attempt] = []
        self._unwanted: set[int] = set()
        self._health: Json = {}
        self._has_recovered = False

    def run(self) -> None:
        client = EndpointClient(self._webhook.url, self._service.settings.webhook_hosts)
        with closing(client), ThreadPoolExecutor(self._widest, f"webhook-{self._webhook.key}") as pool:
            while True:
                if self._may_start() and not self._waiting and (self._has_more or not self._until_next_read()):
                    self._read()
                while self._may_start() and self._waiting and len(self._in_flight) < self._window:
                    change, number = self._waiting.popleft()
                    self._in_flight[change.position] = number
                    posted = pool.submit(make_attempt, client, self._secrets, change, number)
                    posted.add_done_callback(self._answered.put)
                if self._in_flight:
                    self._collect()
                elif not (self._may_start() and (self._waiting or self._has_more or self._await_more())):
                    break
                if self._must_save():
                    self._save()
        self._save(is_last=True)

    def _must_save(self) -> bool:
        """An endpoint that hangs gives no news. Only its lease is renewed, since on SQLite each write delays mail."""
        has_news = self._unsaved or self._unwanted or self._read_to != self._saved_read_to
        pause = STEP_SECONDS if has_news else _lease_length(self._service).total_seconds() / 4
        return time.monotonic() - self._saved_at >= pause

    def _may_start(self) -> bool:
        rests = pacing.is_resting(self._webhook, clock.now())
        return not (self._is_ending or self._stop.is_set() or self._webhook.off_at or rests)

    def _until_next_read(self) -> float:
        return max(self._read_at + STEP_SECONDS - time.monotonic(), 0)

    def _await_more(self) -> bool:
        """While changes keep coming, the turn goes on, and so keeps its connections and its window."""
        with self._service.db.autocommit() as conn:
            if not conn.scalar(select(HAS_PENDING)):
                return False
        time.sleep(self._until_next_read())
        return True

    def _read(self) -> None:
        """New changes go first, so that those the endpoint always refuses cannot keep the rest from it."""
        self._read_at, db, limit = time.monotonic(), self._service.db, min(self._window * 8, READ_AT_ONCE)
        more_pending = place_pending(db)
        with db.read() as conn:
            retries, head = self._due_retries(conn, limit), read_bounds(conn).head
            fresh, self._read_to = changes_after(conn, self._read_to, head, self._webhook.types, limit)
            retried = changes_at(conn, retries)
        self._waiting.extend((each, 1) for each in fresh)
        for each in retried:
            if not self._webhook.types or each.type in self._webhook.types:
                self._waiting.append((each, retries[each.position] + 1))
            else:
                # The endpoint has stopped taking this type since it failed.
                self._unwanted.add(each.position)
        self._has_more = more_pending or limit in (len(fresh), len(retried))

    def _due_retries(self, conn: Connection, limit: int) -> dict[int, int]:
        """The attempts so far, by position. One that a crash has left beyond the position is read as new instead."""
        busy = [*self._in_flight, *self._unwanted, *(each.change.position for each in self._unsaved)]
        due = select(WebhookRetry.position, WebhookRetry.attempts).where(
            WebhookRetry.webhook_key == self._webhook.key,
            WebhookRetry.due_at <= clock.now(),
            WebhookRetry.position <= self._read_to,
            WebhookRetry.position.not_in(busy),
        )
        return {each.position: each.attempts for each in conn.execute(due.order_by(WebhookRetry.due_at).limit(limit))}

    def _collect(self) -> None:
        with suppress(Empty):
            self._note(self._answered.get(timeout=STEP_SECONDS).result())
            while True:
                self._note(self._answered.get_nowait().result())

    def _note(self, attempt: Attempt) -> None:
        del self._in_flight[attempt.change.position]
        self._unsaved.append(attempt)
        now, before, is_accepted = clock.now(), self._webhook, attempt.answer.is_accepted
        self._has_recovered |= is_accepted and pacing.has_failed_long(before, now)
        self._health |= pacing.health_after(before, attempt.answer, now, self._service.settings.retry_delays[0])
        self._webhook = before.with_values(self._health)
        # As TCP does: an endpoint that cannot take so many at once soon gets fewer.
        self._window = min(self._window + 1, self._widest) if is_accepted else max(self._window // 2, 1)

    def _position(self) -> int:
        """Up to here, every first attempt has its answer."""
        unanswered = [position for position, number in self._in_flight.items() if number == 1]
        unanswered += [change.position for change, number in self._waiting if number == 1]
        return min(unanswered, default=self._read_to + 1) - 1

    def _save(self, *, is_last: bool = False) -> None:
        ours, position = self._webhook, self._position()
        attempts, self._unsaved, self._saved_at = self._unsaved, [], time.monotonic()
        unwanted, self._unwanted, self._saved_read_to = self._unwanted, set(), self._read_to
        with self._service.db.write() as conn:
            stored = row(conn, select(Webhook).filter_by(key=ours.key, lease=ours.lease).with_for_update())
            if stored is None:
                # It was deleted, sent back to an earlier point, or taken over by another worker.
                self._is_ending = True
                return
            values: Json = dict(NO_LEASE) if is_last else {"lease_until": lease_end(self._service)}
            values["position"] = max(position, stored.position)
            if stored.revision == ours.revision:
                values |= self._health
                _drop_retries(conn, ours.key, unwanted)
            else:
                self._is_ending = True
            conn.execute(update(Webhook).filter_by(key=ours.key).values(values))
            self._save_retries(conn, attempts)
            log_attempts(conn, ours.key, attempts)
        if values.get("off_at") and not stored.off_at:
            log.warning("The webhook %s answered 410, and is switched off", ours.key)
        self._health = {}
        if ours.former_secret:
            self._secrets = secrets_of(ours, self._service.signing_keys)

    def _save_retries(self, conn: Connection, attempts: list[Attempt]) -> None:
        key, now, delays = self._webhook.key, clock.now(), self._service.settings.retry_delays
        if self._has_recovered:
            retry_now(conn, key)
            self._has_recovered = False
        # Also after a first attempt: a crash or a resend may have left a retry beyond the position.
        _drop_retries(conn, key, [each.change.position for each in attempts if each.answer.is_accepted])
        # The purge may have dropped a change while it was being tried, and its retry would stay due for ever.
        trimmed = read_bounds(conn).trimmed if attempts else 0
        failed = [
            {"webhook_key": key, "position": each.change.position, "attempts": each.number}
            | {"first_failed_at": each.at, "due_at": now + pacing.retry_delay(each.number, delays)}
            for each in attempts
            if not each.answer.is_accepted and each.change.position > trimmed
        ]
        if failed:
            new = upsert(conn, WebhookRetry)
            later = {"attempts": new.excluded.attempts, "due_at": new.excluded.due_at}
            conn.execute(new.on_conflict_do_update(index_elements=["webhook_key", "position"], set_=later), failed)


def _drop_retries(conn: Connection, key: str, positions: Collection[int]) -> None:
    if positions:
        conn.execute(delete(WebhookRetry).filter_by(webhook_key=key).where(WebhookRetry.position.in_(positions)))
