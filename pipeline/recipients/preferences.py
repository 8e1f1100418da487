"""Validates and changes a recipient's preferences, and records each change."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, StrictBool, ValidationError, model_validator
from sqlalchemy import Connection, insert, update

from pipeline.base import clock
from pipeline.base.claim_barrier import note_refusal
from pipeline.feed.entries import record_preferences_changed
from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.opt_outs import Choice, exempt_from, opt_outs_of, with_refusals
from pipeline.recipients.profiles import IdText, Origin, get_recipient
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.documents.channels import Channel
from templates_store.documents.document import KEY_PATTERN, ClockTime

ANY = "*"
CATEGORY_LIMIT = 1000
MUTE_LIMIT = 5000
MUTE_LINK = "mute_link"
"""The way of a mute that comes through the link in a mail. No limit refuses it."""
RECIPIENT = "the recipient"
"""The actor of a change that people make themselves, which their history holds and the audit log does not."""

CategoryKey = Annotated[str, Field(pattern=rf"^(\*|{KEY_PATTERN})$")]
NamedCategory = Annotated[str, Field(pattern=f"^{KEY_PATTERN}$")]
Frequency = Literal["daily", "weekly"]
if TYPE_CHECKING:
    ChannelKey = str
else:
    ChannelKey = Literal[Channel, "*"]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class QuietHours(_Strict):
    """In the recipient's time zone. They may span midnight."""

    start: ClockTime = Field(alias="from")
    end: ClockTime = Field(alias="to")

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.start == self.end:
            raise ValueError("from and to must differ")
        return self


class Preferences(_Strict):
    choices: dict[CategoryKey, dict[ChannelKey, StrictBool]] = Field({}, max_length=CATEGORY_LIMIT)
    quiet_hours: QuietHours | None = None
    muted: dict[IdText, Literal[True]] = {}
    digests: dict[NamedCategory, Frequency] = {}


class QuietHoursPatch(_Strict):
    start: ClockTime | None = Field(None, alias="from")
    end: ClockTime | None = Field(None, alias="to")


class PreferencesPatch(_Strict):
    """A JSON merge patch: what is left out is kept, and null removes. `*` is every category, or every channel."""

    choices: dict[CategoryKey, dict[ChannelKey, StrictBool | None] | None] | None = Field(
        None, max_length=CATEGORY_LIMIT
    )
    quiet_hours: QuietHoursPatch | None = None
    muted: dict[IdText, StrictBool | None] | None = Field(
        None, max_length=MUTE_LIMIT, description="By topic. `false` unmutes, as null does."
    )
    digests: dict[NamedCategory, Frequency | None] | None = Field(
        None, max_length=CATEGORY_LIMIT, description="By category: its e-mail comes at 08:00, each day or on Mondays."
    )


def change_preferences(conn: Connection, recipient_id: str, patch: Json, origin: Origin) -> Json:
    """Applies a merge patch to the preferences that are in force, and returns the result.

    Turning on a choice that their address has refused exempts this recipient alone from that opt-out.
    The row is locked first, so parallel patches both stick.
    """
    recipient = get_recipient(conn, recipient_id, lock=True)
    try:
        PreferencesPatch.model_validate(patch)
        if patch.get("muted"):
            patch = patch | {"muted": {topic: on or None for topic, on in patch["muted"].items()}}
        Preferences.model_validate(own := merged(recipient.preferences, patch))
    except ValidationError as error:
        raise Invalid.of(error) from None
    # A merge may have left them over a limit, which must not keep them from changing anything else.
    for name, limit in (("muted", MUTE_LIMIT), ("digests", CATEGORY_LIMIT)):
        if origin.way != MUTE_LINK and len(own.get(name, ())) > max(limit, len(recipient.preferences.get(name, ()))):
            raise Invalid.field(name, f"a person can have at most {limit:,}; remove some first")
    # A repeat writes nothing, and must not be answered before the first one is in force.
    note_refusal(conn)
    opt_outs = opt_outs_of(conn, recipient)
    exempt_from(conn, recipient_id, [each for each in opt_outs if _turns_on(patch, each.choice)])
    old = with_refusals(recipient.preferences, (each.choice for each in opt_outs))
    new = with_refusals(own, (each.choice for each in opt_outs if not _turns_on(patch, each.choice)))
    if own != recipient.preferences:
        conn.execute(update(Recipient).where(Recipient.id == recipient_id).values(preferences=own))
    if new != old:
        _record(conn, recipient_id, "preferences", _as_recorded(old, new), origin)
        record_preferences_changed(conn, [recipient.handle])
    return new


def _as_recorded(old: Json, new: Json) -> Json:
    """Leaves out the mutes that stay as they were, so that a long list is not stored again with every change."""
    same = {"muted": dict.fromkeys(old.get("muted", {}).keys() & new.get("muted", {}).keys())}
    return {"old": merged(old, same), "new": merged(new, same)}


def _turns_on(patch: Json, choice: Choice) -> bool:
    refusal = with_refusals({}, [choice])
    return merged(refusal, patch).get("choices", {}).get(choice[0], {}).get(choice[1]) is not False


def change_timezone(conn: Connection, recipient_id: str, name: str | None, origin: Origin) -> None:
    try:
        new = clock.checked_zone(name) if name else None
    except ValueError as error:
        raise Invalid.field("timezone", str(error)) from None
    if new != (old := get_recipient(conn, recipient_id, lock=True).timezone):
        conn.execute(update(Recipient).where(Recipient.id == recipient_id).values(timezone=new))
        _record(conn, recipient_id, "timezone", {"old": old, "new": new}, origin)


def merged(present: Json, patch: Json) -> Json:
    """Applies a JSON merge patch (RFC 7396). Unlike the RFC, it also removes objects that are left empty."""
    result = dict(present)
    for name, value in patch.items():
        result[name] = merged(result.get(name) or {}, value) if isinstance(value, dict) else value
    return {name: value for name, value in result.items() if value not in (None, {})}


def patch_between(old: Json, new: Json) -> Json:
    """The smallest patch that turns `old` into `new`. Applying it leaves other people's changes alone."""
    patch: Json = {}
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name), new.get(name)
        if before != after:
            patch[name] = patch_between(before or {}, after or {}) if isinstance(before or after, dict) else after
    return patch


def changed_choices(old: Json, new: Json) -> Iterator[tuple[str, str, bool]]:
    """Each category and channel that was turned on or off between two states of the preferences."""
    for category, channels in patch_between(old.get("choices", {}), new.get("choices", {})).items():
        for channel, wanted in channels.items():
            yield category, channel, wanted is not False


_AUDITED = {"preferences": Action.PREFERENCES_CHANGED, "timezone": Action.TIMEZONE_CHANGED}


def _record(conn: Connection, recipient_id: str, field: str, change: Json, origin: Origin) -> None:
    entry = {"recipient_id": recipient_id, "at": clock.now(), "field": field, "change": change}
    conn.execute(insert(RecipientChange), entry | vars(origin))
    if origin.actor != RECIPIENT:
        audit.record(conn, origin.actor, _AUDITED[field], recipient_id, origin.note)
