"""Reads the state and set-up of our domain at Mailgun. Nothing here sends a mail, or is billed as test mode is."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipeline.providers.event_fields import list_at, text_at, value_at
from pipeline.providers.http import NoResponse
from pipeline.providers.mailgun.api import MailgunApi, failure
from pipeline.providers.protocol import AccountIssue, DkimKey, SendResult

NOT_NOW = (429, 502, 503, 504)


def probe(api: MailgunApi) -> SendResult:
    try:
        response = api.request("GET", f"/v4/domains/{api.domain}")
        if response.status in (401, 403):
            # A sending key may call nothing else. A request without a mail is bound to fail, in a way that Mailgun
            # does not document, so only a refusal of us or a request to slow down counts against the key.
            response = api.post_mail({"o:tracking": "no"}, None)
            if failure(response).outcome != "denied" and response.status not in NOT_NOW:
                return SendResult("accepted")
    except NoResponse as error:
        return error.result
    if response.status != 200:
        return failure(response)
    domain = value_at(response.json(), "domain")
    if text_at(domain, "state") == "disabled" or value_at(domain, "is_disabled") is True:
        return SendResult("denied", f"Mailgun has disabled the domain {api.domain}")
    return SendResult("accepted")


def issues(api: MailgunApi) -> Iterator[AccountIssue]:
    if (found := _read(api, f"/v4/domains/{api.domain}")) is None:
        what = "The domain could not be read at Mailgun. With a sending key, suppressions cannot be lifted or synced."
        yield AccountIssue("note", what, "For those, put an account's API key in ZVONEK_MAILGUN_API_KEY.")
        return
    if text_at(found, "domain", "type") == "sandbox":
        what = f"{api.domain} is a sandbox at Mailgun, which mails only a few authorised addresses."
        yield AccountIssue("problem", what, "Add a domain of your own, and put it in ZVONEK_MAILGUN_DOMAIN.")
    elif text_at(found, "domain", "state") == "unverified":
        records = list_at(found, "sending_dns_records")
        names = ", ".join(text_at(each, "name") for each in records if text_at(each, "valid") != "valid")
        fix = f"Add the DNS records that Mailgun shows for it{f' ({names})' if names else ''}."
        yield AccountIssue("problem", f"Mailgun has not verified {api.domain}.", fix)
    if value_at(_read(api, f"/v3/domains/{api.domain}/tracking"), "tracking", "unsubscribe", "active") is True:
        what = (
            "Mailgun adds its own unsubscribe link. Whoever uses it gets no mail through Mailgun, not even mandatory."
        )
        yield AccountIssue("note", what, "Turn Unsubscribes off in the domain's tracking settings.")


def dkim_keys(api: MailgunApi) -> list[DkimKey] | None:
    with suppress(NoResponse):
        response = api.request("GET", f"/v4/domains/{api.domain}")
        if response.status == 200 or failure(response).outcome == "denied":
            return list(_keys_among(list_at(response.json(), "sending_dns_records")))
    return None


def _keys_among(records: list[Any]) -> Iterator[DkimKey]:
    for record in records:
        selector, _, domain = text_at(record, "name").partition("._domainkey.")
        # Until a key's record is found, the key is inactive too, and that record is the one to add.
        is_idle = value_at(record, "is_active") is False and text_at(record, "valid") == "valid"
        if domain and not is_idle:
            value, is_alias = text_at(record, "value"), text_at(record, "record_type") == "CNAME"
            # One string in a zone holds 255 bytes, and a 2048-bit key has more.
            strings = " ".join(f'"{value[at : at + 255]}"' for at in range(0, len(value), 255))
            yield DkimKey(selector, domain, f"CNAME {value.rstrip('.')}." if is_alias else f"TXT {strings}")


def _read(api: MailgunApi, path: str) -> Any:
    with suppress(NoResponse):
        if (response := api.request("GET", path)).status == 200:
            return response.json()
    return None
