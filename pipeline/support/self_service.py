"""The changes that recipients make themselves, through the links in their messages. Each can be undone."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.base.links import Link
from pipeline.messages.changes import change_some
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientAlias
from pipeline.recipients.choices import has_opted_in
from pipeline.recipients.opt_outs import opt_outs_of, preferences_in_force, record_opt_outs, refused_choices
from pipeline.recipients.preferences import ANY, RECIPIENT, change_preferences, change_timezone, merged, patch_between
from pipeline.recipients.profiles import Origin, address_keys, get_recipient
from templates_store.base.orm import Json, row
from templates_store.documents.channels import CHANNELS

ONE_CLICK, CENTRE = Origin(RECIPIENT, "one_click"), Origin(RECIPIENT, "preference_centre")
CONFIRMED_LINK = Origin(RECIPIENT, "unsubscribe_link")


class PreferenceEdit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    patch: Json = {}
    timezone: str | None = None
    """None keeps it, and the empty text clears it."""

    def __bool__(self) -> bool:
        return bool(self.patch) or self.timezone is not None


class LinkHolder(NamedTuple):
    """The recipient for whom a link speaks."""

    recipient: Recipient
    may_only_refuse: bool
    """True if the link was sent to a recipient who has since been merged into this one."""


def find_link_holder(conn: Connection, handle: str, *, lock: bool = False) -> LinkHolder | None:
    """Returns None once the person is erased."""
    merged_into = select(RecipientAlias.recipient_id).where(RecipientAlias.handle == handle).scalar_subquery()
    for condition in (Recipient.handle == handle, Recipient.id == merged_into):
        query = select(Recipient).where(condition)
        if found := row(conn, query.with_for_update(key_share=True) if lock else query):
            return LinkHolder(found, found.handle != handle)
    return None


def apply_edit(
    conn: Connection, recipient_id: str, edit: PreferenceEdit, origin: Origin = CENTRE, also_for: Collection[str] = ()
) -> PreferenceEdit:
    """Returns the edit that undoes it, which is empty if nothing changed.

    What it turns off also holds for their present address on that channel, and for the address keys in `also_for`.
    """
    recipient = get_recipient(conn, recipient_id, lock=True)
    before = preferences_in_force(conn, recipient)
    undo = PreferenceEdit(patch=patch_between(change_preferences(conn, recipient_id, edit.patch, origin), before))
    refused = [
        (key, (category, _channel_of(key)))
        for category, channel in refused_choices(edit.patch)
        for key in filter(None, (recipient.email_key, recipient.phone_key, *also_for))
        if channel in (ANY, _channel_of(key))
    ]
    record_opt_outs(conn, recipient_id, refused, origin.way)
    if edit.timezone is not None and edit.timezone != (recipient.timezone or ""):
        change_timezone(conn, recipient_id, edit.timezone, origin)
        undo.timezone = recipient.timezone or ""
    return undo


def by_link(conn: Connection, link: Link, origin: Origin = CENTRE) -> Origin:
    """The origin of a change made through this link, which names the message that held it."""
    template_key = conn.scalar(select(Message.template_key).where(Message.id == link.message_id))
    return replace(origin, message_id=link.message_id or None, template_key=template_key)


def mark_unsubscribed(conn: Connection, link: Link) -> None:
    """Counts the link's message as unsubscribed from, if it still exists.

    Call it before locking the recipient: that is the order in which senders, merges and erasures lock the two.
    """
    now = clock.now()
    change_some(conn, [Message.id == link.message_id, Message.unsubscribed_at.is_(None)], {"unsubscribed_at": now}, now)


def unsubscribe(conn: Connection, link: Link, origin: Origin) -> PreferenceEdit:
    """Opts out of the link's categories on its channel, and marks the link's message if it still exists."""
    mark_unsubscribed(conn, link)
    if (holder := find_link_holder(conn, link.handle, lock=True)) is None:
        return PreferenceEdit()
    # Once the message is purged, it may have gone to any address that they have had.
    written_to = conn.scalar(select(Message.address_key).where(Message.id == link.message_id))
    keys = [written_to] if written_to else address_keys(conn, holder.recipient)
    choices = {category: {link.channel: False} for category in link.categories}
    edit = PreferenceEdit(patch={"choices": choices})
    return apply_edit(conn, holder.recipient.id, edit, by_link(conn, link, origin), keys)


def leave(conn: Connection, holder: LinkHolder, origin: Origin) -> PreferenceEdit:
    """Refuses everything. The link of a merged recipient came to what is now a former address."""
    keys = address_keys(conn, holder.recipient) if holder.may_only_refuse else []
    return apply_edit(conn, holder.recipient.id, PreferenceEdit(patch={"choices": {ANY: {ANY: False}}}), origin, keys)


def coming_back(conn: Connection, recipient: Recipient) -> PreferenceEdit:
    """The edit that takes back a refusal of everything, also one made for their address under another id."""
    own = refused_choices(recipient.preferences)
    inherited = [each.choice for each in opt_outs_of(conn, recipient) if each.choice not in own]
    channels = [ANY, *(channel for category, channel in inherited if category == ANY)]
    return PreferenceEdit(patch={"choices": {ANY: dict.fromkeys(channels)}})


def _channel_of(address_key: str) -> str:
    return "email" if "@" in address_key else "sms"


def is_on(preferences: Json, category: str, channel: str, opt_in: Collection[str] = ()) -> bool:
    """Whether a category is on, by its own choices alone. The choices for `*`, every category, are ignored."""
    if category in opt_in and not has_opted_in(preferences, category, channel):
        return False
    choices = preferences.get("choices", {}).get(category, {})
    return False not in (choices.get(channel), choices.get(ANY))


def switching(preferences: Json, switches: Iterable[tuple[str, str, bool]], opt_in: Collection[str] = ()) -> Json:
    """The patch that turns each category on or off on a channel. Only an `opt_in` one that is turned on gets a yes."""
    wanted = preferences
    for category, channel, on in switches:
        choices: Json = {}
        if on and not is_on(wanted, category, ANY):
            # Any refusal wins, so the refusal of every channel gives way to refusals of the others.
            choices = {ANY: None, **dict.fromkeys(CHANNELS, False)}
        choices[channel] = None if on and category not in opt_in else on
        wanted = merged(wanted, {"choices": {category: choices}})
    return patch_between(preferences, wanted)
