"""Opt-outs outlive an erasure as hashes of the address, so that the next import cannot undo them."""

from collections.abc import Collection, Iterable, Mapping
from datetime import datetime

from sqlalchemy import Connection, bindparam, insert, select, update

from pipeline.addresses import address_hash
from pipeline.db import batches
from pipeline.models.privacy import KeptOptOut
from pipeline.models.recipients import Recipient, RecipientChange
from templates_store.orm import Json, upsert

ADOPTED = "kept_opt_out"
"""The `way` of the change by which a recipient takes them up."""
# Room for both addresses of the largest audience, and under both databases' limits on parameters.
HASHES_AT_ONCE = 20_000

_KEPT = select(KeptOptOut.address_hash, KeptOptOut.choices).where(
    KeptOptOut.address_hash.in_(bindparam("hashes", expanding=True))
)


def keep_opt_outs(conn: Connection, keys: Collection[str], preferences: Json) -> None:
    if not _with_refusals({}, [preferences.get("choices", {})]):
        return
    earlier = _kept(conn, keys)
    for key in sorted(keys):
        choices = _with_refusals(earlier.get(key, {}), [preferences["choices"]])
        new = upsert(conn, KeptOptOut).values(address_hash=address_hash(key), choices=choices)
        conn.execute(new.on_conflict_do_update(index_elements=["address_hash"], set_={"choices": choices}))


def adopt_opt_outs(conn: Connection, new_keys: Mapping[str, Collection[str]], now: datetime) -> None:
    """For the addresses that each recipient has just been given. One query, unless something was kept."""
    kept = _kept(conn, (key for keys in new_keys.values() for key in keys))
    for recipient_id in sorted(each for each, keys in new_keys.items() if kept.keys() & keys):
        this = Recipient.id == recipient_id
        old = conn.scalar(select(Recipient.preferences).where(this).with_for_update(key_share=True))
        if old is None:
            continue
        refused = [kept.get(key, {}) for key in new_keys[recipient_id]]
        new = old | {"choices": _with_refusals(old.get("choices", {}), refused)}
        if new != old:
            conn.execute(update(Recipient).where(this).values(preferences=new))
            change = {"field": "preferences", "change": {"old": old, "new": new}, "actor": "Zvonek", "way": ADOPTED}
            conn.execute(insert(RecipientChange).values(recipient_id=recipient_id, at=now, **change))


def _kept(conn: Connection, keys: Iterable[str]) -> dict[str, Json]:
    by_hash = {address_hash(key): key for key in keys}
    found = (each for hashes in batches(by_hash, HASHES_AT_ONCE) for each in conn.execute(_KEPT, {"hashes": hashes}))
    return {by_hash[hashed]: choices for hashed, choices in found}


def _with_refusals(choices: Json, others: Iterable[Json]) -> Json:
    merged = dict(choices)
    for other in others:
        for category, channels in other.items():
            if refusals := {channel: False for channel, wanted in channels.items() if wanted is False}:
                merged[category] = merged.get(category, {}) | refusals
    return merged
