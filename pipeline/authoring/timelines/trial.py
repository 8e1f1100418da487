"""Plays a timeline for a made-up person: when each step falls, and what it says or why it is skipped."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from pipeline.base.clock import Moment, ZoneName
from pipeline.messages.timelines import goal_detail, obstacle_to
from pipeline.runtime.service import Service
from templates_store.base.durations import DurationText, parse_duration
from templates_store.base.errors import BrokenTemplate
from templates_store.base.orm import Json
from templates_store.conditions.matching import holds
from templates_store.conditions.sentences import describe
from templates_store.documents.brand_records import load_brands
from templates_store.documents.document import ChannelRule, Document, FollowUp, Locale
from templates_store.rendering.previews import part_renderer, shared_for
from templates_store.rendering.renderer import SAMPLE_RECIPIENT, Rendered, Renderer, sample_variables

Short = Annotated[str, Field(max_length=200)]


class Scenario(BaseModel):
    """Who the person is, and what they do."""

    starts_at: Moment
    locale: Locale = "en"
    timezone: ZoneName = "UTC"
    profile: dict[Literal["id", "name", "email", "phone", "created_at"], Short] = {}
    attributes: Json = Field({}, max_length=100)
    did: Literal["opened", "clicked", "read"] | None = None
    """With the first message, before any follow-up."""
    goal_after: DurationText | None = None

    @property
    def recipient(self) -> Json:
        own = {"locale": self.locale, "timezone": self.timezone, "attributes": self.attributes}
        return SAMPLE_RECIPIENT | own | {name: value for name, value in self.profile.items() if value}

    @property
    def engagement(self) -> set[str]:
        return {"opened", "clicked"} if self.did == "clicked" else {self.did or ""}


@dataclass(frozen=True)
class TrialMessage:
    """One of `rendered`, `skipped` and `problem` is set."""

    template: str
    at: datetime
    channel: str | None = None
    rendered: Rendered | None = None
    skipped: str | None = None
    problem: str | None = None


class Trial:
    """The first message is the draft. Follow-ups are their live versions, filled from the draft's sample."""

    def __init__(self, conn: Connection, service: Service, key: str, draft: Document, scenario: Scenario) -> None:
        self._key, self._draft, self._scenario = key, draft, scenario
        self._shared, self._brands = shared_for(conn, draft), load_brands(conn)
        self._live = service.versions.live_by_key(conn, {step.template for step in draft.follow_ups})
        reached = scenario.goal_after if draft.goal else None
        self.goal_at = scenario.starts_at + parse_duration(reached) if reached else None

    def messages(self) -> list[TrialMessage]:
        found = [
            *self._step(self._key, None),
            *(each for s in self._draft.follow_ups for each in self._step(s.template, s)),
        ]
        return sorted(found, key=lambda message: message.at)

    def _step(self, key: str, step: FollowUp | None) -> Iterator[TrialMessage]:
        start = self._scenario.starts_at + (step.delay if step else timedelta())
        if key != self._key and key not in self._live:
            yield TrialMessage(key, start, problem="It has not been published yet.")
            return
        document = self._draft if key == self._key else self._live[key].document
        for rule in document.rules:
            at = start + parse_duration(rule.after or "0s")
            if why := self._why_skipped(step, rule, at):
                yield TrialMessage(key, at, rule.channel, skipped=why)
                continue
            yield self._rendered(key, at, rule.channel)
            if document.routing == "first":
                return

    def _why_skipped(self, step: FollowUp | None, rule: ChannelRule, at: datetime) -> str | None:
        person, data = self._scenario.recipient, self._draft.sample
        if self.goal_at and self.goal_at <= at:
            return goal_detail(self._draft.goal or "")
        if step and (obstacle := obstacle_to(step, self._scenario.engagement, person, data, at)):
            return obstacle[1]
        return None if holds(rule.condition, person, data, at) else f"It goes only if {describe(rule.condition or [])}."

    def _rendered(self, key: str, at: datetime, channel: str) -> TrialMessage:
        locale = self._scenario.locale
        variables = sample_variables(self._draft.sample, locale) | {"recipient": self._scenario.recipient}
        try:
            return TrialMessage(key, at, channel, self._renderer(key, channel).render(channel, locale, variables))
        except BrokenTemplate as error:
            return TrialMessage(
                key, at, channel, problem=f"It fails with this person and the sample: {error.problems[0].text}."
            )

    def _renderer(self, key: str, channel: str) -> Renderer:
        if key == self._key:
            return part_renderer(self._draft, self._shared, channel, self._scenario.locale)
        return self._live[key].wearing(self._brands, self._draft.brand).renderer
