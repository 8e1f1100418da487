"""Imports a batch of rows as recipients."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from pipeline.base.addresses import parse_address
from pipeline.imports.columns import slug
from pipeline.imports.entries import NAME_PARTS, ParsedRecipient, parse_recipient, usable_keys
from pipeline.imports.job import BadRow, ImportJob, RowResult, Twin
from pipeline.imports.opt_outs import inherit_opt_outs
from pipeline.imports.records import Row
from pipeline.imports.standing import Objection, objections, unclear_consent
from pipeline.models.recipients import Recipient
from pipeline.recipients.aliases import resolve_aliases
from pipeline.recipients.erased_addresses import erased_among, hold_erasures
from pipeline.recipients.profiles import ATTRIBUTES_LIMIT, Origin, Person, find_recipients, save_people
from pipeline.recipients.suppressions import Evidence, suppress_all
from pipeline.recipients.topics import join_topic, refuse_segment
from templates_store.base.orm import Json, among

_ADDRESSES = {"email": "e-mail address", "phone": "phone number"}
_PLAIN_FIELDS = {"name": "name", "locale": "language", "timezone": "time zone"}
_FOOTER = re.compile(r"(total|sum|count|celkem|součet|počet):?|[\W_]+|.*\s.*", re.IGNORECASE | re.DOTALL)


@dataclass
class _Known:
    """A recipient as stored, with the changes of the batch's earlier rows applied."""

    keys: dict[str, str | None] = field(default_factory=dict)
    values: Json = field(default_factory=dict)
    attributes: Json = field(default_factory=dict)

    @classmethod
    def of(cls, stored: Recipient) -> "_Known":
        keys = {name: getattr(stored, f"{name}_key") or getattr(stored, name) for name in _ADDRESSES}
        return cls(keys, {name: getattr(stored, name) for name in _PLAIN_FIELDS}, stored.attributes)


