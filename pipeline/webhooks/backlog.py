"""What an endpoint is still owed, and what it misses when the feed drops old changes."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, update

from pipeline.base import clock
from pipeline.feed.positions import read_bounds
from pipeline.feed.reading import changes_after
from pipeline.models.feed import Webhook, WebhookRetry
from templates_store.base.orm import rows

COUNTED = 1000
# For an endpoint that accepts some changes, but refuses others or takes them too slowly.
LONGEST_DELAY = timedelta(hours=1)


class Backlog(NamedTuple):
    retries: int
    """Changes that were tried and not accepted, counted up to `COUNTED`."""
    first_failed_at: datetime | None
    """When the oldest of those first failed."""
    untried_since: datetime | None
    """The time of the oldest change that has not had an answer yet."""

    @property
    def is_far_behind(self) -> bool:
        return self.untried_since is not None and clock.now() - self.untried_since >= LONGEST_DELAY


def backlog_of(conn: Connection, webhook: Webhook) -> Backlog:
    oldest = select(WebhookRetry.first_failed_at).filter_by(webhook_key=webhook.key).order_by(WebhookRetry.position)
    some = oldest.limit(COUNTED).subquery()
    retries, first_failed_at = conn.execute(select(func.count(), func.min(some.c.first_failed_at))).one()
    untried, _ = changes_after(conn, webhook.position, read_bounds(conn).head, webhook.types, 1)
    return Backlog(retries, first_failed_at, untried[0].timestamp if untried else None)


def give_up_through(conn: Connection, position: int) -> None:
    """Call it before the feed drops the changes up to a position, in the same transaction."""
    for webhook in rows(conn, select(Webhook).order_by(Webhook.key).with_for_update()):
        dropping = delete(WebhookRetry).filter_by(webhook_key=webhook.key).where(WebhookRetry.position <= position)
        untried, _ = changes_after(conn, webhook.position, position, webhook.types, 1)
        missed_at = clock.now() if conn.execute(dropping).rowcount or untried else webhook.missed_at
        values = {"position": max(webhook.position, position), "missed_at": missed_at}
        conn.execute(update(Webhook).filter_by(key=webhook.key).values(values))
