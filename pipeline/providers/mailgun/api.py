"""Authenticated calls to Mailgun's API, and what its errors mean."""

import re
import secrets
from base64 import b64encode
from collections.abc import Mapping

from pipeline.providers.body import Body
from pipeline.providers.event_fields import text_at
from pipeline.providers.http import HttpClient, Response
from pipeline.providers.mailgun.settings import MailgunSettings
from pipeline.providers.protocol import SendResult

# Random, so that no text in a message can be taken for it.
_BOUNDARY = secrets.token_hex(16)
_ABOUT_US = re.compile(
    r"not allowed to send|for test purposes only|activate your|account\b.{0,40}\b(disabled|suspended)|domain\b.{0,100}"
    r"\b(disabled|unverified|not found)",
    re.IGNORECASE,
)
_ABOUT_THE_MESSAGE = re.compile(r"parameter|mime|too (large|big)|size", re.IGNORECASE)


class MailgunApi:
    def __init__(self, settings: MailgunSettings) -> None:
        assert settings.mailgun_api_key and settings.mailgun_domain
        self.domain = settings.mailgun_domain
        self._client = HttpClient(settings.mailgun_url, settings.provider_timeout)
        log_in = b64encode(f"api:{settings.mailgun_api_key.get_secret_value()}".encode()).decode()
        self._headers = {"Authorization": f"Basic {log_in}"}

    def request(self, method: str, path: str) -> Response:
        return self._client.request(method, path, self._headers)

    def post_mail(self, fields: Mapping[str, str], mail: Body | None) -> Response:
        """Posts a multipart form, with the mail as its file `message`."""
        start = f"--{_BOUNDARY}\r\nContent-Disposition: form-data; name="
        pieces = [f'{start}"{name}"\r\n\r\n{value}\r\n'.encode() for name, value in fields.items()]
        if mail:
            head = f'{start}"message"; filename="message.eml"\r\nContent-Type: application/octet-stream\r\n\r\n'
            pieces += [head.encode(), *mail.pieces, b"\r\n"]
        headers = self._headers | {"Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"}
        body = Body(*pieces, f"--{_BOUNDARY}--\r\n".encode())
        return self._client.request("POST", f"/v3/{self.domain}/messages.mime", headers, body)

    def close(self) -> None:
        self._client.close()


def failure(response: Response) -> SendResult:
    """Mailgun answers 400 for trouble with the account as well as with the message, so its words decide."""
    words = text_at(response.json(), "message")
    usual = response.failure(words)
    if response.status in (401, 404):
        return SendResult(
            "denied", f"{usual.detail} (the key and the domain must be of the region in ZVONEK_MAILGUN_URL)"
        )
    if response.status == 402 or response.is_wrong_url or (response.status < 500 and _ABOUT_US.search(words)):
        return SendResult("denied", usual.detail, not_before=usual.not_before)
    if usual.outcome == "rejected" and response.status != 413 and not _ABOUT_THE_MESSAGE.search(words):
        return SendResult("rejected", usual.detail, about="unclear")
    return usual
