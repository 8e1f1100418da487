"""Who may get which mail, as the manual promises it. It shares no code with the product, and judges by time alone."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count

EVERYTHING = "*"
OPT_IN = "offers"
"""The category that needs a yes. Its mail is also the one that belongs to a thread."""


@dataclass(eq=False)
class Person:
    id: str
    address: str
    addresses: set = field(default_factory=set)
    """All that they have ever had."""
    refused: set = field(default_factory=set)
    has_opted_in: bool = False
    has_muted: bool = False
    reached_goal_at: int = 0
    spoke_at: dict = field(default_factory=dict)
    """When they last made a choice themselves, by address and category."""


class Model:
    def __init__(self):
        self.people = {}
        """By id. A merged id names the same object as the id that it was merged into."""
        self.unsubscribed_at = {}
        self.suppressions = defaultdict(set)
        self.erased = set()
        """The addresses that must be nowhere in clear."""
        self._ticks = count(1)

    @property
    def living(self):
        return [person for id, person in self.people.items() if id == person.id]

    def now(self):
        return next(self._ticks)

    def holders(self, address):
        return [person for person in self.living if person.address == address]

    def refusals(self, person, address=None):
        addresses = {person.address, address}
        return person.refused | {
            category
            for (where, category), at in self.unsubscribed_at.items()
            if where in addresses and at > person.spoke_at.get((where, category), 0)
        }

    def may_get(self, person, address, category):
        """A category of None is mandatory mail."""
        if category is None:
            return not self.suppressions[address] - {"opt_out"}
        if category == OPT_IN and (person.has_muted or not person.has_opted_in):
            return False
        return not self.suppressions[address] and not self.refusals(person, address) & {category, EVERYTHING}

    def give_address(self, id, address):
        person = self.people.setdefault(id, Person(id, address))
        if person.address != address:
            person.refused, person.address = self.refusals(person), address
        person.addresses.add(address)
        self.erased.discard(address)

    def import_row(self, id, address):
        """Whoever a list gives an address also takes on what its other holders have refused."""
        others = self.holders(address)
        self.give_address(id, address)
        if self.people[id] not in others:
            self.people[id].refused.update(*(other.refused for other in others))

    def unsubscribe(self, person, category, addresses=()):
        self.refuse(person, category)
        for address in {person.address, *addresses}:
            self.unsubscribed_at[address, category] = person.spoke_at[address, category] = next(self._ticks)

    def refuse(self, person, category):
        person.refused.add(category)
        if category == OPT_IN:
            person.has_opted_in = False

    def say_yes(self, person, category, is_express=True):
        """Taking back a no is not yet a yes to an opt-in category."""
        person.refused.discard(category)
        if category == OPT_IN:
            person.has_opted_in = is_express
        person.spoke_at[person.address, category] = next(self._ticks)

    def merge(self, kept, merged):
        kept.refused |= self.refusals(merged)
        if merged.address != kept.address and self.suppressions[merged.address] & {"opt_out", "complaint"}:
            kept.refused.add(EVERYTHING)
        kept.reached_goal_at = max(kept.reached_goal_at, merged.reached_goal_at)
        kept.has_muted |= merged.has_muted
        kept.addresses |= merged.addresses
        self.people = {id: kept if person is merged else person for id, person in self.people.items()}

    def erase(self, person):
        self.people = {id: other for id, other in self.people.items() if other is not person}
        for place in {(address, category) for address in person.addresses for category in person.refused}:
            if place not in self.unsubscribed_at:
                self.unsubscribed_at[place] = now = next(self._ticks)
                for holder in self.holders(place[0]):
                    holder.spoke_at[place] = now
        # An address that is in somebody else's history is that person's data too.
        self.erased |= person.addresses.difference(*(other.addresses for other in self.living))
