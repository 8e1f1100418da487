from datetime import datetime
from typing import Literal, NamedTuple


class Verdict(NamedTuple):
    action: Literal["send", "wait", "skip"]
    reason: str | None = None
    until: datetime | None = None
    """For a wait whose end is known."""
    detail: str | None = None


SEND = Verdict("send")
