"""Remembers which addresses were erased, without storing them.

An address counts as erased from its last holder's erasure until the app gives it to a recipient again. Until then an
import refuses it, and a late bounce or complaint is stored without it.
"""

import hmac
import secrets
from collections.abc import Collection, Iterable

from sqlalchemy import Connection, delete, select, text, update

from pipeline.base.addresses import address_hash
from pipeline.models.privacy import ErasedAddress, ErasureKey
from pipeline.models.recipients import Recipient
from pipeline.models.tracking import Suppression
from templates_store.base.orm import among, upsert

_KEY = select(ErasureKey.secret)
_THESE = among(ErasedAddress.keyed_hash, "hashes")
# The first half of the advisory locks' number, which sets them apart from other such locks in the database.
_LOCK_CLASS = 0x7A766572


def erased_among(conn: Connection, keys: Iterable[str]) -> set[str]:
    """Returns those of these address keys that are erased. At most two queries, for any number of keys."""
    if not (by_hash := _by_keyed_hash(conn, keys)):
        return set()
    return {by_hash[each] for each in conn.scalars(select(ErasedAddress.keyed_hash).where(_THESE), {"hashes": by_hash})}


def not_in_use(conn: Connection, keys: Collection[str]) -> set[str]:
    """Returns those of these address keys that no recipient has now."""
    columns = (Recipient.email_key, Recipient.phone_key)
    held = {key for each in columns for key in conn.scalars(select(each).where(among(each, "keys")), {"keys": keys})}
    return {key for key in keys if key not in held}


def record_erased(conn: Connection, keys: Collection[str]) -> None:
    """Call it before removing the addresses from other tables: it waits for transactions in `hold_erasures`."""
    if not keys:
        return
    conn.execute(upsert(conn, ErasureKey).values(id=1, secret=secrets.token_hex(32)).on_conflict_do_nothing())
    _lock(conn, keys, shared=False)
    values = [{"keyed_hash": each} for each in sorted(_by_keyed_hash(conn, keys))]
    conn.execute(upsert(conn, ErasedAddress).on_conflict_do_nothing(), values)


def clear_erased(conn: Connection, keys: Iterable[str]) -> None:
    """For addresses that the app has just given to a recipient. Their suppressions show the address again."""
    if not (by_hash := _by_keyed_hash(conn, keys)):
        return
    cleared = conn.scalars(delete(ErasedAddress).where(_THESE).returning(ErasedAddress.keyed_hash), {"hashes": by_hash})
    for key in sorted(by_hash[each] for each in cleared.all()):
        conn.execute(update(Suppression).where(Suppression.address_hash == address_hash(key)).values(address=key))


def hold_erasures(conn: Connection, keys: Collection[str]) -> None:
    """Makes an erasure of these addresses wait for this transaction, so that it sees what the transaction stores."""
    _lock(conn, keys, shared=True)


def _lock(conn: Connection, keys: Collection[str], *, shared: bool) -> None:
    # SQLite has one writer at a time. On PostgreSQL addresses share 64 locks, since its lock table is small.
    if keys and conn.dialect.name == "postgresql":
        take = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
        numbers = sorted({int(address_hash(key)[:2], 16) % 64 for key in keys})
        in_order = f"SELECT {take}({_LOCK_CLASS}, number) FROM unnest(CAST(:numbers AS integer[])) AS number"
        conn.execute(text(in_order), {"numbers": numbers})


def _by_keyed_hash(conn: Connection, keys: Iterable[str]) -> dict[str, str]:
    """Empty if nobody was ever erased."""
    if not (keys := set(keys)) or not (secret := conn.scalar(_KEY)):
        return {}
    return {hmac.digest(secret.encode(), address_hash(key).encode(), "sha256").hex(): key for key in keys}
