"""Message statuses and their reasons, and how a provider's report changes a status."""

from typing import Any, Literal, NamedTuple, get_args

from sqlalchemy import text

Status = Literal["waiting", "sending", "sent", "delivered", "digested", "skipped", "bounced", "failed", "unknown"]
STATUSES: tuple[Status, ...] = get_args(Status)
REASONS: dict[str, tuple[str, ...]] = {
    "waiting": ("queued", "scheduled", "retry", "provider_down", "digest", "quiet_hours", "cap", "paused", "storm"),
    "skipped": (
        "no_provider",
        "no_address",
        "invalid_address",
        "suppressed",
        "opted_out",
        "already_read",
        "other_channel",
        "duplicate",
        "cancelled",
        "not_allowed",
        "condition",
        "engaged",
        "goal_reached",
        "not_opted_in",
        "muted",
        "cap",
    ),
    "bounced": ("hard_bounce", "soft_bounce", "blocked", "dropped"),
    "failed": ("rejected", "retries_exhausted", "expired", "render_error", "dead_device", "internal_error"),
    "unknown": ("no_answer", "worker_lost", "restored"),
}
UNFINISHED = ("waiting", "sending")
TAKEN = ("sent", "delivered", "bounced")
ON_ITS_WAY = ("sending", "digested", "unknown", *TAKEN)
"""A message with one of these statuses has gone to the person, or may have."""
PRIORITIES = {"critical": 0, "normal": 1, "bulk": 2}
ANY_PRIORITY = text(f"priority IN {tuple(PRIORITIES.values())}")
"""Always true. It lets a queue's index be searched by the column that follows the priority."""


class State(NamedTuple):
    status: str
    reason: str | None = None


def becomes(status: str, reason: str | None = None, detail: str | None = None, **values: Any) -> dict[str, Any]:
    """The values that put a message into a state, for `pipeline.messages.changes`."""
    return {"status": status, "reason": reason, "detail": detail, "held": False, "lease_until": None, **values}


SENT = State("sent")
DELIVERED = State("delivered")

# What a provider can tell us, weakest first. Keeping the strongest makes order and repetition irrelevant.
EVIDENCE = (
    SENT,
    DELIVERED,
    State("bounced", "dropped"),
    State("bounced", "blocked"),
    State("bounced", "soft_bounce"),
    State("bounced", "hard_bounce"),
)


def settled(present: State, reported: State) -> State:
    """The state after a provider reports on a message.

    The report outranks our own conclusions: a message that we took for failed, lost or due a retry did go, and must not
    go again. A digested message never went by itself, so its state stays.
    """
    if present.status == "digested":
        return present
    if present not in EVIDENCE:
        return reported
    return max(present, reported, key=EVIDENCE.index)
