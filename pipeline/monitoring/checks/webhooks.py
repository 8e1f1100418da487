"""The check for an endpoint of the app that does not take its changes."""

from datetime import datetime

from pipeline.base.words import count_of, span
from pipeline.models.feed import Webhook
from pipeline.monitoring.checks.context import AlertCheck, CheckContext, Finding
from pipeline.webhooks.attempts import last_failed_at
from pipeline.webhooks.backlog import COUNTED, LONGEST_DELAY, backlog_of
from pipeline.webhooks.endpoints import list_webhooks


def webhook_failing(context: CheckContext) -> list[Finding]:
    # By key: when a check first saw the endpoint far behind.
    seen_behind = dict(context.memory)
    context.memory.clear()
    findings = (_finding(context, each, seen_behind.get(each.key)) for each in list_webhooks(context.conn))
    return [each for each in findings if each]


def _finding(context: CheckContext, webhook: Webhook, seen_behind: str | None) -> Finding | None:
    key, now = webhook.key, context.now
    page = f"/admin/endpoints/{key}"
    if webhook.off_reason == "gone" and not context.is_closed(key, webhook.off_at):
        summary = f"The webhook {key} answered 410, and is switched off."
        return Finding(key, summary, page, since=webhook.off_at, last_bad_at=webhook.off_at)
    if webhook.off_at:
        return None
    since, longest = webhook.failing_since, context.thresholds.stall_after(context.service.settings)
    # Up to its latest failure, and not up to now: it may have been well ever since, with the next retry still to come.
    if since and (last_failed_at(context.conn, key) or since) - since >= longest:
        summary = f"The webhook {key} has accepted nothing for {span(now - since)}. {webhook.problem}"
        return Finding(key, summary, page, since=since)
    backlog = backlog_of(context.conn, webhook)
    if (since := backlog.first_failed_at) and now - since >= LONGEST_DELAY:
        waiting = ("at least " if backlog.retries == COUNTED else "") + count_of(backlog.retries, "change")
        summary = f"The webhook {key} has yet to accept {waiting}. The first failed {span(now - since)} ago."
        return Finding(key, summary, page, since=since)
    if (since := backlog.untried_since) and now - since >= LONGEST_DELAY:
        # It is also far behind just after a resend, so it gets time to catch up.
        context.memory[key] = seen_behind or now.isoformat()
        if context.firing.get(key) or now - datetime.fromisoformat(context.memory[key]) >= LONGEST_DELAY:
            return Finding(key, f"The webhook {key} is {span(now - since)} behind the feed.", page, since=since)
    return None


CHECKS = [AlertCheck("webhook_failing", webhook_failing)]
