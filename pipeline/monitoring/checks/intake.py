"""What the app posts: refused, missing, or far too much."""

from collections import Counter, defaultdict
from datetime import datetime, timedelta

from sqlalchemy import func, select

from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.operations import Pause
from pipeline.models.refusals import RefusedCall, RefusedRecipient
from pipeline.monitoring.look import HEALTH_PAGE, RECENTLY, Check, Finding, Look
from pipeline.monitoring.queues import count_held
from pipeline.tracking.rollups import Selection, bucket_of, counters
from pipeline.words import count_of, span
from templates_store.models import Template
from templates_store.orm import rows

# The caller chooses the template's name, so a confused app could otherwise raise alerts without end.
MOST_REFUSED_TEMPLATES = 10
HOUR, WEEK = timedelta(hours=1), timedelta(weeks=1)
# Hours of silence: one shows on a steady template, three on one that comes in a daily burst.
STRETCHES = (1, 3)


def intake_rejected(look: Look) -> list[Finding]:
    is_recent = RefusedCall.at >= look.now - RECENTLY
    by_template = select(RefusedCall.template_key, func.count(), func.min(RefusedCall.at)).where(is_recent)
    worst = by_template.group_by(RefusedCall.template_key).order_by(func.count().desc(), RefusedCall.template_key)
    findings = []
    for key, count, first in look.conn.execute(worst.limit(MOST_REFUSED_TEMPLATES)).all():
        if count >= look.bar(key, look.thresholds.refused_calls):
            people = select(func.count(RefusedRecipient.recipient_id.distinct())).join(RefusedCall)
            named = look.conn.scalar(people.where(is_recent, RefusedCall.template_key == key))
            what = f"for “{key}”" if key else "that name no template"
            summary = f"We refused {count_of(count, 'call')} {what} in {span(RECENTLY)}."
            findings.append(Finding(key, summary, f"{HEALTH_PAGE}#refused", named or None, first))
    return findings


def template_silent(look: Look) -> list[Finding]:
    end = bucket_of(look.now)
    weeks = [_events_by_hour(look, end - WEEK * n) for n in range(1, look.thresholds.silent_weeks + 1)]
    lately = _events_by_hour(look, end)
    findings = []
    for key in look.conn.scalars(select(Template.key).where(Template.archived_at.is_(None))).all():
        if alert := look.firing.get(key):
            # Evening must not pass for a recovery: only an event ends it, or a week of the new habit.
            if not _has_events(look, key, alert.fired_at) and look.now - alert.fired_at < WEEK:
                findings.append(Finding(key, alert.summary, alert.evidence, alert.people))
            continue
        for hours in STRETCHES:
            usual = min(_reliably(week[key], hours) for week in weeks)
            since = end - HOUR * hours
            is_quiet = not any(lately[key][hour] for hour in range(-hours, 1))
            if usual >= look.thresholds.silent_events and is_quiet and not _has_events(look, key, since):
                summary = (
                    f"“{key}” had no event in {count_of(hours, 'hour')}. At that time it had at least {usual:,} "
                    f"in each of the last {count_of(len(weeks), 'week')}."
                )
                findings.append(Finding(key, summary, f"/admin/events/?template={key}", usual, since))
                break
    return findings


def _events_by_hour(look: Look, end: datetime) -> dict[str, Counter[int]]:
    """By template, and by hours from `end`: -1 is the hour that ends then."""
    table = counters(Selection(end - HOUR * (max(STRETCHES) + 1), end + HOUR))
    query = select(table.c.template_key, table.c.bucket, table.c["count"]).where(table.c.measure == "events")
    found: dict[str, Counter[int]] = defaultdict(Counter)
    for key, bucket, count in look.conn.execute(query):
        found[key][(bucket - end) // HOUR] += count
    return found


def _reliably(by_hour: Counter[int], hours: int) -> int:
    """The fewest events in the stretch, also if summer time has since moved the habit by an hour either way."""
    return min(sum(by_hour[hour + shift] for hour in range(-hours, 0)) for shift in (-1, 0, 1))


def _has_events(look: Look, key: str, since: datetime) -> bool:
    """Rollups count an event when it is fanned out. If workers are down, the app is still not silent."""
    newest = select(Event.created_at).where(Event.template_key == key).order_by(Event.id.desc()).limit(1)
    return (at := look.conn.scalar(newest)) is not None and at >= since


def storm(look: Look) -> list[Finding]:
    findings = []
    for brake in rows(look.conn, select(Pause).where(Pause.scope.startswith("storm:"))):
        key = brake.scope.removeprefix("storm:")
        held = count_held(look.conn, "storm", Message.template_key == key)
        summary = f"“{key}” is making far more messages than usual. The brake holds {held:,} for a person to decide on."
        findings.append(Finding(key, summary, f"/admin/pauses/held?scope={brake.scope}", held, brake.created_at))
    return findings


CHECKS = [
    Check("intake_rejected", intake_rejected),
    Check("template_silent", template_silent, rounds=20),
    Check("storm", storm),
]
