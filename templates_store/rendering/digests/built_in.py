"""Puts several messages into one, on any channel."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.base.orm import Json
from templates_store.documents.brand import Brand
from templates_store.documents.channels import CHANNEL_SPECS
from templates_store.documents.content import DATA, split_mailbox
from templates_store.rendering.digests.entries import MOST_BYTES, DigestEntry, Scale, Shown, entry_of
from templates_store.rendering.digests.frame import Frame
from templates_store.rendering.digests.words import DigestWords, shortened
from templates_store.rendering.renderer import Rendered, Renderer, digest_variable

LONGEST_PREHEADER = 150
SIGNED_LINK_LENGTH = 180
# A layout that leaves the messages less than this gives way to a plainer one.
LEAST_ROOM = 40_000
_MORE = '<p style="margin:20px 0 16px;padding:20px 0 0;border-top:1px solid #e2e4ea;color:#5a6172">{}</p>'


@dataclass(frozen=True)
class DigestMember:
    """One event that a digest lists."""

    renderer: Renderer
    data: Json
    created_at: str
    template_key: str = ""
    version: int = 0
    has_secrets: bool = False
    mute_url: str = ""
    """The link for its own thread, if it has one and the digest is not masked."""


@dataclass(frozen=True)
class BuiltInDigest:
    channel: str
    members: Sequence[DigestMember]
    """The first ones, oldest first."""
    count: int
    variables: Json
    """Those of an ordinary message. Each member is rendered with its own `data`."""
    frame: Frame | None
    mandatory: bool

    def render(self) -> Rendered:
        """A member that does not render is named by its template, so that it does not cost the reader the others."""
        wanted = self.variables["recipient"]["locale"]
        locale = self.members[0].renderer.locale_for(self.channel, wanted)
        # A heading in the reader's own letters would make a plain SMS Unicode, at twice the price.
        words = DigestWords.for_reader(
            locale if self.channel == "sms" else wanted, locale, self.frame.words if self.frame else None
        )
        if self.channel == "email":
            return self._mail(locale, words)
        fields = self._notice(words)
        for stand_in, link in self._stand_ins.items():
            fields = {name: text.replace(stand_in, link) for name, text in fields.items()}
        return Rendered(
            words.locale, fields, self.members[0].renderer.brand.sms_from if self.channel == "sms" else None
        )

    @property
    def _stand_ins(self) -> dict[str, str]:
        """These replace the signed links while a text is measured, so that it is cut alike where they are masked."""
        names = ("unsubscribe_url", "preferences_url")
        return {f"https://{name}/".ljust(SIGNED_LINK_LENGTH, "_"): self.variables[name] for name in names}

    def _mail(self, locale: str, words: DigestWords) -> Rendered:
        assert self.frame
        mute_urls = {self._variables_of(member)["mute_url"] for member in self.members}
        scale = Scale((self.variables["unsubscribe_url"], self.variables["preferences_url"], *mute_urls))
        entries = [self._entry(member, scale) for member in self.members]
        heading = words.heading(self.count, entries[0].subject)
        preheader = shortened(" · ".join(entry.subject for entry in entries), LONGEST_PREHEADER)
        events = [{"data": member.data, "created_at": member.created_at} for member in self.members]
        variables = self.variables | {"digest": digest_variable(events, self.count)}
        pages = self.frame.pages(locale, heading, preheader, self.mandatory, variables)
        page = next((each for each in pages if scale.weigh(each.html) <= MOST_BYTES - LEAST_ROOM), None)
        if page is None:
            raise BrokenTemplate(Problem("no layout can hold the digest"))
        more = words.more(self.count - len(entries))
        ending = [Shown(_MORE.format(escape(more)), more)] if self.count > len(entries) else []
        room = MOST_BYTES - scale.weigh(page.html) - sum(scale.weigh(each.html) for each in ending)
        shown = [*_fitted(entries, room, scale, self.frame.shared.brand or Brand()), *ending]
        fields = {
            "subject": heading,
            "preheader": preheader,
            "html": page.html.replace(page.slot, "".join(each.html for each in shown)),
            "text": page.text.replace(page.slot, "\n\n---\n\n".join(each.text.strip() for each in shown)),
        }
        return Rendered(locale, fields, *self._mailboxes(locale))

    def _mailboxes(self, locale: str) -> tuple[str | None, str | None]:
        """All members have the same `from` and `reply_to` as written, but tags may print something else for each.

        The digest then carries no sender's name and no reply address, rather than those of one message among several.
        """
        first = self.members[0].renderer
        printed = set()
        for member in self.members:
            with suppress(BrokenTemplate):
                printed.add(first.mailboxes(locale, self.variables | {"data": member.data}))
        senders, reply_addresses = {each[0] for each in printed}, {each[1] for each in printed}
        written = first.part("email", locale).sender or first.brand.sender
        sender = senders.pop() if len(senders) == 1 else written and split_mailbox(written)[1]
        return sender, reply_addresses.pop() if len(reply_addresses) == 1 else None

    def _variables_of(self, member: DigestMember) -> Json:
        # Only a mail has room for a link to each thread.
        mute_url = (self.channel == "email" and member.mute_url) or self.variables["preferences_url"]
        return self.variables | {"data": member.data, "mute_url": mute_url}

    def _entry(self, member: DigestMember, scale: Scale) -> DigestEntry:
        try:
            variables = self._variables_of(member)
            return entry_of(member.renderer, variables["recipient"]["locale"], variables, scale)
        except BrokenTemplate:
            return DigestEntry.of(_name(member), "", "", scale)

    def _notice(self, words: DigestWords) -> dict[str, str]:
        most = CHANNEL_SPECS[self.channel].digest_length
        messages = [self._fields(member, most) for member in self.members]
        if self.channel == "sms":
            start = "" if words.is_wordless else f"{words.heading(self.count)}:\n"
            return {"body": start + self._listed([each["body"] for each in messages], most - len(start), words)}
        heading = words.heading(self.count, messages[0].get("title") or messages[0]["body"])
        urls = {each.get("url", "") for each in messages}
        fields = {"title": heading} | ({"url": min(urls)} if len(urls) == 1 and min(urls) else {})
        lines = [": ".join(filter(None, (each.get("title"), each["body"]))) for each in messages]
        if self.channel == "push":
            data = {name: text for name, text in messages[0].items() if name.startswith(DATA)}
            fields |= {name: text for name, text in data.items() if all(each.get(name) == text for each in messages)}
            return fields | {"body": self._listed([" ".join(line.split()) for line in lines], most, words)}
        # An inbox or a chat has room for every message, and for its link where they lead to different places.
        share = most // len(lines) - 3
        links = [each.get("url", "") if "url" not in fields else "" for each in messages]
        links = [f" {link}" if 0 < len(link) < share * 3 // 4 else "" for link in links]
        lines = [shortened(line, share - len(link)) + link for line, link in zip(lines, links, strict=True)]
        return fields | {"body": self._listed(lines, most, words)}

    def _fields(self, member: DigestMember, most: int) -> dict[str, str]:
        variables = self._variables_of(member)
        try:
            fields = member.renderer.render(self.channel, variables["recipient"]["locale"], variables).fields
        except BrokenTemplate:
            return {"title": "", "body": _name(member)}
        for stand_in, link in self._stand_ins.items():
            fields = {name: text.replace(link, stand_in) for name, text in fields.items()}
        # One character over is enough to know that a text does not fit.
        return {name: text.strip()[: most + 1] if name in ("title", "body") else text for name, text in fields.items()}

    def _listed(self, lines: list[str], most: int, words: DigestWords) -> str:
        """As many whole lines as fit, and how many are left. Only a first line that is too long by itself is cut."""
        for shown in range(len(lines), 0, -1):
            ending = f"\n{words.more(self.count - shown)}" if self.count > shown else ""
            if len(text := "\n".join(lines[:shown]) + ending) <= most:
                return text
        return shortened(lines[0], most - len(ending)) + ending


def _fitted(entries: list[DigestEntry], room: int, scale: Scale, brand: Brand) -> list[Shown]:
    """Each entry may take an equal share of the room, and what the smaller ones leave goes to the larger."""
    shown: dict[int, Shown] = {}
    for number in sorted(range(len(entries)), key=lambda each: entries[each].weight):
        shown[number] = entries[number].within(room // (len(entries) - len(shown)), scale, brand.link_colour)
        room -= scale.weigh(shown[number].html)
    return [shown[number] for number in range(len(entries))]


def _name(member: DigestMember) -> str:
    return member.renderer.document.name or "..."
