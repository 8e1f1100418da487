"""What people change themselves, through the links in their messages. Each change can be taken back."""

from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict
from sqlalchemy import Connection, select

from pipeline import clock
from pipeline.changes import change_some
from pipeline.intake.recipients import Origin, get_recipient
from pipeline.links import Link
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.preferences import ANY, RECIPIENT, change_preferences, change_timezone, merged, patch_between
from templates_store.document import CHANNELS
from templates_store.orm import Json, row

ONE_CLICK, CENTRE = Origin(RECIPIENT, "one_click"), Origin(RECIPIENT, "preference_centre")


class Edit(BaseModel):
    model_config = ConfigDict(extra="forbid")

    patch: Json = {}
    timezone: str | None = None
    """None keeps it, and the empty text clears it."""

    def __bool__(self) -> bool:
        return bool(self.patch) or self.timezone is not None


def find_by_handle(conn: Connection, handle: str, *, lock: bool = False) -> Recipient | None:
    query = select(Recipient).where(Recipient.handle == handle)
    return row(conn, query.with_for_update(key_share=True) if lock else query)


def apply_edit(conn: Connection, recipient_id: str, edit: Edit, origin: Origin = CENTRE) -> Edit:
    """Returns the edit that undoes it, which is empty if nothing changed."""
    before = get_recipient(conn, recipient_id, lock=True)
    undo = Edit(patch=patch_between(change_preferences(conn, recipient_id, edit.patch, origin), before.preferences))
    if edit.timezone is not None and edit.timezone != (before.timezone or ""):
        change_timezone(conn, recipient_id, edit.timezone, origin)
        undo.timezone = before.timezone or ""
    return undo


def unsubscribe(conn: Connection, recipient_id: str, link: Link, origin: Origin) -> Edit:
    """Refuses the link's categories on its channel, and marks the link's message if that still exists."""
    choices = {category: {link.channel: False} for category in link.categories}
    undo = apply_edit(conn, recipient_id, Edit(patch={"choices": choices}), origin)
    if link.message_id:
        now = clock.now()
        unmarked = [Message.id == link.message_id, Message.unsubscribed_at.is_(None)]
        change_some(conn, unmarked, {"unsubscribed_at": now}, now)
    return undo


def is_on(preferences: Json, category: str, channel: str) -> bool:
    """By the category's own choices alone, whatever `*` says of every category."""
    choices = preferences.get("choices", {}).get(category, {})
    return False not in (choices.get(channel), choices.get(ANY))


def switching(preferences: Json, switches: Iterable[tuple[str, str, bool]]) -> Json:
    """The patch that turns each category on or off on a channel."""
    wanted = preferences
    for category, channel, on in switches:
        choices: Json = {}
        if on and not is_on(wanted, category, ANY):
            # Any refusal wins, so the refusal of every channel gives way to refusals of the others.
            choices = {ANY: None, **dict.fromkeys(CHANNELS, False)}
        wanted = merged(wanted, {"choices": {category: choices | {channel: None if on else False}}})
    return patch_between(preferences, wanted)
