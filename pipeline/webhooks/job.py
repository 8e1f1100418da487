"""The job that gives every endpoint with due work a thread of its own, so that none waits for another."""

import logging
import secrets
import threading
import time
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor, wait

from sqlalchemy import or_, select, update

from pipeline.base import clock
from pipeline.base.db import UNAVAILABLE, mark_as_job
from pipeline.feed.positions import HAS_PENDING
from pipeline.models.feed import FeedBounds, Webhook, WebhookRetry
from pipeline.runtime.due_work import NOW, DueWork
from pipeline.runtime.service import Service
from pipeline.webhooks.endpoints import JOB as JOB
from pipeline.webhooks.endpoints import MOST_ENDPOINTS
from pipeline.webhooks.posting import STEP_SECONDS, Turn, lease_end

log = logging.getLogger(__name__)

_IS_BEHIND = select(FeedBounds.id).where(FeedBounds.head > Webhook.position).exists()
_RETRIES = select(WebhookRetry.position).where(WebhookRetry.webhook_key == Webhook.key)
_IS_DUE = (
    Webhook.off_at.is_(None),
    or_(Webhook.lease_until.is_(None), Webhook.lease_until <= NOW),
    or_(Webhook.resting_until.is_(None), Webhook.resting_until <= NOW),
    or_(HAS_PENDING, _IS_BEHIND, _RETRIES.where(WebhookRetry.due_at <= NOW).exists()),
)
_DUE = select(Webhook.key).where(*_IS_DUE)
IS_DUE = DueWork(_DUE)


def post_due(service: Service, stop: threading.Event) -> None:
    """Returns when no endpoint has due work or `stop` is set, and every request has its answer."""
    turns: dict[str, Future[None]] = {}
    leased_at = time.monotonic() - STEP_SECONDS
    with ThreadPoolExecutor(MOST_ENDPOINTS, "webhooks", mark_as_job) as pool:
        while True:
            turns = {key: turn for key, turn in turns.items() if not turn.done()}
            if not stop.is_set() and (keys := _due_keys(service) - turns.keys()):
                # Under steady traffic something is always due, and turns would follow each other without a break.
                time.sleep(max(leased_at + STEP_SECONDS - time.monotonic(), 0))
                leased_at = time.monotonic()
                turns |= {each.key: pool.submit(_take_turn, service, each, stop) for each in _lease(service, keys)}
            if not turns:
                return
            wait(turns.values(), STEP_SECONDS)


def _due_keys(service: Service) -> set[str]:
    with service.db.autocommit() as conn:
        return set(conn.scalars(_DUE, {"now": clock.now()}))


def _lease(service: Service, keys: Collection[str]) -> list[Webhook]:
    free = select(Webhook.key).where(Webhook.key.in_(keys), *_IS_DUE).with_for_update(of=Webhook, skip_locked=True)
    with service.db.write() as conn:
        leasing = update(Webhook).where(Webhook.key.in_(conn.scalars(free, {"now": clock.now()}).all()))
        leased = leasing.values(lease=secrets.token_hex(8), lease_until=lease_end(service)).returning(Webhook)
        return [Webhook.from_columns(dict(each)) for each in conn.execute(leased).mappings()]


def _take_turn(service: Service, webhook: Webhook, stop: threading.Event) -> None:
    """After a failure the lease runs out, and the next turn starts from what was saved."""
    try:
        Turn(service, webhook, stop).run()
    except UNAVAILABLE:
        log.warning("Posting to the webhook %s waits for the database", webhook.key)
    except Exception:
        log.exception("Posting to the webhook %s failed and will be tried again", webhook.key)
