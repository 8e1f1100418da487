"""The check of the sending domains' DNS. It reads the last survey's results, because look-ups can be slow."""

from urllib.parse import urlencode

from babel.lists import format_list

from pipeline.models.alerts import Alert
from pipeline.monitoring.checks.context import HEALTH_PAGE, AlertCheck, CheckContext, Finding
from pipeline.monitoring.dns.domains import last_survey


def dns(context: CheckContext) -> list[Finding]:
    findings = []
    for domain, records in last_survey(context.conn, context.service).items():
        evidence = f"{HEALTH_PAGE}deliverability?{urlencode({'domain': domain})}"
        published = [record for record in records if record.name]
        if faults := [f"{record.title} is {record.state}" for record in published if record.is_wrong]:
            findings.append(Finding(domain, f"At {domain}, {format_list(faults, locale='en_GB')}.", evidence))
        elif domain in context.firing and any(record.state == "unchecked" for record in published):
            # A look-up that fails neither raises the alert nor ends it.
            findings.append(Finding(domain, context.firing[domain].summary, evidence))
    return findings


def records_are_right(context: CheckContext, alert: Alert) -> str:
    if alert.subject in last_survey(context.conn, context.service):
        return "The latest look-up found nothing wrong."
    return "The domain is no longer checked: nothing is sent from it, or look-ups are off."


CHECKS = [AlertCheck("dns", dns, recovery=records_are_right)]
