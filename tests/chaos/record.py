"""All that the judge goes by: what the app asked for, what the stand-ins got, and what Zvonek stored."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import select

from pipeline.models.events import Event
from pipeline.models.inbox import InboxItem
from pipeline.models.messages import Message
from tests.chaos.traffic import MARK


class Call(NamedTuple):
    """An event that the API accepted. Here and below, times are the run's own readings of `time.time()`."""

    n: int
    template: str
    to: tuple
    began: float
    answered: float
    topic: str | None = None
    files: tuple = ()
    """The name and the SHA-256 of each."""
    in_batch: bool = False


class Arrival(NamedTuple):
    """One mark in what a stand-in was sent, or in an inbox."""

    n: int
    template: str
    channel: str
    to: str
    """The recipient whose own address, device or inbox it is."""
    at: float
    provider: str
    side: str | None = "a"
    """None in a digest, which takes no part in an experiment."""
    files: tuple = ()


class Refusal(NamedTuple):
    """Something after which a recipient must not get certain messages. For a guest, a merge is one too."""

    kind: str
    to: str
    began: float
    answered: float
    gone: frozenset = frozenset()
    """The (n, template, channel) that were on their way when it was answered, and may still arrive."""
    channel: str | None = None
    template: str | None = None
    topic: str | None = None
    reason: str | None = None
    """With which Zvonek skips what it stops."""
    merged_at: float | None = None
    """Set if a guest made it, and a merge has passed it on."""


@dataclass
class Record:
    calls: dict = field(default_factory=dict)
    """By the event's id."""
    refusals: list = field(default_factory=list)
    arrivals: list = field(default_factory=list)
    turned_away: list = field(default_factory=list)
    """What a stand-in answered with an error."""
    may_be_unknown: int = 0
    posted: list = field(default_factory=list)
    """The changes that the app's webhook took."""
    feed: list = field(default_factory=list)
    parents: dict = field(default_factory=dict)
    """Each stored event's parent, or None."""
    messages: dict = field(default_factory=dict)
    inbox: dict = field(default_factory=dict)
    rollups_match: bool = True

    def copy_rows(self, db):
        """Earlier copies stay, so a run that calls this often enough can be judged after a purge."""
        # An open digest that is left with one member is removed, and was never a message.
        self.messages = {id: each for id, each in self.messages.items() if not each.digest_key}
        with db.read() as conn:
            self.parents |= dict(conn.execute(select(Event.id, Event.parent_id)).all())
            self.messages |= {each.id: each for each in conn.execute(select(Message))}
            for item in conn.execute(select(InboxItem.id, InboxItem.title, InboxItem.created_at)):
                n, template, side, to = MARK.fullmatch(item.title).groups()
                self.inbox[item.id] = Arrival(int(n), template, "inapp", to, item.created_at.timestamp(), "inbox", side)
