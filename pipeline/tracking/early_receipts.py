"""Deals with a receipt that overtakes the record of its own send.

A receipt without our id is matched by the provider's, which we store only once the provider has answered. That is the
usual case only for a provider that also reports on a relay's mail. The others return our id with every prompt receipt.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection, exists, select

from pipeline.base.addresses import parse_address
from pipeline.models.messages import Message
from pipeline.providers.protocol import Receipt
from pipeline.runtime.service import Service
from pipeline.tracking.receipt_faults import ReceiptsPutOff
from pipeline.tracking.receipts import carriers_of, receive


def receive_in_turn(service: Service, provider: str, receipts: Sequence[Receipt]) -> None:
    """As `receive`, and also raises ReceiptsPutOff if a receipt may be about a message that is still being sent."""
    early: set[str] = set()
    nameless = [each for each in receipts if each.provider_id and each.address and not each.message_id]
    if nameless and carriers_of(provider) != (provider,):
        with service.db.read() as conn:
            early = {each.id for each in nameless if _may_be_early(conn, provider, each)}
    # It is applied all the same, since it may never come again and must still suppress its address. Under another id,
    # so that it is no repeat if it does.
    receive(
        service, provider, [replace(each, id=f"early {each.id}") if each.id in early else each for each in receipts]
    )
    if early:
        raise ReceiptsPutOff("A receipt may be about a message that is still being sent. Send it again later.")


def _may_be_early(conn: Connection, provider: str, receipt: Receipt) -> bool:
    if not (key := parse_address(receipt.address or "").key):
        return False
    carried = Message.provider.in_(carriers_of(provider))
    is_known = exists().where(carried, Message.provider_key == (receipt.provider_id or "").lower())
    is_in_flight = exists().where(carried, Message.address_key == key, Message.status == "sending")
    return bool(conn.scalar(select(~is_known & is_in_flight)))
