"""Rolling limits on how many messages one person gets on a channel, over all templates."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal, get_args

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection

from pipeline.runtime.policies import get_policy
from templates_store.base.durations import PositiveDurationText, parse_duration
from templates_store.base.orm import Json

CAPS_CHANGED = "caps_changed"
"""The policy that exists from a change of the caps until what they held has been judged again."""

Overflow = Literal["digest", "wait", "skip"]
OVERFLOWS: tuple[Overflow, ...] = get_args(Overflow)
LONGEST_LINE = 1000
"""How many messages may wait their turn for one person."""
# Messages that were due together would go out in parallel, in any order.
BETWEEN_TURNS = timedelta(seconds=1)


class Cap(BaseModel):
    model_config = ConfigDict(extra="forbid")

    count: int = Field(ge=1, le=100_000)
    per: PositiveDurationText
    overflow: Overflow = Field(
        "digest",
        description="What is over the cap goes later as one `digest`, has to `wait` its turn, or is `skip`ped.",
        exclude_if=lambda overflow: overflow == "digest",
    )

    @cached_property
    def period(self) -> timedelta:
        return parse_duration(self.per)


def parse_caps(stored: Json) -> dict[str, list[Cap]]:
    return {channel: [Cap.model_validate(cap) for cap in caps] for channel, caps in stored.items() if caps}


def get_caps(conn: Connection) -> dict[str, list[Cap]]:
    return parse_caps(get_policy(conn, "caps"))


def next_allowed(caps: Sequence[Cap], sent: Sequence[datetime], now: datetime) -> datetime:
    """The earliest time at which one more message fits under every cap. `sent` is oldest first."""
    return max([now, *(sent[-cap.count] + cap.period for cap in caps if len(sent) >= cap.count)])


def turn_after(
    caps: Sequence[Cap],
    sent: Sequence[datetime],
    ahead: Iterable[datetime],
    now: datetime,
    postponed: Callable[[datetime], datetime],
) -> datetime:
    """When a message may go once those ahead of it have, each at its due time at the earliest.

    Each message sleeps until a turn of its own, so a free place wakes one message and not the whole line.
    """
    planned, earliest = list(sent), now
    for due_at in ahead:
        planned.append(next_allowed(caps, planned, max(earliest, due_at)))
        earliest = planned[-1] + BETWEEN_TURNS
    return postponed(next_allowed(caps, planned, earliest))
