"""Validates, creates, updates and finds recipients."""

import json
import secrets
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field
from sqlalchemy import Connection, bindparam, insert, select, update

from pipeline.base import clock
from pipeline.base.addresses import Address, parse_email, parse_phone, search_key
from pipeline.base.clock import ZoneName
from pipeline.base.inserting import insert_missing
from pipeline.feed.entries import record_preferences_changed
from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.aliases import refuse_alias, resolve_aliases
from pipeline.recipients.erased_addresses import clear_erased
from pipeline.recipients.opt_outs import find_opt_outs, refused_choices, with_refusals
from templates_store.base.errors import Invalid, NotFound
from templates_store.base.few_errors import FewUnknownFields
from templates_store.base.orm import Json, among
from templates_store.base.prepared import Prepared
from templates_store.documents.channels import ADDRESS_FIELDS
from templates_store.documents.document import Locale

ATTRIBUTES_LIMIT = 64 * 1024

_TABLE = Recipient.metadata.tables["recipients"]
_NAMED = select(Recipient).where(among(Recipient.id, "ids"))
_BY_IDS = Prepared(Recipient, _NAMED.order_by(Recipient.id))
_LOCKED = Prepared(Recipient, _NAMED.order_by(Recipient.id).with_for_update(key_share=True))
_HELD = Prepared(Recipient, _NAMED.order_by(Recipient.id).with_for_update(read=True, key_share=True))
_UPDATE = update(_TABLE).where(_TABLE.c.id == bindparam("recipient_id"))
_EMPTY = dict.fromkeys(
    ("email", "email_key", "phone", "phone_key", "name", "name_key", "surname_key", "locale", "timezone")
)


def _id_as_text(value: Any) -> Any:
    return str(value) if isinstance(value, int) and not isinstance(value, bool) else value


def _small(attributes: Json) -> Json:
    if len(json.dumps(attributes, ensure_ascii=False).encode()) > ATTRIBUTES_LIMIT:
        raise ValueError("is over the limit of 64 KB")
    return attributes


