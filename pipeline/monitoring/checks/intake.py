"""Checks on what the app posts: refused calls, templates gone silent, and storms."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

from sqlalchemy import func, select

from pipeline.base.words import count_of, span
from pipeline.messages.rollups import Selection, bucket_of, counters
from pipeline.models.alerts import Alert
from pipeline.models.events import Event
from pipeline.models.messages import HELD, Message
from pipeline.models.operations import Pause
from pipeline.models.refusals import RefusedCall, RefusedRecipient
from pipeline.monitoring.checks.context import HEALTH_PAGE, RECENTLY, AlertCheck, CheckContext, Finding, last_bad
from pipeline.monitoring.people import count_people
from pipeline.monitoring.queues import count_held
from templates_store.base.models import Template
from templates_store.base.orm import rows

# The caller chooses the template's name, so a confused app could otherwise raise alerts without end.
MOST_REFUSED_TEMPLATES = 10
HOUR, DAY, WEEK = timedelta(hours=1), timedelta(days=1), timedelta(weeks=1)
# Hours of silence. The short stretches show on a busy template, and the long ones on one with an event or two an hour.
# The longest is over a day, so that a daily job which is a little late does not count as silent.
STRETCHES = (1, 3, 8, 26)


def intake_rejected(context: CheckContext) -> list[Finding]:
    key, at = RefusedCall.template_key, RefusedCall.at
    by_template = select(key).where(at >= context.now - DAY).group_by(key).order_by(func.count().desc(), key)
    # Templates that exist come first, so that a flood of made-up names cannot hide one of them.
    known = context.conn.scalars(by_template.where(key.in_(select(Template.key)))).all()
    others = context.conn.scalars(
        by_template.where(key.not_in(select(Template.key))).limit(MOST_REFUSED_TEMPLATES)
    ).all()
    return [finding for each in (*known, *others) if (finding := _refusals_of(context, each))]


def _refusals_of(context: CheckContext, key: str) -> Finding | None:
    what = f"for “{key}”" if key else "that name no template"
    count, first, last = _refused_after(context, key, since := context.now - RECENTLY)
    if count >= context.threshold_for(key, context.thresholds.refused_calls):
        summary = f"We refused {count_of(count, 'call')} {what} in {span(RECENTLY)}."
    else:
        accepted_at = _last_event(context, key)
        count, first, last = _refused_after(
            context, key, since := max(accepted_at or context.now - DAY, context.now - DAY)
        )
        # One call is enough where the template used to work. Elsewhere it may be somebody trying the API out.
        is_enough = count >= (1 if accepted_at else context.thresholds.in_a_row)
        if not is_enough or context.now - first < context.thresholds.stall_after(context.service.settings):
            return None
        summary = f"We refused {count_of(count, 'call')} {what}, and have accepted none since."
    people = select(func.count(RefusedRecipient.recipient_id.distinct())).join(RefusedCall)
    named = context.conn.scalar(people.where(RefusedCall.at > since, RefusedCall.template_key == key))
    return Finding(key, summary, f"{HEALTH_PAGE}#refused", named or None, first, last)


def _refused_after(context: CheckContext, key: str, since: datetime) -> tuple[int, datetime, datetime]:
    """Returns how many calls were refused, and when the first and the last were."""
    calls = select(func.count(), func.min(RefusedCall.at), func.max(RefusedCall.at)).where(RefusedCall.at > since)
    count, first, last = context.conn.execute(calls.where(RefusedCall.template_key == key)).one()
    return count, first, last


def calls_are_accepted(context: CheckContext, alert: Alert) -> str | None:
    accepted_at = _last_event(context, alert.subject)
    return "An event has been accepted since." if accepted_at and accepted_at > last_bad(alert) else None


def template_silent(context: CheckContext) -> list[Finding]:
    if context.service.settings.testing:
        # The app had no chance to post in the time that was skipped.
        return []
    end = bucket_of(context.now)
    weeks = [_events_by_hour(context, end - WEEK * n) for n in range(1, context.thresholds.silent_weeks + 1)]
    lately = _events_by_hour(context, end)
    findings = []
    for key in context.conn.scalars(select(Template.key).where(Template.archived_at.is_(None))).all():
        for hours in STRETCHES:
            usual = min(_reliably(week[key], hours) for week in weeks)
            since = end - HOUR * hours
            is_quiet = not any(lately[key][hour] for hour in range(-hours, 1))
            if usual >= context.thresholds.silent_events and is_quiet:
                # Rollups count an event when it is fanned out. If workers are down, the app is still not silent.
                if (last := _last_event(context, key) or end - WEEK) >= since:
                    break
                summary = (
                    f"“{key}” had no event in {count_of(hours, 'hour')}. At that time it had at least {usual:,} "
                    f"in each of the last {count_of(len(weeks), 'week')}."
                )
                findings.append(Finding(key, summary, f"/admin/events/?template={key}", None, since, last))
                break
    return findings


def template_is_used(context: CheckContext, alert: Alert) -> str | None:
    """An evening, when silence is usual, must not pass for a recovery."""
    if context.conn.scalar(select(Template.archived_at).where(Template.key == alert.subject)):
        return "The template was archived."
    last = _last_event(context, alert.subject)
    return "The app has posted an event for it again." if last and last > (alert.since or alert.fired_at) else None


def _events_by_hour(context: CheckContext, end: datetime) -> dict[str, Counter[int]]:
    """Counts events by template and by hour relative to `end`: -1 is the hour that ends then."""
    table = counters(Selection(end - HOUR * (max(STRETCHES) + 1), end + HOUR))
    query = select(table.c.template_key, table.c.bucket, table.c["count"]).where(table.c.measure == "events")
    found: dict[str, Counter[int]] = defaultdict(Counter)
    for key, bucket, count in context.conn.execute(query):
        found[key][(bucket - end) // HOUR] += count
    return found


def _reliably(by_hour: Counter[int], hours: int) -> int:
    """The fewest events in that many hours, allowing for a shift of an hour either way by summer time."""
    return min(sum(by_hour[hour + shift] for hour in range(-hours, 0)) for shift in (-1, 0, 1))


def _last_event(context: CheckContext, key: str) -> datetime | None:
    """Returns when an event was last accepted for this template, or without a key for any."""
    newest = select(Event.created_at).order_by(Event.id.desc()).limit(1)
    return context.conn.scalar(newest.where(Event.template_key == key) if key else newest)


def storm(context: CheckContext) -> list[Finding]:
    findings = []
    for brake in rows(context.conn, select(Pause).where(Pause.scope.startswith("storm:"))):
        key = brake.scope.removeprefix("storm:")
        held = count_held(context.conn, "storm", Message.template_key == key)
        summary = f"“{key}” is making far more messages than usual. The brake holds {held:,} for a person to decide on."
        people = count_people(context.conn, HELD, Message.reason == "storm", Message.template_key == key)
        findings.append(Finding(key, summary, f"/admin/pauses/held?scope={brake.scope}", people, brake.created_at))
    return findings


CHECKS = [
    AlertCheck("intake_rejected", intake_rejected, recovery=calls_are_accepted),
    AlertCheck("template_silent", template_silent, rounds=20, recovery=template_is_used),
    AlertCheck("storm", storm),
]
