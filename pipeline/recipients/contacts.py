"""Reads what a fan-out needs of recipients, which leaves out their attributes and preferences."""

from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Connection, Text, cast, func, select

from pipeline.models.recipients import Recipient
from templates_store.base.orm import among
from templates_store.base.prepared import Prepared


class Contact(NamedTuple):
    id: str
    email: str | None
    email_key: str | None
    phone: str | None
    phone_key: str | None
    timezone: str | None
    attribute_bytes: int


_SIZE = func.length(cast(Recipient.attributes, Text)).label("attribute_bytes")
_NAMED = (
    select(*(getattr(Recipient, name) for name in Contact._fields[:-1]), _SIZE)
    .where(among(Recipient.id, "ids"))
    .order_by(Recipient.id)
)
_FIND = Prepared(Contact, _NAMED)
_HOLD = Prepared(Contact, _NAMED.with_for_update(read=True, key_share=True))


def find_contacts(conn: Connection, ids: Iterable[str], *, hold: bool) -> dict[str, Contact]:
    """With `hold`, a merge or an erasure of any of them waits for this transaction, though no other change does."""
    ids = set(ids)
    return {found.id: found for found in (_HOLD if hold else _FIND).run(conn, {"ids": ids})} if ids else {}
