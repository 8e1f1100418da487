"""The column values that a message gets when it is skipped, made to wait or sent."""

from datetime import datetime

from pipeline.delivery.content import stored_values
from pipeline.models.messages import EVERYBODY
from pipeline.models.status import becomes
from pipeline.rules.context import RuleContext
from pipeline.rules.rules import Verdict
from templates_store.base.orm import Json


def not_sent(context: RuleContext, verdict: Verdict) -> Json:
    values: Json = {"address": context.address, "address_key": context.address_key, "digest_id": None}
    if verdict.action == "skip":
        return becomes("failed" if verdict.reason == "expired" else "skipped", verdict.reason, verdict.detail, **values)
    if verdict.until is None:
        return becomes("waiting", verdict.reason, held=True, **values)
    return becomes("waiting", verdict.reason, verdict.detail, **values, **times_from(context, verdict.until))


def times_from(context: RuleContext, ready_at: datetime) -> Json:
    """A message's times if it becomes ready at `ready_at`. An intended wait, such as quiet hours, postpones expiry."""
    if context.plan and context.event:
        return context.plan.times(context.event, ready_at)
    lifetime = context.message.expires_at - context.message.ready_at
    return {"ready_at": ready_at, "due_at": ready_at, "expires_at": ready_at + lifetime}


def attempted(context: RuleContext) -> Json:
    """The values that are fixed when a message is sent: its address, version, locale and variables."""
    assert context.recipient
    values = {
        "address": context.address,
        "address_key": context.address_key,
        "attempts": context.message.attempts + 1,
        "brand": context.live.worn.key,
        "version": context.live.number,
        "cohort": context.live.cohort or EVERYBODY,
        "locale": context.live.renderer.locale_for(context.message.channel, context.recipient.locale),
        "variables": stored_values(context),
        "exempt": context.is_critical or context.is_mandatory or None,
    }
    return (
        values
        if context.event
        else values | {"digest": context.message.digest, "expires_at": context.message.expires_at}
    )
