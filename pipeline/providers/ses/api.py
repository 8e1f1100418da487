"""Signed calls to the SES v2 API.

botocore's client is not used: it does not tell whether a failed request was written whole, and it would copy every
attachment for each message.
"""

import re
from urllib.parse import urlsplit

from pipeline.providers.body import Body
from pipeline.providers.event_fields import text_at
from pipeline.providers.http import HttpClient, Response
from pipeline.providers.protocol import SendResult
from pipeline.providers.proxy import host_and_port
from pipeline.providers.ses.credentials import AwsCredentials
from pipeline.providers.ses.settings import SesSettings, aws_url
from pipeline.providers.ses.signing import signed_headers

ABOUT_US = {
    "AccountSuspendedException",
    "SendingPausedException",
    "MailFromDomainNotVerifiedException",
    "ExpiredTokenException",
    "RequestExpired",
    "IncompleteSignatureException",
    "InvalidSignatureException",
    "UnrecognizedClientException",
    "AccessDeniedException",
}
THROTTLED = {"TooManyRequestsException", "ThrottlingException", "Throttling", "LimitExceededException"}
ABOUT_THE_MESSAGE = {"MessageRejected", "BadRequestException"}
_ABOUT_US = re.compile(
    r"daily (message|sending) quota|configuration ?set|sending (is )?(paused|suspended)", re.IGNORECASE
)
_JSON = {"Content-Type": "application/json"}
_TOO_FAST = re.compile(r"maximum sending rate", re.IGNORECASE)


class SesApi:
    def __init__(self, settings: SesSettings) -> None:
        assert settings.ses_region
        self._region = settings.ses_region
        url = settings.ses_url or aws_url("email", self._region)
        self._host, self._prefix = host_and_port(urlsplit(url)), urlsplit(url).path
        self._credentials = AwsCredentials()
        self._client = HttpClient(url, settings.provider_timeout)

    def request(self, method: str, path: str, body: Body | None = None) -> Response:
        credentials = self._credentials.current()
        headers = signed_headers(credentials, self._region, method, self._host, self._prefix + path, body)
        return self._client.request(method, path, headers | _JSON, body)

    def close(self) -> None:
        self._client.close()


def error_type(response: Response) -> str:
    body = response.json()
    written = response.headers.get("x-amzn-ErrorType") or text_at(body, "__type") or text_at(body, "code")
    return written.partition(":")[0].rpartition("#")[2]


def is_absent(response: Response) -> bool:
    return error_type(response) == "NotFoundException"


def failure(response: Response) -> SendResult:
    """SES answers 400 for trouble with the account as well as with the message, so the error's type decides."""
    kind, body = error_type(response), response.json()
    # A refused signature is answered with the request as SES understood it, which holds the session's token.
    words = (text_at(body, "message") or text_at(body, "Message")).partition("\n")[0]
    usual = response.failure(": ".join(filter(None, (kind, words))))
    if kind in ABOUT_US or _ABOUT_US.search(words) or response.is_wrong_url:
        return SendResult("denied", usual.detail)
    if kind in THROTTLED or _TOO_FAST.search(words):
        return SendResult("retry", usual.detail, not_before=response.wait_until())
    if usual.outcome == "rejected" and kind not in ABOUT_THE_MESSAGE and response.status != 413:
        return SendResult("rejected", usual.detail, about="unclear")
    return usual
