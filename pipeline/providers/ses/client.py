"""E-mail through the SES v2 API, one raw mail for each request."""

import re

from pipeline.providers.event_fields import ID_FIELD, text_at
from pipeline.providers.http import NoResponse, Response
from pipeline.providers.link_exemptions import with_exemptions
from pipeline.providers.mime import envelope_address, mailbox_header, write_mail
from pipeline.providers.protocol import AccountIssue, DkimKey, OutboundMessage, Provider, SendResult, refused_sender
from pipeline.providers.ses import account, identities
from pipeline.providers.ses.api import SesApi, error_type, failure
from pipeline.providers.ses.lists import SesLists
from pipeline.providers.ses.raw_mail import raw_mail_request
from pipeline.providers.ses.settings import SesSettings
from templates_store.base.orm import Json

_SWITCH = {True: "ENABLED", False: "DISABLED"}
_IDENTITY = re.compile(r"identity/([^\s'`\"]+)")
_ADDRESS = re.compile(r"(?<![^\s<>,])[^\s<>,]+@[\w.-]*\w")


class Ses(Provider):
    name = "ses"
    confirms = True

    def __init__(self, settings: SesSettings) -> None:
        assert settings.email_from
        self._settings, self._sender = settings, settings.email_from
        # Only a configuration set publishes opens and clicks.
        self.tracks = bool(settings.ses_topic_arns and settings.ses_configuration_set)
        self._api = SesApi(settings)
        self.suppression_lists = SesLists(self._api)

    def send(self, message: OutboundMessage) -> SendResult:
        if not message.address.isascii():
            return SendResult("rejected", "Amazon SES takes only addresses that are ASCII before the @.")
        sender = message.sender or self._sender
        mail = write_mail(with_exemptions(message, "ses:no-track"), sender)
        body = raw_mail_request(self._fields(message, sender), mail)
        try:
            response = self._api.request("POST", "/v2/email/outbound-emails", body)
        except NoResponse as error:
            return error.result
        if response.status >= 300:
            return self._refusal(response, envelope_address(sender))
        if provider_id := text_at(response.json(), "MessageId"):
            return SendResult("accepted", provider_id=provider_id)
        return SendResult("unknown", f"HTTP {response.status} without a message id")

    def probe(self) -> SendResult:
        return account.probe(self._api, self._settings)

    def account_issues(self) -> list[AccountIssue]:
        return list(account.issues(self._api, self._settings))

    def dkim_keys(self, domain: str) -> list[DkimKey] | None:
        return identities.dkim_keys(self._api, domain)

    def close(self) -> None:
        self._api.close()

    def _fields(self, message: OutboundMessage, sender: str) -> Json:
        # Both stated, since one left out falls back to the configuration set's or the account's.
        tracking = {
            "OpenTrackingEnabled": _SWITCH[message.track_opens],
            "ClickTrackingEnabled": _SWITCH[message.track_clicks],
        }
        fields: Json = {
            # It replaces the From header, so it has the name too.
            "FromEmailAddress": mailbox_header("From", sender).replace("\r\n", ""),
            "Destination": {"ToAddresses": [message.address]},
            "EmailTags": [{"Name": ID_FIELD, "Value": message.id}],
            "ConfigurationOverrides": {"Tracking": tracking},
        }
        if self._settings.ses_configuration_set:
            fields["ConfigurationSetName"] = self._settings.ses_configuration_set
        return fields

    def _refusal(self, response: Response, sender: str) -> SendResult:
        result, kind = failure(response), error_type(response)
        sender, usual, words = sender.lower(), envelope_address(self._sender).lower(), result.detail.lower()
        identities = _IDENTITY.findall(words)
        if sender in identities or ("not verified" in words and sender in _ADDRESS.findall(words)):
            return refused_sender(result.detail, own_sender=sender != usual)
        if kind == "MailFromDomainNotVerifiedException" or _domain(sender) in identities:
            return refused_sender(result.detail, own_sender=_domain(sender) != _domain(usual))
        return result


def _domain(address: str) -> str:
    return address.rpartition("@")[2]