class PeopleBatch:
    """The constructor parses the rows, which is the slow part and needs no database."""

    def __init__(self, job: ImportJob, rows: Sequence[Row]) -> None:
        self._job, self._rows = job, rows
        self._entries: dict[int, ParsedRecipient] = {}
        self._problems: dict[int, str] = {}
        self._leavers: dict[int, list[Objection]] = {}
        for row in rows:
            try:
                self._entries[row.number] = parse_recipient(job, row)
            except BadRow as problem:
                self._problems[row.number] = str(problem)
            if found := objections(job, row):
                self._leavers[row.number] = found
        self._known: dict[str, _Known] = {}
        self._holders: dict[str, set[str]] = defaultdict(set)
        self._aliases: dict[str, str] = {}
        self._stored_holders: set[tuple[str, str]] = set()
        self._erased: set[str] = set()
        self._to_save: list[Person] = []
        self._to_suppress: list[tuple[str, Evidence]] = []
        self._accepted: list[str] = []
        self._heirs: dict[str, set[str]] = defaultdict(set)

    def preview(self, conn: Connection) -> list[RowResult]:
        if self._job.topic:
            refuse_segment(conn, self._job.topic)
        self._load(conn, lock=False)
        return [self._result(row) for row in self._rows]

    def apply(self, conn: Connection, before_insert: Callable[[], None] | None = None) -> list[RowResult]:
        self._load(conn, lock=True)
        results = [self._result(row) for row in self._rows]
        origin = Origin(self._job.actor, "import", self._job.file_name)
        save_people(conn, self._to_save, origin, before_insert)
        inherit_opt_outs(conn, self._heirs, origin)
        if self._job.topic and self._accepted:
            join_topic(conn, self._job.topic, self._accepted)
        suppress_all(conn, self._to_suppress)
        return results

    def _given_keys(self, row: Row) -> dict[str, str]:
        """Returns the keys of a row's addresses, by field. The row may be a refused one."""
        entry = self._entries.get(row.number)
        return entry.keys if entry else usable_keys(self._job, self._job.values(row))

    def _keys_of_named(self, row: Row) -> dict[str, str]:
        """Returns those of the recipient whom the row names by id, or whom it has been imported as."""
        entry = self._entries.get(row.number)
        named = entry.person.id if entry else self._job.values(row).get("id", "")
        known = self._known.get(self._aliases.get(named, named)) or _Known()
        return {name: key for name in _ADDRESSES if (key := parse_address(known.keys.get(name) or "").key)}

    def _load(self, conn: Connection, *, lock: bool) -> None:
        for name, column in (("email", Recipient.email_key), ("phone", Recipient.phone_key)):
            if keys := {entry.keys[name] for entry in self._entries.values() if name in entry.keys}:
                for key, recipient_id in conn.execute(
                    select(column, Recipient.id).where(among(column, "keys")), {"keys": keys}
                ):
                    self._holders[str(key)].add(recipient_id)
                    self._stored_holders.add((str(key), recipient_id))
        ids = {entry.person.id for entry in self._entries.values()}
        ids |= {self._job.values(row).get("id", "") for row in self._rows if row.number in self._leavers}
        self._aliases = resolve_aliases(conn, ids)
        ids.update(self._aliases.values(), *(holders for holders in self._holders.values() if len(holders) == 1))
        self._known = {each.id: _Known.of(each) for each in find_recipients(conn, ids, lock=lock).values()}
        addresses = {key for row in self._rows for key in self._given_keys(row).values()}
        if lock:
            hold_erasures(conn, addresses)
        self._erased = erased_among(conn, addresses)

    def _result(self, row: Row) -> RowResult:
        if row.number in self._problems:
            result = RowResult(row, "refused", self._problems[row.number])
        elif unclear := unclear_consent(self._job, row):
            result = RowResult(row, "refused", unclear, ("unclear",))
        else:
            try:
                entry = self._entries[row.number]
                result = self._with_twin(self._take(row, entry), entry)._replace(doubt=entry.doubt)
            except BadRow as problem:
                result = RowResult(row, "refused", str(problem))
        if self._erased and not self._erased.isdisjoint(self._given_keys(row).values()):
            result = result._replace(holds_erased=True)
        # Even of a row that is refused: a bad phone number must not keep mailable someone who has left.
        if row.number in self._leavers and (stops := self._stops(row)):
            self._to_suppress += stops
            return result._replace(also=(*result.also, "suppressed"))
        return result

    def _with_twin(self, result: RowResult, entry: ParsedRecipient) -> RowResult:
        """Only the e-mail address counts, since a household may share a phone."""
        key = entry.keys.get("email", "")
        holders = self._holders[key] if key else set()
        if len(holders) < 2:
            return result
        other = next(each for each in holders if each != entry.person.id)
        is_pair = len(holders) == 2 and (key, other) in self._stored_holders
        twin = Twin(other, entry.person.id, key, "phone" in entry.keys) if is_pair else None
        marks = ("twin", "twin_without_id") if twin and twin.has_no_id else ("twin",)
        return result._replace(also=(*result.also, *marks), twin=twin)

    def _stops(self, row: Row) -> list[tuple[str, Evidence]]:
        """A refused row leaves its recipient the address that they had, so its no holds for that one too."""
        given, stored, stops = self._given_keys(row), self._keys_of_named(row), []
        for objection in self._leavers[row.number]:
            if name := next((each for each in objection.fields if each in given or each in stored), None):
                stops += [(key, objection.evidence) for key in {keys[name] for keys in (given, stored) if name in keys}]
        return stops

    def _take(self, row: Row, entry: ParsedRecipient) -> RowResult:
        for name, key in entry.keys.items():
            if key in self._erased:
                raise BadRow(f"the person with this {_ADDRESSES[name]} was erased. Only your app can add them again")
        person = entry.person
        person.id = person.id if entry.has_id else self._match(entry)
        if person.id in self._aliases:
            raise BadRow("this recipient was merged into another. Give the id of the one that was kept")
        is_new, before = person.id not in self._known, self._known.get(person.id) or _Known()
        if is_new and not entry.keys and not person.name and _FOOTER.fullmatch(person.id):
            raise BadRow("looks like a total or a remark, not a person")
        moved = {name: key for name, key in entry.keys.items() if key != before.keys.get(name)}
        replaced = [_ADDRESSES[name] for name in moved if before.keys.get(name)]
        if replaced and not self._job.replaces_addresses:
            raise BadRow(f"would replace this recipient's {replaced[0]}, which only an admin's import may do")
        after = _merged(person, before, moved)
        self._remember(person.id, before, after, moved)
        changes = [_ADDRESSES[name] for name in moved]
        changes += [words for name, words in _PLAIN_FIELDS.items() if after.values.get(name) != before.values.get(name)]
        changes += ["attributes"] if after.attributes != before.attributes else []
        if not is_new and not changes:
            return RowResult(row, "unchanged")
        self._to_save.append(_to_save(person, after, moved))
        if is_new:
            return RowResult(row, "new")
        return RowResult(row, "changed", ", ".join(changes), ("readdressed",) if replaced else ())

    def _match(self, entry: ParsedRecipient) -> str:
        name = "email" if "email" in entry.keys else "phone"
        holders = self._holders[entry.keys[name]]
        if len(holders) > 1:
            raise BadRow(f"{len(holders)} recipients have this {_ADDRESSES[name]}. Add the id of the one you mean")
        if holders:
            return next(iter(holders))
        # A household may share a phone, so it stands for a person only if they have no other address.
        by_phone = [self._known.get(each) for each in self._holders[entry.keys.get("phone", "")]]
        if len(by_phone) == 1 and by_phone[0] and not by_phone[0].keys.get("email"):
            return next(iter(self._holders[entry.keys["phone"]]))
        if (namesake := self._known.get(entry.person.id)) and namesake.keys.get(name):
            raise BadRow(f"the recipient with this {_ADDRESSES[name]} as their id has since changed it")
        return entry.person.id

    def _remember(self, recipient_id: str, before: _Known, after: _Known, moved: dict[str, str]) -> None:
        self._known[recipient_id] = after
        self._accepted.append(recipient_id)
        for name, key in moved.items():
            self._holders[before.keys.get(name) or ""].discard(recipient_id)
            if self._holders[key]:
                self._heirs[recipient_id].add(key)
            self._holders[key].add(recipient_id)


