"""Authenticated calls to Postmark's API, and what its error codes mean."""

from pipeline.providers.body import json_body
from pipeline.providers.event_fields import text_at, value_at
from pipeline.providers.http import HttpClient, Response
from pipeline.providers.postmark.settings import PostmarkSettings
from pipeline.providers.protocol import SendResult
from templates_store.base.orm import Json

# A list of suppressions comes in one piece, of about 130 bytes for each address.
LARGEST_ANSWER = 64 * 2**20
INVALID, SUPPRESSED = 300, 406
ABOUT_THE_SENDER = (400, 401)
# The token; no credits; the account is pending, or may not send; the stream; our IP address.
ABOUT_US = (10, *ABOUT_THE_SENDER, 405, 412, 413, 1226, 1235, 1236, 1480)
ABOUT_THE_MESSAGE = (INVALID, 402, 403, SUPPRESSED, 409, 411)
MAINTENANCE = 100


class PostmarkApi:
    def __init__(self, settings: PostmarkSettings) -> None:
        assert settings.postmark_token
        self._client = HttpClient(settings.postmark_url, settings.provider_timeout, LARGEST_ANSWER)
        self._headers = {
            "X-Postmark-Server-Token": settings.postmark_token.get_secret_value(),
            "Accept": "application/json",
            "Content-Type": "application/json",
        }

    def request(self, method: str, path: str, body: Json | None = None) -> Response:
        return self._client.request(method, path, self._headers, json_body(body) if body else None)

    def close(self) -> None:
        self._client.close()


def error_code(response: Response) -> int:
    code = value_at(response.json(), "ErrorCode")
    return code if isinstance(code, int) else 0


def failure(response: Response) -> SendResult:
    """Postmark answers 422 for trouble with the account as well as with the message, so the error's code decides."""
    code, words = error_code(response), text_at(response.json(), "Message")
    usual = response.failure(f"{words} (error {code})" if code else words)
    if code in ABOUT_US or response.is_wrong_url:
        return SendResult("denied", usual.detail)
    if code == MAINTENANCE:
        return SendResult("retry", usual.detail)
    if usual.outcome == "rejected" and code not in ABOUT_THE_MESSAGE and response.status != 413:
        return SendResult("rejected", usual.detail, about="unclear")
    return usual
