"""Inbox items."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, insert

from pipeline.models.inbox import InboxItem
from pipeline.service import Service
from templates_store.orm import Json


def add_items(conn: Connection, items: Sequence[Json]) -> None:
    """Runs in the transaction that marks their messages delivered."""
    conn.execute(insert(InboxItem), items)


def announce(service: Service, recipient_ids: Collection[str]) -> None:
    """Runs after the commit that changed these people's inboxes."""
