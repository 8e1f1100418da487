"""E-mail through Mailgun's API, one MIME message for each request."""

import re

from pipeline.providers.event_fields import ID_FIELD, text_at
from pipeline.providers.http import NoResponse
from pipeline.providers.link_exemptions import with_exemptions
from pipeline.providers.mailgun import account
from pipeline.providers.mailgun.api import MailgunApi, failure
from pipeline.providers.mailgun.lists import MailgunLists
from pipeline.providers.mailgun.settings import MailgunSettings
from pipeline.providers.mime import envelope_address, write_mail
from pipeline.providers.protocol import AccountIssue, DkimKey, OutboundMessage, Provider, SendResult, refused_sender

_ABOUT_THE_SENDER = re.compile(r"\bfrom'? (parameter|header|address)", re.IGNORECASE)
# What Mailgun answers, with 200, at a path that it does not know.
_GREETING = b"Mailgun Magnificent API"


class Mailgun(Provider):
    name = "mailgun"
    confirms = True

    def __init__(self, settings: MailgunSettings) -> None:
        assert settings.email_from
        self._sender = settings.email_from
        self.tracks = bool(settings.mailgun_webhook_key)
        self._api = MailgunApi(settings)
        self.suppression_lists = MailgunLists(self._api)

    def send(self, message: OutboundMessage) -> SendResult:
        sender = message.sender or self._sender
        mail = write_mail(with_exemptions(message, "disable-tracking=true"), sender)
        try:
            response = self._api.post_mail(_fields(message), mail)
        except NoResponse as error:
            return error.result
        if response.status >= 300:
            result = failure(response)
            if response.status == 400 and _ABOUT_THE_SENDER.search(result.detail):
                own_sender = envelope_address(sender) != envelope_address(self._sender)
                return refused_sender(result.detail, own_sender=own_sender)
            return result
        # Events name the id without its brackets.
        if provider_id := text_at(response.json(), "id").strip("<>"):
            return SendResult("accepted", provider_id=provider_id)
        if _GREETING in response.body:
            return SendResult("denied", "Mailgun does not know this path. Check ZVONEK_MAILGUN_URL")
        return SendResult("unknown", f"HTTP {response.status} without a message id")

    def probe(self) -> SendResult:
        return account.probe(self._api)

    def account_issues(self) -> list[AccountIssue]:
        return list(account.issues(self._api))

    def dkim_keys(self, domain: str) -> list[DkimKey] | None:
        return account.dkim_keys(self._api)

    def close(self) -> None:
        self._api.close()


def _fields(message: OutboundMessage) -> dict[str, str]:
    return {
        "to": message.address,
        f"v:{ID_FIELD}": message.id,
        # All stated, since one left out falls back to the domain's.
        "o:tracking": "yes" if message.track_opens or message.track_clicks else "no",
        "o:tracking-opens": "yes" if message.track_opens else "no",
        "o:tracking-clicks": "htmlonly" if message.track_clicks else "no",
    }
