"""E-mail through Postmark's API, one request for each message."""

from pipeline.base import clock
from pipeline.providers.event_fields import ID_FIELD, text_at
from pipeline.providers.http import NoResponse, Response
from pipeline.providers.link_exemptions import html_with_exemptions
from pipeline.providers.mime import envelope_address, quoted_mailbox
from pipeline.providers.postmark import account
from pipeline.providers.postmark.api import ABOUT_THE_SENDER, INVALID, SUPPRESSED, PostmarkApi, error_code, failure
from pipeline.providers.postmark.lists import PostmarkLists
from pipeline.providers.postmark.settings import USUAL_STREAM, PostmarkSettings
from pipeline.providers.protocol import (
    AccountIssue,
    OutboundMessage,
    Provider,
    Receipt,
    SendResult,
    mail_headers,
    refused_sender,
)
from templates_store.base.orm import Json


class Postmark(Provider):
    name = "postmark"
    confirms = True

    def __init__(self, settings: PostmarkSettings) -> None:
        assert settings.email_from
        self._settings, self._sender = settings, settings.email_from
        self._bulk_stream = settings.postmark_bulk_stream or USUAL_STREAM
        self.tracks = bool(settings.postmark_webhook_password)
        self._api = PostmarkApi(settings)
        self.suppression_lists = self._lists = PostmarkLists(self._api, {USUAL_STREAM, self._bulk_stream})

    def send(self, message: OutboundMessage) -> SendResult:
        try:
            response = self._api.request("POST", "/email", self._payload(message))
        except NoResponse as error:
            return error.result
        if response.status >= 300 or error_code(response):
            return self._refusal(response, message)
        if provider_id := text_at(response.json(), "MessageID"):
            return SendResult("accepted", provider_id=provider_id)
        return SendResult("unknown", f"HTTP {response.status} without a message id")

    def probe(self) -> SendResult:
        return account.probe(self._api, self._settings)

    def account_issues(self) -> list[AccountIssue]:
        return list(account.issues(self._api, self._settings))

    def close(self) -> None:
        self._api.close()

    def _stream_for(self, message: OutboundMessage) -> str:
        return self._bulk_stream if message.bulk else USUAL_STREAM

    def _payload(self, message: OutboundMessage) -> Json:
        payload: Json = {
            "From": quoted_mailbox(message.sender or self._sender),
            "To": message.address,
            "Subject": message.fields["subject"],
            # Postmark refuses a mail in which both bodies are empty.
            "TextBody": message.fields["text"] or " ",
            "HtmlBody": html_with_exemptions(message, "data-pm-no-track"),
            "Headers": [{"Name": name, "Value": value} for name, value in mail_headers(message).items()],
            "Metadata": {ID_FIELD: message.id},
            "MessageStream": self._stream_for(message),
            "TrackOpens": message.track_opens,
            "TrackLinks": "HtmlOnly" if message.track_clicks else "None",
        }
        if message.reply_to:
            payload["ReplyTo"] = quoted_mailbox(message.reply_to)
        if message.attachments:
            payload["Attachments"] = [
                {"Name": each.name, "Content": each.content, "ContentType": each.content_type}
                for each in message.attachments
            ]
        return payload

    def _refusal(self, response: Response, message: OutboundMessage) -> SendResult:
        result, code = failure(response), error_code(response)
        if code == SUPPRESSED:
            # The answer does not say whether the address is dead or the person has said no, but the list does.
            reason, now = self._lists.reason_for(self._stream_for(message), message.address), clock.now()
            receipt = Receipt(
                f"{message.id} {now}", "dropped", now, message.id, detail=result.detail, suppress_as=reason
            )
            return SendResult("bounced", result.detail, receipts=(receipt,))
        if code in ABOUT_THE_SENDER or (code == INVALID and "'From'" in result.detail):
            own_sender = envelope_address(message.sender or self._sender) != envelope_address(self._sender)
            return refused_sender(result.detail, own_sender=own_sender)
        return result
