"""Opt-outs that hold for an address, whoever has it. They are stored under its hash, so they outlive an erasure.

What is in force for a recipient is their own choices together with the opt-outs of their addresses, less those from
which they are exempt. A recipient becomes exempt by saying yes, and stays so until the address unsubscribes again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, and_, delete, or_, select

from pipeline.base import clock
from pipeline.base.addresses import address_hash
from pipeline.feed.entries import record_preferences_changed
from pipeline.models.privacy import AddressOptOut, OptOutExemption
from pipeline.models.recipients import Recipient
from templates_store.base.orm import Json, among, rows, upsert
from templates_store.base.prepared import Prepared

ERASURE = "erasure"
"""The `way` of an opt-out that was kept when its recipient was erased."""

Choice = tuple[str, str]
"""A category and a channel, either of which may be `*`."""

_KEY = ("address_hash", "category", "channel")
_IS_ITS_EXEMPTION = and_(*(getattr(OptOutExemption, name) == getattr(AddressOptOut, name) for name in _KEY))


class _OptOutWithExemption(NamedTuple):
    address_hash: str
    category: str
    channel: str
    at: datetime
    way: str
    recipient_id: str | None


_WITH_EXEMPTIONS = Prepared(
    _OptOutWithExemption,
    select(
        AddressOptOut.address_hash,
        AddressOptOut.category,
        AddressOptOut.channel,
        AddressOptOut.at,
        AddressOptOut.way,
        OptOutExemption.recipient_id,
    )
    .outerjoin(OptOutExemption, and_(_IS_ITS_EXEMPTION, among(OptOutExemption.recipient_id, "ids")))
    .where(among(AddressOptOut.address_hash, "hashes")),
)


class OptOut(NamedTuple):
    address_key: str
    category: str
    channel: str
    at: datetime
    way: str

    @property
    def choice(self) -> Choice:
        return self.category, self.channel


def find_opt_outs(conn: Connection, addresses: Iterable[tuple[str, str | None]]) -> dict[str, list[OptOut]]:
    """Takes pairs of a recipient id and an address key. Returns the opt-outs that cover each recipient there."""
    holders: dict[str, set[str]] = defaultdict(set)
    for recipient_id, key in addresses:
        if key:
            holders[key].add(recipient_id)
    if not holders:
        return {}
    keys = {address_hash(key): key for key in holders}
    exempt: dict[OptOut, set[str | None]] = defaultdict(set)
    for each in _WITH_EXEMPTIONS.run(conn, {"hashes": keys, "ids": set[str]().union(*holders.values())}):
        exempt[OptOut(keys[each.address_hash], each.category, each.channel, each.at, each.way)].add(each.recipient_id)
    found: dict[str, list[OptOut]] = defaultdict(list)
    for opt_out in sorted(exempt):
        for recipient_id in holders[opt_out.address_key] - exempt[opt_out]:
            found[recipient_id].append(opt_out)
    return dict(found)


def opt_outs_of(conn: Connection, recipient: Recipient) -> list[OptOut]:
    """Returns the opt-outs that cover the recipient through their present addresses."""
    addresses = [(recipient.id, recipient.email_key), (recipient.id, recipient.phone_key)]
    return find_opt_outs(conn, addresses).get(recipient.id, [])


def preferences_in_force(conn: Connection, recipient: Recipient) -> Json:
    return with_refusals(recipient.preferences, (each.choice for each in opt_outs_of(conn, recipient)))


def refused_choices(preferences: Json) -> list[Choice]:
    choices: Mapping[str, Json] = preferences.get("choices") or {}
    return [(name, channel) for name, each in choices.items() for channel in each or {} if each[channel] is False]


def with_refusals(preferences: Json, refused: Iterable[Choice]) -> Json:
    """Returns a copy of the preferences in which these choices are off."""
    choices = dict(preferences.get("choices", {}))
    for category, channel in refused:
        choices[category] = choices.get(category, {}) | {channel: False}
    return preferences | {"choices": choices} if choices else preferences


def record_opt_outs(conn: Connection, recipient_id: str, refused: Iterable[tuple[str, Choice]], way: str) -> None:
    """Records that a recipient unsubscribed each address key from a choice. It overrules every earlier yes there.

    The caller stores the same refusal among the recipient's own choices, so the recipient needs no cover from it.
    """
    now, refused = clock.now(), set(refused)
    record_preferences_changed(conn, _newly_covered(conn, recipient_id, refused))
    for key, choice in sorted(refused):
        place = _place(key, choice)
        new = upsert(conn, AddressOptOut).values(**place, at=now, way=way)
        conn.execute(new.on_conflict_do_update(index_elements=_KEY, set_={"at": now, "way": way}))
        conn.execute(delete(OptOutExemption).filter_by(**place))
        _exempt(conn, [place | {"recipient_id": recipient_id}])


def _newly_covered(conn: Connection, recipient_id: str, refused: Collection[tuple[str, Choice]]) -> set[str]:
    """The handles of the other holders of these addresses, for whom one of the refusals is not yet in force."""
    if not (keys := {key for key, _ in refused}):
        return set()
    holds_one = or_(Recipient.email_key.in_(keys), Recipient.phone_key.in_(keys))
    others = rows(conn, select(Recipient).where(holds_one, Recipient.id != recipient_id))
    opt_outs = find_opt_outs(conn, [(each.id, key) for each in others for key in (each.email_key, each.phone_key)])
    return {
        each.handle
        for each in others
        for key, choice in refused
        if key in (each.email_key, each.phone_key)
        and choice not in refused_choices(each.preferences)
        and all(held.choice != choice for held in opt_outs.get(each.id, ()))
    }


def exempt_from(conn: Connection, recipient_id: str, opt_outs: Iterable[OptOut]) -> None:
    _exempt(conn, [_place(each.address_key, each.choice) | {"recipient_id": recipient_id} for each in opt_outs])


def keep_opt_outs(conn: Connection, keys: Collection[str], preferences: Json) -> None:
    """Keeps the refusals of an erased recipient for whoever takes up one of their addresses later.

    Nothing changes for those who have the address now, since an erasure is not a new refusal.
    """
    if not (refused := refused_choices(preferences)):
        return
    now = clock.now()
    for key in sorted(keys):
        new = upsert(conn, AddressOptOut).values([_place(key, each) | {"at": now, "way": ERASURE} for each in refused])
        added = conn.execute(new.on_conflict_do_nothing().returning(AddressOptOut.category, AddressOptOut.channel))
        places = [_place(key, (category, channel)) for category, channel in added]
        for holder in conn.scalars(
            select(Recipient.id).where(or_(Recipient.email_key == key, Recipient.phone_key == key))
        ).all():
            _exempt(conn, [place | {"recipient_id": holder} for place in places])


def _place(key: str, choice: Choice) -> Json:
    return dict(zip(_KEY, (address_hash(key), *choice), strict=True))


def _exempt(conn: Connection, exemptions: list[Json]) -> None:
    if exemptions:
        conn.execute(upsert(conn, OptOutExemption).on_conflict_do_nothing(), exemptions)
