"""Reads our SES account's state and set-up. Nothing here sends a mail."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipeline.providers.event_fields import list_at, text_at, value_at
from pipeline.providers.http import NoResponse
from pipeline.providers.mime import envelope_address
from pipeline.providers.protocol import AccountIssue, SendResult
from pipeline.providers.ses.api import SesApi, error_type, failure
from pipeline.providers.ses.identities import is_unverified
from pipeline.providers.ses.settings import SesSettings

ACCOUNT = "/v2/email/account"
NEEDED_EVENTS = ("DELIVERY", "BOUNCE", "COMPLAINT")


def probe(api: SesApi, settings: SesSettings) -> SendResult:
    for path in filter(None, (ACCOUNT, _destinations_path(settings))):
        try:
            response = api.request("GET", path)
        except NoResponse as error:
            return error.result
        # Only valid credentials get this answer, and they may be allowed to send and nothing else.
        if response.status != 200 and error_type(response) != "AccessDeniedException":
            return failure(response)
        if why := _why_stopped(response.json()):
            return SendResult("denied", why)
    return SendResult("accepted")


def _why_stopped(account: Any) -> str | None:
    if value_at(account, "SendingEnabled") is False:
        return "Sending is paused for this account in this region"
    # A quota of -1 is no limit.
    if 0 < (quota := _quota(account, "Max24HourSend")) <= _quota(account, "SentLast24Hours"):
        return f"The quota of {quota:,.0f} mails in 24 hours is used up"
    return None


def issues(api: SesApi, settings: SesSettings) -> Iterator[AccountIssue]:
    if (account := _read(api, ACCOUNT)) is None:
        yield AccountIssue("note", "Amazon SES's sandbox and quotas could not be checked.", "Allow ses:GetAccount.")
    if value_at(account, "ProductionAccessEnabled") is False:
        what = "The Amazon SES account is in the sandbox, so mail to any unverified address fails."
        yield AccountIssue("problem", what, f"Request production access in {settings.ses_region}.")
    if is_unverified(api, sender := envelope_address(settings.email_from or "")):
        what = f"Neither {sender} nor its domain is a verified identity in {settings.ses_region}."
        yield AccountIssue("problem", what, "Verify the domain in Amazon SES under Identities, in that region.")
    if text_at(account, "EnforcementStatus") == "PROBATION":
        what = "Amazon SES has the account under review, and may pause it."
        yield AccountIssue("problem", what, "Answer the case in the AWS Support Center.")
    most, rate = _quota(account, "MaxSendRate"), settings.ses_rate
    if most >= 1 and (not rate or rate.messages / rate.per.total_seconds() > most):
        what = f"Amazon SES refuses mail over its rate of {most:g} a second, which then has to be retried."
        yield AccountIssue("note", what, f"Set ZVONEK_SES_RATE={int(most)}/1s.")
    if settings.ses_topic_arns:
        yield from _event_issues(api, settings)


def _event_issues(api: SesApi, settings: SesSettings) -> Iterator[AccountIssue]:
    if not (path := _destinations_path(settings)):
        what = "No configuration set is named, so Amazon SES counts no opens or clicks."
        yield AccountIssue("note", what, "Set ZVONEK_SES_CONFIGURATION_SET.")
    elif (found := _read(api, path)) is not None:
        published = [
            kind
            for each in list_at(found, "EventDestinations")
            if value_at(each, "Enabled") and text_at(each, "SnsDestination", "TopicArn") in settings.ses_topic_arns
            for kind in list_at(each, "MatchingEventTypes")
        ]
        if missing := [kind for kind in (*NEEDED_EVENTS, "OPEN", "CLICK") if kind not in published]:
            yield AccountIssue(
                "problem" if missing[0] in NEEDED_EVENTS else "note",
                f"The configuration set publishes none of these events to our topics: {', '.join(missing).lower()}.",
                "Select them in an event destination whose topic is in ZVONEK_SES_TOPIC_ARNS.",
            )


def _destinations_path(settings: SesSettings) -> str | None:
    name = settings.ses_configuration_set
    return name and f"/v2/email/configuration-sets/{name}/event-destinations"


def _read(api: SesApi, path: str) -> Any:
    with suppress(NoResponse):
        if (response := api.request("GET", path)).status == 200:
            return response.json()
    return None


def _quota(account: Any, name: str) -> float:
    value = value_at(account, "SendQuota", name)
    return value if isinstance(value, int | float) else 0
