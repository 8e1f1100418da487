"""Applies the receipts that an app posts for a service that Zvonek has no webhook for."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from pipeline.base import clock
from pipeline.base.db import batches
from pipeline.models.messages import Message
from pipeline.providers.event_fields import site_of
from pipeline.providers.protocol import Receipt
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.runtime.service import Service
from pipeline.tracking.receipts import receive
from templates_store.base.orm import among

PostedKind = Literal["delivered", "hard_bounce", "soft_bounce", "blocked", "complained", "opened", "clicked"]


class PostedReceipt(NamedTuple):
    message_id: str | None
    provider_id: str | None
    """Used only without `message_id`."""
    kind: PostedKind
    at: datetime | None
    detail: str


class _Sent(NamedTuple):
    id: str
    provider: str
    provider_key: str | None
    attempts: int


def apply_posted(service: Service, posted: Sequence[PostedReceipt]) -> int:
    """Returns how many found their message. Each counts as a receipt from the provider that carried it."""
    by_provider: dict[str, list[Receipt]] = defaultdict(list)
    with service.db.read() as conn:
        for batch in batches(posted):
            for each, message in zip(batch, _messages_of(conn, batch), strict=True):
                if message:
                    by_provider[message.provider].append(_receipt(each, message))
    for provider, receipts in by_provider.items():
        receive(service, provider, receipts)
    return sum(map(len, by_provider.values()))


def _messages_of(conn: Connection, posted: Sequence[PostedReceipt]) -> list[_Sent | None]:
    """A receipt outranks what we know, so none may reach a message that no provider was ever given."""
    keys = [None if each.message_id else (each.provider_id or "").strip("<>").lower() for each in posted]
    # A relay may use an id again, and then it names neither message.
    alone = select(func.min(Message.id)).where(among(Message.provider_key, "keys"), Message.provider_key.is_not(None))
    alone = alone.group_by(Message.provider_key).having(func.count() == 1)
    keyed = conn.scalars(alone, {"keys": list(filter(None, keys))}).all()
    sent = select(Message.id, Message.provider, Message.provider_key, Message.attempts).where(
        among(Message.id, "ids"), Message.attempts > 0, Message.provider.in_(PROVIDER_SPECS)
    )
    ids = [*keyed, *(each.message_id for each in posted if each.message_id)]
    by_id = {each.id: _Sent._make(each) for each in conn.execute(sent, {"ids": ids})}
    by_key = {by_id[each].provider_key: by_id[each] for each in keyed if each in by_id}
    return [
        by_id.get(each.message_id) if each.message_id else by_key.get(key)
        for each, key in zip(posted, keys, strict=True)
    ]


def _receipt(posted: PostedReceipt, message: _Sent) -> Receipt:
    now = clock.now()
    return Receipt(
        # Without a time, a repeat cannot be told from a second report, so there is one of a kind for each attempt.
        id=f"posted {message.id} {posted.kind} {posted.at or message.attempts}",
        kind=posted.kind,
        at=min(posted.at or now, now),
        message_id=message.id,
        detail=site_of(posted.detail) if posted.kind == "clicked" else posted.detail,
    )