IdText = Annotated[str, Field(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]
RecipientId = Annotated[IdText, BeforeValidator(_id_as_text, json_schema_input_type=IdText | int)]
NoneIfBlank = BeforeValidator(lambda value: None if isinstance(value, str) and not value.strip() else value)


class Profile(FewUnknownFields):
    """Fields left out are kept; null clears one."""

    model_config = ConfigDict(extra="forbid")

    email: Annotated[str | None, NoneIfBlank] = None
    phone: Annotated[str | None, NoneIfBlank] = None
    name: str | None = Field(None, max_length=500)
    locale: Annotated[Locale | None, NoneIfBlank] = None
    timezone: Annotated[ZoneName | None, NoneIfBlank] = None
    attributes: Annotated[Json, AfterValidator(_small)] | None = None

    @cached_property
    def addresses(self) -> dict[str, Address]:
        """The addresses given, by field."""
        given = (("email", self.email, parse_email), ("phone", self.phone, parse_phone))
        return {field: parse(text) for field, text, parse in given if text is not None}


class Person(Profile):
    id: RecipientId


@dataclass(frozen=True)
class Origin:
    """Who makes a change, and through what: `api`, `event`, `import`, `staff`, `preference_centre`…"""

    actor: str
    way: str
    note: str = ""
    message_id: str | None = None
    """The message whose link the recipient followed."""
    template_key: str | None = None
    """That message's template, unless the message was purged by then."""


def checked_id(field: str, text: str) -> str:
    """Validates a recipient's id or a topic's key that comes in a path or a form."""
    if not 0 < len(text) <= 255:
        raise Invalid.field(field, "use 1 to 255 characters")
    return text


def find_recipients(conn: Connection, ids: Iterable[str], *, lock: bool = False) -> dict[str, Recipient]:
    query, ids = _LOCKED if lock else _BY_IDS, set(ids)
    return {found.id: found for found in query.run(conn, {"ids": ids})} if ids else {}


def hold_recipients(conn: Connection, ids: Iterable[str]) -> dict[str, Recipient]:
    """Finds them, and makes a merge or an erasure of any of them wait for this transaction, though no other change."""
    ids = set(ids)
    return {found.id: found for found in _HELD.run(conn, {"ids": ids})} if ids else {}


def get_recipient(conn: Connection, recipient_id: str, *, lock: bool = False) -> Recipient:
    if found := find_recipients(conn, [recipient_id], lock=lock):
        return found[recipient_id]
    if present := resolve_aliases(conn, [recipient_id]).get(recipient_id):
        raise NotFound(f"The recipient {recipient_id!r} was merged into {present!r}.", {"merged_into": present})
    raise NotFound(f"There is no recipient {recipient_id!r}.")


def address_keys(conn: Connection, recipient: Recipient) -> list[str]:
    """The keys of a recipient's present addresses, followed by those of their former ones."""
    former = conn.scalars(select(RecipientChange.former_key).filter_by(recipient_id=recipient.id).distinct())
    return list(dict.fromkeys(filter(None, (recipient.email_key, recipient.phone_key, *former))))


def put_recipient(conn: Connection, person: Person, origin: Origin) -> Recipient:
    """Unlike `save_people`, refuses an unusable address and the id of a merged recipient."""
    for field, address in person.addresses.items():
        if address.key is None:
            raise Invalid.field(field, address.problem)
    if save_people(conn, [person], origin):
        refuse_alias(conn, person.id)
    return get_recipient(conn, person.id)


def save_people(
    conn: Connection, people: Sequence[Person], origin: Origin, before_insert: Callable[[], None] | None = None
) -> dict[str, str]:
    """Creates or updates each. An unusable address is kept as given, but never replaces a usable one.

    An id that was merged away changes nothing, so that its holder cannot redirect the remaining recipient's mail.
    Returns those ids, each with the id of the recipient it now names. `before_insert` lets an import use the time
    that the database takes over the new ones.
    """
    now = clock.now()
    wanted: dict[str, Json] = {}
    for person in people:
        wanted.setdefault(person.id, {}).update(_columns(person))
    present = find_recipients(conn, wanted)
    aliases = resolve_aliases(conn, wanted.keys() - present.keys())
    if new := sorted(wanted.keys() - present.keys() - aliases.keys()):
        # Another call may be creating the same person; whoever comes second updates instead.
        raced = set(new) - _create(conn, {each: wanted[each] for each in new}, now, before_insert)
        present |= find_recipients(conn, raced)
    news = {each: _differences(present[each], wanted[each]) for each in present}
    if outdated := [each for each in present if news[each]]:
        _update(conn, find_recipients(conn, outdated, lock=True).values(), wanted, origin, now)
    if origin.way != "import":
        clear_erased(
            conn, (key for each in wanted.keys() - aliases.keys() for key in _keys_in(news.get(each, wanted[each])))
        )
    return aliases


def create_people(conn: Connection, people: Sequence[Person]) -> None:
    """Creates those who do not exist, and changes nobody. The caller has made sure that no id was merged away."""
    if wanted := {person.id: _columns(person) for person in reversed(people)}:
        created = _create(conn, dict(sorted(wanted.items())), clock.now())
        clear_erased(conn, (key for each in created for key in _keys_in(wanted[each])))


def _columns(person: Person) -> Json:
    columns = {name: getattr(person, name) for name in person.model_fields_set - {"id"}}
    for field in columns.keys() & ADDRESS_FIELDS.values():
        address = person.addresses.get(field)
        columns[field], columns[f"{field}_key"] = (address.text, address.key) if address else (None, None)
    if "name" in columns:
        key = search_key(person.name or "")
        given, _, surname = key.rpartition(" ")
        columns["name_key"], columns["surname_key"] = key or None, f"{surname} {given}" if given else None
    if "attributes" in columns:
        columns["attributes"] = person.attributes or {}
    return columns


def _create(
    conn: Connection, wanted: dict[str, Json], now: datetime, before_insert: Callable[[], None] | None = None
) -> set[str]:
    common: Json = {**_EMPTY, "attributes": {}, "preferences": {}, "created_at": now}
    values = [
        {**common, "id": each, "id_key": _id_key(each), "handle": secrets.token_hex(12), **columns}
        for each, columns in wanted.items()
    ]
    if before_insert:
        before_insert()
    return set(insert_missing(conn, Recipient, values, Recipient.id))


def _id_key(recipient_id: str) -> str | None:
    key = search_key(recipient_id)
    return None if key == recipient_id else key


def _keys_in(columns: Json) -> list[str]:
    return [key for field in ADDRESS_FIELDS.values() if (key := columns.get(f"{field}_key"))]


def _differences(recipient: Recipient, wanted: Json) -> Json:
    different = {name: value for name, value in wanted.items() if getattr(recipient, name) != value}
    for field in ADDRESS_FIELDS.values():
        if wanted.get(field) and not wanted[f"{field}_key"] and getattr(recipient, f"{field}_key"):
            del different[field], different[f"{field}_key"]
    return different


def _update(
    conn: Connection, recipients: Collection[Recipient], wanted: dict[str, Json], origin: Origin, now: datetime
) -> None:
    updates, changes = [], []
    for recipient in recipients:
        different = _differences(recipient, wanted[recipient.id])
        kept = {name: getattr(recipient, name) for name in (*_EMPTY, "attributes")}
        updates.append({"recipient_id": recipient.id, **kept, **different})
        changes += [
            {
                "recipient_id": recipient.id,
                "at": now,
                "field": field,
                "change": {"old": kept[field], "new": different[field]},
                "former_key": kept[f"{field}_key"],
                **vars(origin),
            }
            for field in ADDRESS_FIELDS.values()
            if field in different
        ]
    if updates:
        conn.execute(_UPDATE, updates)
    if changes:
        conn.execute(insert(RecipientChange), changes)
        _keep_refusals(conn, recipients, [(each["recipient_id"], each["former_key"]) for each in changes])
        _record_new_refusals(conn, recipients, {each["recipient_id"]: each for each in updates})


def _keep_refusals(
    conn: Connection, recipients: Iterable[Recipient], former_keys: list[tuple[str, str | None]]
) -> None:
    """Copies the opt-outs of former addresses into each person's own choices, so that a move subscribes nobody."""
    opt_outs = find_opt_outs(conn, former_keys)
    for recipient in (each for each in recipients if each.id in opt_outs):
        preferences = with_refusals(recipient.preferences, (each.choice for each in opt_outs[recipient.id]))
        conn.execute(update(Recipient).where(Recipient.id == recipient.id).values(preferences=preferences))


def _record_new_refusals(conn: Connection, recipients: Collection[Recipient], updates: dict[str, Json]) -> None:
    """Whoever moves to an address that has unsubscribed comes under its opt-outs, and the feed must say so."""
    former = {each.id: _keys_in(vars(each)) for each in recipients}
    taken_up = [(each, key) for each in former for key in _keys_in(updates[each]) if key not in former[each]]
    if not (new := find_opt_outs(conn, taken_up)):
        return
    held = find_opt_outs(conn, [(each, key) for each in new for key in former[each]])
    handles = []
    for recipient in (each for each in recipients if each.id in new):
        refused = {*refused_choices(recipient.preferences), *(each.choice for each in held.get(recipient.id, ()))}
        if any(each.choice not in refused for each in new[recipient.id]):
            handles.append(recipient.handle)
    record_preferences_changed(conn, handles)
