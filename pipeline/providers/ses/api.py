"""Signed calls to the SES v2 API.

botocore finds the credentials and signs. Its client is not used: it does not tell whether a failed request was written
whole, and it would copy every attachment for each message.
"""

import hashlib
import re
import threading
from urllib.parse import urlsplit

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session

from pipeline.providers.body import Body
from pipeline.providers.event_fields import text_at
from pipeline.providers.http import HttpClient, NoResponse, Response
from pipeline.providers.protocol import SendResult
from pipeline.providers.proxy import host_and_port
from pipeline.providers.ses.settings import SesSettings, aws_url

NO_CREDENTIALS = "No AWS credentials were found. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give it a role"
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
        self._url = settings.ses_url or aws_url("email", self._region)
        self._host = host_and_port(urlsplit(self._url))
        self._client = HttpClient(self._url, settings.provider_timeout)
        self._session, self._session_lock = Session(), threading.Lock()

    def request(self, method: str, path: str, body: Body | None = None) -> Response:
        digest = hashlib.sha256()
        for block in body or ():
            digest.update(block)
        # With these, the signer neither asks for the body in one piece nor works the host out twice.
        signed = AWSRequest(method, self._url + path, {"Host": self._host, "X-Amz-Content-SHA256": digest.hexdigest()})
        self._signer().add_auth(signed)
        return self._client.request(method, path, dict(signed.headers.items()) | _JSON, body)

    def _signer(self) -> SigV4Auth:
        """Looks the credentials up at first use, since that may take a network call. botocore renews a role's."""
        try:
            with self._session_lock:
                credentials = self._session.get_credentials()
            if credentials is None:
                raise NoResponse(SendResult("denied", NO_CREDENTIALS))
            return SigV4Auth(credentials.get_frozen_credentials(), "ses", self._region)
        except (BotoCoreError, ClientError, OSError, RuntimeError, ValueError) as error:
            # Only the kind of error: its text may quote a credentials file or a program's output.
            raise NoResponse(SendResult("denied", f"Could not get AWS credentials ({type(error).__name__})")) from None

    def close(self) -> None:
        self._client.close()


def error_type(response: Response) -> str:
    body = response.json()
    written = response.headers.get("x-amzn-ErrorType") or text_at(body, "__type") or text_at(body, "code")
    return written.partition(":")[0].rpartition("#")[2]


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
