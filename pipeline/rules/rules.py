"""The sending rules, in the order in which they apply. The first that returns a verdict decides."""

from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from functools import partial
from textwrap import shorten
from typing import Literal, NamedTuple

from pipeline.base import clock
from pipeline.messages.timelines import PlannedStep, goal_detail, obstacle_to
from pipeline.recipients.choices import has_opted_in, refuses
from pipeline.rules.caps import BETWEEN_TURNS, LONGEST_LINE, next_allowed, turn_after
from pipeline.rules.context import Place, RuleContext
from pipeline.rules.schedule import digest_closes, quiet_until
from templates_store.base.durations import parse_duration
from templates_store.conditions.matching import holds
from templates_store.conditions.sentences import describe
from templates_store.documents.channels import ADDRESS_FIELDS, DEVICE_CHANNELS


class Verdict(NamedTuple):
    action: Literal["send", "wait", "skip"]
    reason: str | None = None
    until: datetime | None = None
    """For a wait whose end is known."""
    detail: str | None = None
    joins: Literal["template", "chosen", "cap", "storm"] | None = None
    """The kind of digest in which it waits."""
    only_if: str | None = None
    """Of a dry run: the channel's condition, if it could not be judged without an event's data."""


SEND = Verdict("send")
TIME_TO_DECIDE = timedelta(minutes=1)
ASK_AFTER_FIRST_MESSAGE = timedelta(minutes=5)


Rule = Callable[[RuleContext, datetime], Verdict | None]


def cancelled(context: RuleContext, now: datetime) -> Verdict | None:
    return (
        Verdict("skip", "cancelled")
        if not context.recipient or (context.event and context.event.cancelled_at)
        else None
    )


def goal_reached(context: RuleContext, now: datetime) -> Verdict | None:
    return Verdict("skip", "goal_reached", detail=goal_detail(context.reached_goal)) if context.reached_goal else None


def follow_up_not_wanted(context: RuleContext, now: datetime) -> Verdict | None:
    """A follow-up's `unless` and `if`. A copy that staff asked for goes regardless."""
    if not (context.event and context.event.parent_id and context.recipient) or context.message.copy > 0:
        return None
    if context.follows_cancelled:
        return Verdict("skip", "cancelled", detail="The message that it follows was cancelled.")
    step = PlannedStep.of(context.event)
    obstacle = obstacle_to(step, context.engagement, vars(context.recipient), context.event.data, now)
    return obstacle and Verdict("skip", obstacle[0], detail=obstacle[1])


def expired(context: RuleContext, now: datetime) -> Verdict | None:
    # Once its secrets are wiped, the message would carry only their mask.
    if now >= context.message.expires_at or (context.event and context.event.secrets_wiped_at):
        return Verdict("skip", "expired", detail=context.message.detail)
    return None


def unreachable(context: RuleContext, now: datetime) -> Verdict | None:
    channel = context.message.channel
    if not context.has_provider:
        return Verdict("skip", "no_provider")
    if (channel in DEVICE_CHANNELS and not context.device) or (channel in ADDRESS_FIELDS and not context.address):
        return Verdict("skip", "no_address")
    return Verdict("skip", "invalid_address") if channel in ADDRESS_FIELDS and not context.address_key else None


def suppressed(context: RuleContext, now: datetime) -> Verdict | None:
    if context.suppression == "opt_out" and context.message.channel == "email" and context.is_mandatory:
        return None
    return Verdict("skip", "suppressed") if context.suppression else None


def not_allowed(context: RuleContext, now: datetime) -> Verdict | None:
    return None if context.is_allowed else Verdict("skip", "not_allowed")


def opted_out(context: RuleContext, now: datetime) -> Verdict | None:
    if context.preferences and any(
        refuses(context.preferences, category, context.message.channel) for category in context.categories
    ):
        return Verdict("skip", "opted_out")
    return None


def not_opted_in(context: RuleContext, now: datetime) -> Verdict | None:
    if context.opt_in and any(
        category in context.opt_in and not has_opted_in(context.preferences, category, context.message.channel)
        for category in context.categories
    ):
        return Verdict("skip", "not_opted_in")
    return None


def muted(context: RuleContext, now: datetime) -> Verdict | None:
    topics = context.preferences.get("muted")
    return Verdict("skip", "muted") if topics and context.topic in topics else None


def already_read(context: RuleContext, now: datetime) -> Verdict | None:
    return Verdict("skip", "already_read") if context.is_read else None


def channel_condition(context: RuleContext, now: datetime) -> Verdict | None:
    rule = context.rule
    if not (rule and rule.condition and context.recipient and context.event):
        return None
    if holds(rule.condition, vars(context.recipient), context.event.data, now):
        return None
    return Verdict("skip", "condition", detail=f"It goes only if {shorten(describe(rule.condition), 300)}.")


def paused(context: RuleContext, now: datetime) -> Verdict | None:
    if not context.pauses:
        return None
    message = context.message
    scopes = {"all", f"channel:{message.channel}", f"event:{message.event_id}"}
    if not context.is_overflow:
        scopes.add(f"template:{message.template_key}")
    return Verdict("wait", "paused") if scopes & context.pauses else None


def duplicate(context: RuleContext, now: datetime) -> Verdict | None:
    if context.is_duplicate:
        return Verdict("skip", "duplicate")
    return Verdict("wait", "queued", now + timedelta(seconds=1)) if context.awaits_twin else None


