"""The forms of the recipients' pages. The signed link is the credential, so they have no CSRF token.

Each form carries what its page showed, and when. That tells what the person altered from what has changed since.
"""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

import pydantic
from wtforms import Form, SelectMultipleField, StringField, ValidationError

from dashboard.public.visit import wording
from pipeline.base import clock
from pipeline.models.recipients import Recipient
from pipeline.recipients.preferences import CATEGORY_LIMIT, PreferencesPatch
from pipeline.support.self_service import PreferenceEdit, switching
from templates_store.base.orm import Json
from templates_store.documents.channels import CHANNELS
from templates_store.documents.document import KEY_PATTERN

_SWITCH = re.compile(rf"(\*|{KEY_PATTERN}):({'|'.join(CHANNELS)})")
_DIGEST = re.compile(rf"{KEY_PATTERN}:(daily|weekly|)")
_TIME = re.compile(r"(\d{1,2})[:.](\d\d)(?::00)?", re.ASCII)


def _text(name: str | None = None, *checks: Any, clean: Any = str.strip) -> StringField:
    return StringField(name=name, validators=checks, filters=[lambda text: clean(text or "")])


def _as_time(text: str) -> str:
    """A browser without a time picker sends what was typed, such as `7.30`."""
    found = _TIME.fullmatch(text.strip())
    return f"{found[1]:0>2}:{found[2]}" if found else text.strip()


def _is_time(text: str) -> bool:
    found = _TIME.fullmatch(text)
    return bool(found and int(found[1]) < 24 and int(found[2]) < 60)


def _time_or_empty(_: Form, field: StringField) -> None:
    if field.data and not _is_time(field.data):
        raise ValidationError(wording()("bad_time"))


def _switches(_: Form, field: SelectMultipleField) -> None:
    if len(field.data) > (CATEGORY_LIMIT + 1) * len(CHANNELS) or not all(map(_SWITCH.fullmatch, field.data)):
        raise ValidationError(wording()("bad_form"))


def _digests(_: Form, field: SelectMultipleField) -> None:
    if len(field.data) > CATEGORY_LIMIT or not all(map(_DIGEST.fullmatch, field.data)):
        raise ValidationError(wording()("bad_form"))


def _boxes(*checks: Any) -> SelectMultipleField:
    return SelectMultipleField(validators=checks, validate_choice=False, filters=[lambda ticked: ticked or []])


class PageForm(Form):  # type: ignore[misc]
    """A form that is only a button."""

    shown_at = _text()

    @property
    def shown(self) -> datetime:
        """When the page was made. One that does not say, as those of 0.1.0 do not, counts as new."""
        with suppress(ValueError, OverflowError):
            return datetime.fromisoformat(self.shown_at.data).astimezone(UTC)
        return clock.now()


class UnsubscribeForm(Form):  # type: ignore[misc]
    """A mailbox provider's one-click request has none of these fields, and is never refused."""

    confirmed = _text()
    was_off = _boxes()

    def undo(self, categories: tuple[str, ...], channel: str, opt_in: Collection[str]) -> PreferenceEdit:
        """Turns on what the page showed as on."""
        was_on = [category for category in categories if category not in self.was_off.data]
        choices = {category: {channel: category in opt_in or None} for category in was_on}
        return PreferenceEdit(patch={"choices": choices} if choices else {})


class UndoForm(PageForm):
    undo = _text()

    def validate_undo(self, field: StringField) -> None:
        try:
            self.edit = PreferenceEdit.model_validate_json(field.data)
            PreferencesPatch.model_validate(self.edit.patch)
        except pydantic.ValidationError:
            raise ValidationError(wording()("bad_form")) from None


