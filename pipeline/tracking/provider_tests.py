"""Notes the receipts of the tests that staff send from the Providers screen."""

from collections.abc import Collection, Sequence
from datetime import datetime

from sqlalchemy import Connection, select, update

from pipeline.base.db import storable
from pipeline.models.provider_tests import ProviderTest
from pipeline.providers.protocol import Receipt
from templates_store.base.orm import rows


def note_test_receipts(conn: Connection, carriers: Collection[str], strays: Sequence[Receipt], now: datetime) -> None:
    """`strays` are receipts that matched no message, and `carriers` the providers that they may be about."""
    if not strays:
        return
    ids = {each.message_id for each in strays if each.message_id}
    keys = {each.provider_id.lower() for each in strays if each.provider_id}
    theirs = ProviderTest.provider.in_(carriers), ProviderTest.id.in_(ids) | ProviderTest.provider_key.in_(keys)
    for test in rows(conn, select(ProviderTest).where(*theirs).order_by(ProviderTest.id).with_for_update()):
        told = {
            each.kind: {"at": now.isoformat(), "detail": storable(each.detail, 300)}
            for each in strays
            if each.message_id == test.id or (each.provider_id and each.provider_id.lower() == test.provider_key)
        }
        conn.execute(update(ProviderTest).where(ProviderTest.id == test.id).values(receipts=told | test.receipts))
