"""Too many bad outcomes, by the rollups. Skips count towards nothing."""

from collections import Counter
from datetime import timedelta

from sqlalchemy import case, func, or_, select

from pipeline.monitoring.look import RECENTLY, Check, Finding, Look, messages_page
from pipeline.status import TAKEN
from pipeline.tracking.rollups import Selection, domain_counters
from pipeline.words import count_of, named, span

DOMAINS_NAMED = 3


def _taken(sums: Counter[str]) -> int:
    return sum(sums[status] for status in TAKEN)


def _is_over(look: Look, subject: str, part: int, whole: int, percent: float, sample: int) -> bool:
    return whole >= look.bar(subject, sample) and part * 100 >= whole * look.bar(subject, percent)


def _share(part: int, whole: int, channel: str) -> str:
    return f"{part:,} of {whole:,} {named(channel)} messages ({part / whole:.1%})"


def failure_rate(look: Look) -> list[Finding]:
    """By channel, so that a busy healthy one cannot hide a quiet broken one."""
    limits, findings = look.thresholds, []
    window = timedelta(minutes=limits.failure_minutes)
    for channel, sums in look.totals_by("channel", window).items():
        # People uninstall apps all the time.
        failed = sums["failed"] - sums["failed:dead_device"]
        attempted = _taken(sums) + sums["unknown"] + failed
        if _is_over(look, channel, failed, attempted, limits.failure_percent, limits.failure_sample):
            summary = f"{_share(failed, attempted, channel)} failed in {span(window)}."
            findings.append(Finding(channel, summary, f"/admin/failures/?period=3h&channel={channel}", failed))
    return findings


def bounce_rate(look: Look) -> list[Finding]:
    """One alert for a channel, which names the worst domains, since one bad list would otherwise page for each."""
    limits, findings = look.thresholds, []
    window = timedelta(minutes=limits.bounce_minutes)
    for channel, sums in look.totals_by("channel", window).items():
        bounced, taken = sums["bounced"], _taken(sums)
        domains = _bouncing_domains(look, channel, window) if bounced else []
        is_overall = _is_over(look, channel, bounced, taken, limits.bounce_percent, limits.bounce_sample)
        if is_overall or domains:
            worst = "".join(f" At {domain}, {part:,} of {whole:,} did." for domain, part, whole in domains)
            summary = f"{_share(bounced, taken, channel)} bounced in {span(window)}.{worst}"
            only = domains[0][0] if len(domains) == 1 and not is_overall else ""
            evidence = messages_page(status="bounced", channel=channel, domain=only, since=look.start_of(window))
            findings.append(Finding(channel, summary, evidence, bounced))
    return findings


def _bouncing_domains(look: Look, channel: str, window: timedelta) -> list[tuple[str, int, int]]:
    table = domain_counters(Selection(look.now - window, channel=channel))
    is_bounce = table.c.measure.startswith("bounced")
    bounced, taken = func.sum(case((is_bounce, table.c["count"]), else_=0)), func.sum(table.c["count"])
    sample, percent = (look.bar(channel, n) for n in (look.thresholds.bounce_sample, look.thresholds.bounce_percent))
    query = (
        select(table.c.domain, bounced, taken)
        .where(or_(is_bounce, table.c.measure.in_(TAKEN)))
        .group_by(table.c.domain)
        .having(taken >= float(sample), bounced * 100 >= taken * float(percent))
        .order_by(bounced.desc())
        .limit(DOMAINS_NAMED)
    )
    return [(domain, int(part), int(whole)) for domain, part, whole in look.conn.execute(query)]


def complaint_rate(look: Look) -> list[Finding]:
    limits = look.thresholds
    window = timedelta(minutes=limits.complaint_minutes)
    sums = look.totals_by("channel", window).get("email", Counter())
    if not _is_over(look, "", sums["complained"], _taken(sums), limits.complaint_percent, limits.complaint_sample):
        return []
    summary = f"{_share(sums['complained'], _taken(sums), 'email')} sent in {span(window)} were reported as spam."
    return [Finding("", summary, messages_page(mark="complained", since=look.start_of(window)), sums["complained"])]


def render_errors(look: Look) -> list[Finding]:
    return [
        Finding(
            key,
            f"“{key}” could not be filled in for {count_of(count, 'message')} in {span(RECENTLY)}.",
            messages_page(status="failed", reason="render_error", template=key),
            count,
        )
        for key, sums in look.totals_by("template_key", RECENTLY).items()
        if (count := sums["failed:render_error"]) >= look.bar(key, look.thresholds.render_errors)
    ]


def unknown_outcomes(look: Look) -> list[Finding]:
    count = sum(sums["unknown"] for sums in look.totals_by("channel", RECENTLY).values())
    if count < look.bar("", look.thresholds.unknown_outcomes):
        return []
    summary = f"We never learned what became of {count_of(count, 'message')} in {span(RECENTLY)}."
    return [Finding("", summary, messages_page(status="unknown", since=look.start_of(RECENTLY)), count)]


CHECKS = [
    Check("failure_rate", failure_rate),
    Check("bounce_rate", bounce_rate, rounds=2),
    Check("complaint_rate", complaint_rate, rounds=4),
    Check("render_errors", render_errors),
    Check("unknown_outcomes", unknown_outcomes),
]
