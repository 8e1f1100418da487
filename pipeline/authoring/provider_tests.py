"""Sends a test through one provider, past the queue, its circuit and any failover."""

from sqlalchemy import Connection, select, update

from pipeline.authoring.allowance import require_allowance
from pipeline.authoring.editing.test_delivery import Destination, outbound_test
from pipeline.base import clock
from pipeline.base.db import storable
from pipeline.models.provider_tests import ProviderTest
from pipeline.providers.protocol import Provider
from pipeline.runtime import audit, labels
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.tracking.provider_tests import note_test_receipts
from templates_store.base.orm import Json, rows, upsert


def latest_tests(conn: Connection) -> dict[tuple[str, str], ProviderTest]:
    """By channel and provider."""
    return {(each.channel, each.provider): each for each in rows(conn, select(ProviderTest))}


def send_provider_test(service: Service, provider: Provider, to: Destination, actor: str) -> None:
    """`to` must be verified on a staff account, and be one that this provider reaches."""
    label = labels.PROVIDERS[provider.name]
    heading, text = "A test from Zvonek", f"This test went through {label}. Nothing needs to be done about it."
    fields = {"subject": heading, "html": f"<p>{text}</p>", "text": text, "title": heading, "body": text}
    outbound = outbound_test(service, to, fields)
    values: Json = {"id": outbound.id, "actor": actor, "sent_to": to.described, "sent_at": clock.now()}
    values |= {"outcome": None, "detail": "", "provider_key": None, "receipts": {}}
    # Stored first, since a receipt may overtake the provider's answer.
    with service.db.write() as conn:
        require_allowance(conn, actor, Action.PROVIDER_TESTED)
        new = upsert(conn, ProviderTest).values(channel=to.channel, provider=provider.name, **values)
        conn.execute(new.on_conflict_do_update(index_elements=["channel", "provider"], set_=values))
        audit.record(conn, actor, Action.PROVIDER_TESTED, label, to=to.owner)
    result = provider.send(outbound)
    answer = {"outcome": result.outcome, "detail": storable(result.detail, 1000)}
    answer |= {"provider_key": result.provider_id.lower()[:320]} if result.provider_id else {}
    with service.db.write() as conn:
        conn.execute(update(ProviderTest).where(ProviderTest.id == outbound.id).values(answer))
        note_test_receipts(conn, [provider.name], result.receipts, clock.now())
