"""STOP and START, as people text them to our number."""

import hashlib

from sqlalchemy import Connection, select

from pipeline import clock
from pipeline.addresses import address_hash, parse_phone
from pipeline.models.tracking import Receipt, Suppression
from pipeline.providers.twilio_codes import REPLIED_STOP
from pipeline.providers.twilio_events import Wish
from pipeline.tracking.suppressions import Evidence, lift_suppression, suppress
from templates_store.orm import upsert


def obey_reply(conn: Connection, provider: str, reply_id: str, number: str, wish: Wish) -> None:
    """START lifts only an opt-out: it does not overrule staff or a dead number."""
    key = parse_phone(number).key
    if key is None or not _is_new(conn, provider, reply_id, wish):
        return
    if wish == "stop":
        suppress(conn, key, Evidence("opt_out", clock.now(), provider, REPLIED_STOP))
        return
    reason = select(Suppression.reason).where(Suppression.address_hash == address_hash(key), Suppression.active)
    if conn.scalar(reason.with_for_update()) == "opt_out":
        lift_suppression(conn, key, "They replied START.", provider)


def _is_new(conn: Connection, provider: str, reply_id: str, wish: Wish) -> bool:
    """A signature has no date, so an old START that comes again must not undo a later STOP."""
    now, receipt_id = clock.now(), hashlib.sha256(f"{provider} reply {reply_id}".encode()).hexdigest()[:32]
    receipt = upsert(conn, Receipt).values(
        id=receipt_id, provider=provider, kind=wish, detail="", at=now, received_at=now
    )
    return conn.scalar(receipt.on_conflict_do_nothing().returning(Receipt.id)) is not None