class ChoicesForm(PageForm):
    on = _boxes(_switches)
    was_on = _boxes(_switches)
    digest = _boxes(_digests)
    """Each as `category:frequency`, with no frequency for mail that comes as it happens."""
    was_digest = _boxes(_digests)
    unmute = _boxes()
    start = _text("from", _time_or_empty, clean=_as_time)
    end = _text("to", _time_or_empty, clean=_as_time)
    was_from = _text()
    was_to = _text()
    timezone = _text()
    was_timezone = _text()
    suggested_timezone = _text()
    """What the page preset for somebody without a zone. It becomes theirs only with quiet hours or a digest."""

    def validate_start(self, field: StringField) -> None:
        if self.end.data and not field.data:
            raise ValidationError(wording()("bad_quiet_hours"))

    def validate_end(self, field: StringField) -> None:
        if self.start.data and field.data in ("", self.start.data) and not field.errors:
            raise ValidationError(wording()("bad_quiet_hours"))

    def validate_timezone(self, field: StringField) -> None:
        if field.data and field.data.lower() not in clock.zone_names():
            raise ValidationError(wording()("bad_timezone", zone=field.data[:60]))

    @property
    def switched(self) -> dict[str, bool]:
        """The boxes that the person altered, each as `category:channel`, and whether it is now ticked."""
        on = set(self.on.data)
        return {switch: switch in on for switch in sorted(on ^ set(self.was_on.data))}

    @property
    def altered_times(self) -> dict[str, str]:
        pairs = {"from": (self.start, self.was_from), "to": (self.end, self.was_to)}
        return {name: field.data for name, (field, was) in pairs.items() if field.data != was.data}

    @property
    def altered_digests(self) -> dict[str, str]:
        return dict(each.split(":") for each in sorted(set(self.digest.data) - set(self.was_digest.data)))

    def edit(self, preferences: Json, recipient: Recipient, opt_in: Collection[str]) -> PreferenceEdit:
        """Only what the person altered."""
        patch = switching(preferences, self._switches(), opt_in)
        if self.altered_digests:
            patch["digests"] = {category: frequency or None for category, frequency in self.altered_digests.items()}
        if self.unmute.data:
            patch["muted"] = dict.fromkeys(self.unmute.data)
        if self.altered_times:
            hours = preferences.get("quiet_hours", {}) | self.altered_times
            # The time that they left alone may have been removed since, or now equal the other.
            if len({hours.get("from", ""), hours.get("to", "")} - {""}) < 2:
                hours = {"from": self.start.data, "to": self.end.data}
            patch["quiet_hours"] = {name: time or None for name, time in hours.items()}
        return PreferenceEdit(patch=patch, timezone=self.timezone.data if self._sets_zone(recipient) else None)

    def undo(self, preferences: Json, opt_in: Collection[str]) -> PreferenceEdit:
        """Puts what the person altered back as the page showed it."""
        back = ((category, channel, not on) for category, channel, on in self._switches())
        patch = switching(preferences, back, opt_in)
        if self.altered_digests:
            shown = dict(each.split(":") for each in self.was_digest.data)
            patch["digests"] = {category: shown.get(category) or None for category in self.altered_digests}
        if self.unmute.data:
            patch["muted"] = dict.fromkeys(self.unmute.data, True)
        if self.altered_times:
            patch["quiet_hours"] = {"from": self.was_from.data or None, "to": self.was_to.data or None}
        has_zone = self.timezone.data != self.was_timezone.data and (self._needs_zone or not self._keeps_suggestion)
        return PreferenceEdit(patch=patch, timezone=self.was_timezone.data if has_zone else None)

    @property
    def _needs_zone(self) -> bool:
        return bool(self.start.data) or any(not each.endswith(":") for each in self.digest.data)

    @property
    def _keeps_suggestion(self) -> bool:
        return bool(self.timezone.data) and self.timezone.data == self.suggested_timezone.data

    def _sets_zone(self, recipient: Recipient) -> bool:
        if self._keeps_suggestion:
            return self._needs_zone and not recipient.timezone
        return bool(self.timezone.data != self.was_timezone.data)

    def _switches(self) -> Iterator[tuple[str, str, bool]]:
        for switch, on in self.switched.items():
            category, _, channel = switch.partition(":")
            yield category, channel, on
