"""The template document: content per locale and channel, and the rules of its delivery."""

import re
from collections.abc import Iterator
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, get_args

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, create_model, model_validator

from templates_store.base.durations import DurationText, PositiveDurationText, parse_duration
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.conditions.schema import Condition
from templates_store.documents.channels import CHANNEL_SPECS, CHANNELS, Channel
from templates_store.documents.content import ChannelContent, Email, Name, Part
from templates_store.documents.locales import checked_locale, normal_locale

Priority = Literal["critical", "normal", "bulk"]
Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
WEEKDAYS: tuple[Weekday, ...] = get_args(Weekday)
MOST_FOLLOW_UPS = 10
KEY_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.\-]{0,99}"


def checked_key(key: str) -> str:
    if not re.fullmatch(KEY_PATTERN, key):
        raise ValueError("use up to 100 letters, digits, dots, dashes and underscores")
    return key


def check_key(key: str) -> str:
    try:
        return checked_key(key)
    except ValueError as error:
        raise Invalid.field("key", str(error)) from None


def _weekday(text: Any) -> str:
    for number, name in enumerate(WEEKDAYS):
        if str(text).strip().lower() in (name, name[:3], str(number + 1)):
            return name
    raise ValueError(f"{text!r} is not a weekday; write one like monday")


Locale = Annotated[str, AfterValidator(checked_locale)]
GoalName = Annotated[str, AfterValidator(checked_key)]
ClockTime = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]


class _Content(Part):
    def channels(self) -> list[Channel]:
        return [channel for channel in CHANNELS if getattr(self, channel)]


if TYPE_CHECKING:

    class Content(_Content):
        email: Email | None = None

else:
    Content = create_model(
        "Content",
        __base__=_Content,
        __doc__="One locale's content for each channel.",
        **{spec.name: (spec.content | None, None) for spec in CHANNEL_SPECS.values()},
    )


class DigestRule(Part):
    window: PositiveDurationText | None = None
    max_window: PositiveDurationText | None = None
    at: ClockTime | None = None
    weekday: Annotated[str | int, AfterValidator(_weekday)] | None = None
    group_by: Name | None = None
    first_at_once: bool = False

    @model_validator(mode="after")
    def _one_schedule(self) -> Self:
        if (self.window is None) == (self.at is None):
            raise ValueError("give either window or at")
        if self.weekday and not self.at:
            raise ValueError("weekday needs at")
        if self.max_window and not self.window:
            raise ValueError("max_window needs window")
        return self


class ChannelRule(Part):
    model_config = ConfigDict(serialize_by_alias=True)

    channel: Channel
    after: DurationText | None = None
    unless_read: bool = False
    condition: Condition | None = Field(None, alias="if")
    digest: DigestRule | None = None


class FollowUp(Part):
    """A step of a template's timeline: another template that goes to the same people some time later."""

    template: Annotated[str, AfterValidator(checked_key)]
    after: DurationText = Field(description="Counted from the first event's time, not from the step before.")
    condition: Condition | None = Field(None, alias="if")
    unless: Literal["opened", "clicked", "read"] | None = None

    @property
    def delay(self) -> timedelta:
        return parse_duration(self.after)


def _each_once(steps: list[FollowUp]) -> list[FollowUp]:
    seen = set()
    for step in steps:
        if (step.template, step.delay) in seen:
            raise ValueError(f"{step.template} follows twice after {step.after}; remove one, or change its time")
        seen.add((step.template, step.delay))
    return steps


class Tracking(Part):
    opens: bool = True
    clicks: bool = False


class Document(Part):
    format_version: Literal[1] = Field(1, alias="schema")
    name: Name | None = None
    category: Annotated[str, Field(pattern=f"^{KEY_PATTERN}$")] | None = None
    brand: Annotated[str, Field(pattern=f"^{KEY_PATTERN}$")] | None = None
    priority: Priority = "normal"
    mandatory: bool = False
    source_locale: Locale = "en"
    sample: Json = {}
    secret_fields: list[Name] = Field([], max_length=1000)
    expires_after: PositiveDurationText = "3d"
    on_unknown: Literal["hold", "resend"] = "hold"
    routing: Literal["all", "first"] = "all"
    tracking: Tracking = Tracking()
    channels: list[ChannelRule] | None = Field(None, min_length=1)
    follow_ups: Annotated[list[FollowUp], Field(max_length=MOST_FOLLOW_UPS), AfterValidator(_each_once)] = []
    goal: GoalName | None = None
    content: dict[Locale, Content] = Field(max_length=100)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len({normal_locale(locale) for locale in self.content}) < len(self.content):
            raise ValueError("content names one locale twice")
        if not self.source.channels():
            raise ValueError(f"content has nothing in the source_locale, {self.source_locale}")
        named = [rule.channel for rule in self.rules]
        if len(set(named)) < len(named):
            raise ValueError("channels names one channel twice")
        return self

    @property
    def source(self) -> Content:
        wanted = normal_locale(self.source_locale)
        return next((each for locale, each in self.content.items() if normal_locale(locale) == wanted), Content())

    @property
    def rules(self) -> list[ChannelRule]:
        return self.channels or [ChannelRule(channel=channel) for channel in self.source.channels()]

    def parts(self) -> Iterator[tuple[str, Channel, ChannelContent]]:
        for locale, content in self.content.items():
            for channel in content.channels():
                yield normal_locale(locale), channel, getattr(content, channel)

    def completed(self, email: Email) -> Email:
        """One locale's e-mail, with the source locale's sender, reply address and layout where it names none."""
        names = ("sender", "reply_to") if email.is_whole_document else ("sender", "reply_to", "layout")
        source = self.source.email or email
        return email.model_copy(update={name: getattr(email, name) or getattr(source, name) for name in names})

    def senders(self) -> dict[str, str | None]:
        """Whom each locale's e-mail comes from. None leaves it to the brand."""
        return {locale: self.completed(part).sender for locale, _, part in self.parts() if isinstance(part, Email)}

    def reply_addresses(self) -> dict[str, str | None]:
        return {locale: self.completed(part).reply_to for locale, _, part in self.parts() if isinstance(part, Email)}

    def stored(self) -> Json:
        """The document as it was written, without the defaults it left out."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


def parse_document(written: Json) -> Document:
    try:
        return Document.model_validate(written)
    except ValidationError as error:
        raise Invalid.of(error) from None
