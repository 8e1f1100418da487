"""E-mail through SendGrid's v3 API, one request for each message."""

import re
from dataclasses import replace
from functools import lru_cache

from sendgrid.helpers.mail import Email

from pipeline.base import clock
from pipeline.providers.attachments import OutboundAttachment
from pipeline.providers.event_fields import ID_FIELD
from pipeline.providers.http import NoResponse
from pipeline.providers.link_exemptions import html_with_exemptions
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult, mail_headers, refused_sender
from pipeline.providers.sendgrid.api import SendGridApi, error_words
from pipeline.providers.sendgrid.lists import SendGridLists
from pipeline.providers.sendgrid.settings import SendGridSettings
from templates_store.base.orm import Json
from templates_store.documents.content import split_mailbox

_ABOUT_THE_SENDER = re.compile(r"\bfrom (address|email)", re.IGNORECASE)


class SendGrid(Provider):
    name = "sendgrid"
    confirms = True

    def __init__(self, settings: SendGridSettings) -> None:
        assert settings.email_from
        self._sender = settings.email_from
        self.tracks = bool(settings.sendgrid_webhook_key)
        self._api = SendGridApi(settings)
        self.suppression_lists = SendGridLists(self._api)

    def send(self, message: OutboundMessage) -> SendResult:
        return self._post(self._payload(message))

    def probe(self) -> SendResult:
        fields = {"subject": "Probe", "text": "Probe", "html": ""}
        payload = self._payload(OutboundMessage("probe", "email", split_mailbox(self._sender)[1], fields, clock.now()))
        return self._post(payload | {"mail_settings": {"sandbox_mode": {"enable": True}}})

    def close(self) -> None:
        self._api.close()

    def _post(self, payload: Json) -> SendResult:
        try:
            response = self._api.request("POST", "/v3/mail/send", payload)
        except NoResponse as failure:
            return failure.result
        if 200 <= response.status < 300:
            return SendResult("accepted", provider_id=response.headers.get("X-Message-Id"))
        words = error_words(response)
        result = response.failure(words)
        if response.status in (400, 403) and _ABOUT_THE_SENDER.search(words):
            # SendGrid verifies the address, whatever name stands before it.
            own_sender = payload["from"]["email"] != _mailbox(self._sender)["email"]
            return refused_sender(result.detail, own_sender=own_sender)
        return replace(result, outcome="denied") if response.is_wrong_url else result

    def _payload(self, message: OutboundMessage) -> Json:
        person = {
            "to": [{"email": message.address}],
            "custom_args": {ID_FIELD: message.id},
            "headers": mail_headers(message),
        }
        html = html_with_exemptions(message, "clicktracking=off")
        # SendGrid refuses an empty part, and wants the text first.
        parts = {"text/plain": message.fields["text"] or " ", "text/html": html}
        payload: Json = {
            "personalizations": [person],
            "from": _mailbox(message.sender or self._sender),
            "subject": message.fields["subject"],
            "content": [{"type": kind, "value": value} for kind, value in parts.items() if value],
            # All stated, since a setting left out falls back to the account's.
            "tracking_settings": {
                "open_tracking": {"enable": message.track_opens},
                "click_tracking": {"enable": message.track_clicks, "enable_text": False},
                "subscription_tracking": {"enable": False},
            },
        }
        if message.reply_to:
            payload["reply_to"] = _mailbox(message.reply_to)
        if message.attachments:
            payload["attachments"] = [_attachment(each) for each in message.attachments]
        if message.mandatory:
            payload["mail_settings"] = {"bypass_unsubscribe_management": {"enable": True}}
        return payload


def _attachment(attachment: OutboundAttachment) -> Json:
    """SendGrid refuses a semicolon in these fields, except before an invitation's method, so no charset is named."""
    return {
        "content": attachment.content,
        "filename": attachment.name.replace(";", "_"),
        "type": attachment.media_type + (f"; method={attachment.method}" if attachment.method else ""),
        "disposition": "attachment",
    }


@lru_cache(maxsize=256)
def _mailbox(text: str) -> Json:
    name, address = split_mailbox(text)
    return dict(Email(address, name or None).get())