def _merged(person: Person, before: _Known, moved: dict[str, str]) -> _Known:
    attributes = _merged_attributes(before.attributes, person.attributes or {})
    values = before.values | {name: value for name in _PLAIN_FIELDS if (value := getattr(person, name))}
    parts = [str(attributes[part]) for part in NAME_PARTS if attributes.get(part)]
    # Half a name never replaces a whole one.
    is_built = not person.name and any(part in (person.attributes or {}) for part in NAME_PARTS)
    if is_built and parts and (len(parts) == len(NAME_PARTS) or not values.get("name")):
        values["name"] = (parts[0] if parts[0].endswith(f" {parts[-1]}") else " ".join(parts))[:500]
    return _Known(before.keys | moved, values, attributes)


def _merged_attributes(stored: Json, given: Json) -> Json:
    """Merges imported attributes into stored ones, keeping the app's spelling of names and its numeric values."""
    if not stored or not given:
        return stored or given
    merged = dict(stored)
    spellings = {} if given.keys() <= stored.keys() else {slug(name).replace("_", ""): name for name in stored}
    for name, value in given.items():
        name = name if name in stored else spellings.get(name.replace("_", ""), name)
        if not (isinstance(stored.get(name), int | float) and json.dumps(stored[name]) == str(value).lower()):
            merged[name] = value
    if len(json.dumps(merged, ensure_ascii=False).encode()) > ATTRIBUTES_LIMIT:
        raise BadRow("attributes: with those already stored, they are over the limit of 64 KB")
    return merged


def _to_save(person: Person, after: _Known, moved: dict[str, str]) -> Person:
    """The person to save. It is a copy, so the addresses are not parsed again."""
    saved = person.model_copy(update={**after.values, "attributes": after.attributes})
    saved.model_fields_set.difference_update(_ADDRESSES.keys() - moved.keys())
    return saved