def awaits_first_message(context: RuleContext, now: datetime) -> Verdict | None:
    """A follow-up must not overtake a message that on-call is holding, and may yet discard."""
    if not context.follows_held:
        return None
    return Verdict("wait", "queued", now + ASK_AFTER_FIRST_MESSAGE, "The message that it follows is on hold.")


def awaits_better_version(context: RuleContext, now: datetime) -> Verdict | None:
    """The rest of a broadcast waits until its first part has decided the experiment, even if that is late."""
    split, event = context.live.split, context.event
    if not (split and split.wait and event and event.id == split.broadcast and context.recipient):
        return None
    if split.goes_first(context.recipient.id):
        return None
    return Verdict("wait", "scheduled", max(event.send_at + parse_duration(split.wait), now) + TIME_TO_DECIDE)


def storm(context: RuleContext, now: datetime) -> Verdict | None:
    spared = (
        context.is_critical
        or not context.event
        or context.event.broadcast
        or context.message.attempts
        or context.message.alone
    )
    return (
        Verdict("wait", "storm") if not spared and f"storm:{context.message.template_key}" in context.pauses else None
    )


def may_be_digested(context: RuleContext) -> bool:
    """Whether the message can join a digest. One with secrets or attachments never does."""
    return context.event is not None and not context.live.secret_fields and not context.attachments


def digest(context: RuleContext, now: datetime) -> Verdict | None:
    chosen, own = context.chosen_digest, context.rule and context.rule.digest
    if (
        not ((chosen or own) and context.recipient and context.event and may_be_digested(context))
        or context.is_critical
        or context.message.alone
    ):
        return None
    zone, expires_at = clock.zone(context.recipient.timezone), context.event.expires_at
    # Asking for a digest must not cost them a message that would be out of date by then.
    if chosen and not (expires_at and expires_at <= digest_closes(chosen, zone, now)):
        return Verdict("wait", "digest", digest_closes(chosen, zone, now), joins="chosen")
    return Verdict("wait", "digest", digest_closes(own, zone, now), joins="template") if own else None


def quiet_hours(context: RuleContext, now: datetime) -> Verdict | None:
    if context.is_critical or not context.recipient or not (hours := context.recipient.preferences.get("quiet_hours")):
        return None
    until = quiet_until(hours, clock.zone(context.recipient.timezone), now)
    return Verdict("wait", "quiet_hours", until) if until else None


def cap(context: RuleContext, now: datetime) -> Verdict | None:
    """Of several caps that are reached, one that skips comes first, then one that digests."""
    if (usage := context.usage) is None:
        return None
    until = next_allowed(usage.caps, usage.sent, now)
    # A digest is never skipped, since all that it has collected would go with it.
    if context.event and next_allowed(usage.caps_that("skip"), usage.sent, now) > now:
        return Verdict("skip", "cap")
    if (digesting := usage.caps_that("digest")) and may_be_digested(context):
        # A newcomer must not take the place that the earlier overflow is waiting for. What a digest has let go
        # by itself is no newcomer: two senders' digests of one message would otherwise give way to each other for ever.
        is_behind = context.address_key in usage.overflow_waits and not context.message.alone
        if is_behind or next_allowed(digesting, usage.sent, now) > now:
            return Verdict("wait", "cap", until, joins="cap")
    if waiting := usage.caps_that("wait"):
        ahead = [due_at for place, due_at in sorted(usage.line.items()) if place < context.place]
        if context.event and len(ahead) >= LONGEST_LINE:
            return Verdict("skip", "cap", detail=f"{LONGEST_LINE:,} messages were waiting their turn for this person.")
        if context.message.reason == "cap" and usage.sent:
            until = max(until, usage.sent[-1] + BETWEEN_TURNS)
        until = turn_after(waiting, usage.sent, ahead, until, partial(_after_quiet_hours, context))
    return Verdict("wait", "cap", until) if until > now else None


def earliest_turns(context: RuleContext, now: datetime) -> dict[Place, datetime]:
    """When each message in this person's line could go, whatever time it was given."""
    usage = context.usage
    assert usage
    waiting, planned, turns = usage.caps_that("wait"), list(usage.sent), {}
    earliest = next_allowed(usage.caps, planned, now)
    for place in sorted(usage.line):
        turns[place] = _after_quiet_hours(context, next_allowed(waiting, planned, earliest))
        planned.append(turns[place])
        earliest = turns[place] + BETWEEN_TURNS
    return turns


def _after_quiet_hours(context: RuleContext, moment: datetime) -> datetime:
    """A turn that fell in quiet hours would take the message out of the line."""
    verdict = quiet_hours(context, moment)
    return (verdict and verdict.until) or moment


FOR_MEMBERS: tuple[Rule, ...] = (
    cancelled,
    goal_reached,
    follow_up_not_wanted,
    expired,
    unreachable,
    suppressed,
    not_allowed,
    opted_out,
    not_opted_in,
    muted,
    already_read,
    channel_condition,
    paused,
    duplicate,
)
"""What each member of a digest must still pass when the digest closes."""
RULES: tuple[Rule, ...] = (*FOR_MEMBERS, awaits_first_message, awaits_better_version, storm, digest, quiet_hours, cap)


def decide(context: RuleContext, now: datetime, rules: Iterable[Rule] = RULES) -> Verdict:
    for rule in rules:
        if verdict := rule(context, now):
            return verdict
    return SEND
