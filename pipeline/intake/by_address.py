"""Finds the recipient whom an event names by an address alone, or makes one whose id is that address."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sqlalchemy import Connection, or_, select

from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.aliases import resolve_aliases
from pipeline.recipients.profiles import Person, find_recipients
from templates_store.base.errors import Invalid
from templates_store.base.orm import among, rows

_HOLDERS = select(Recipient).where(or_(among(Recipient.email_key, "keys"), among(Recipient.phone_key, "keys")))
_FORMER = select(RecipientChange.recipient_id, RecipientChange.former_key).where(
    among(RecipientChange.former_key, "keys")
)


def keys_of(person: Person) -> dict[str, str]:
    """The keys of a person's usable addresses by field, the e-mail address first."""
    return {field: address.key for field, address in person.addresses.items() if address.key}


class AddressBook:
    """What is known of some people's addresses. It costs at most four queries, and none if all have an id."""

    def __init__(self, conn: Connection, people: Iterable[Person]) -> None:
        keys = {key for person in people if not person.id for key in keys_of(person).values()}
        self._keys = keys
        self._holders: dict[str, list[Recipient]] = defaultdict(list)
        for holder in rows(conn, _HOLDERS, {"keys": keys}) if keys else ():
            for key in filter(None, (holder.email_key, holder.phone_key)):
                self._holders[key].append(holder)
        unheld = keys - self._holders.keys()
        self._namesakes = find_recipients(conn, unheld)
        self._aliases = resolve_aliases(conn, unheld - self._namesakes.keys())
        former = conn.execute(_FORMER, {"keys": self._namesakes}) if self._namesakes else ()
        self._moved = {key for recipient_id, key in former if recipient_id == key}

    def holders(self, person: Person) -> dict[str, Recipient]:
        return {each.id: each for key in keys_of(person).values() for each in self._holders.get(key, ())}

    def is_outdated_by(self, people: Iterable[Person]) -> bool:
        """Whether saving these people may change whom one of the book's addresses names."""
        holders = {each.id: each for some in self._holders.values() for each in some}
        return any(
            keys_of(person).get(field) != getattr(holders.get(person.id), f"{field}_key", person.id)
            for person in people
            if person.id in holders or person.id in self._keys
            for field in person.model_fields_set & {"email", "phone"}
        )

    def identify(self, people: Sequence[Person]) -> list[Person]:
        """Returns one event's `to` with an id for everybody. Raises Invalid where an address leaves doubt.

        The refusal names no id, since it is kept where that recipient's erasure would not find it.
        """
        if all(person.id for person in people):
            return list(people)
        # Otherwise somebody who is new, and named both ways, would get the message twice.
        in_call: dict[str, set[str]] = defaultdict(set)
        for person in people:
            for key in keys_of(person).values() if person.id else ():
                in_call[key].add(person.id)
        identified = []
        for place, person in enumerate(people):
            if not person.id:
                try:
                    person = person.model_copy(update={"id": self._id_of(person, in_call)})
                except ValueError as problem:
                    raise Invalid.field(f"to.{place}", str(problem)) from None
                for key in keys_of(person).values():
                    in_call[key].add(person.id)
            identified.append(person)
        return identified

    def _id_of(self, person: Person, in_call: dict[str, set[str]]) -> str:
        keys, holders = keys_of(person), self.holders(person)
        ids = sorted(set(holders).union(*(in_call.get(key, ()) for key in keys.values())))
        if len(ids) > 1:
            raise ValueError("several recipients have this address. Give the id of one, or merge them")
        if not ids:
            return self._namesake_id(*next(iter(keys.items())))
        if holder := holders.get(ids[0]):
            # A message's links open its recipient's preferences, so it must not go to somebody else's address.
            for field, key in keys.items():
                if getattr(holder, f"{field}_key") not in (None, key):
                    raise ValueError(
                        f"the recipient who has one of these addresses has another {field}. Give an id, or one address"
                    )
        return ids[0]

    def _namesake_id(self, field: str, key: str) -> str:
        if key in self._aliases:
            raise ValueError("the recipient with this address was merged into one who does not have it. Give an id")
        # A parallel call may have made this recipient after the holders were read.
        theirs = getattr(self._namesakes.get(key), f"{field}_key", None)
        if theirs != key and (theirs or key in self._moved):
            raise ValueError(f"the recipient whose id is this address has since changed their {field}. Give an id")
        return key
