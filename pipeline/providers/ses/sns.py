"""Verifies that a call comes from one of our Amazon SNS topics, and confirms our subscriptions to them."""

import logging
import re
from base64 import b64decode
from contextlib import closing
from datetime import timedelta
from functools import lru_cache

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPublicKey
from cryptography.hazmat.primitives.hashes import SHA1, SHA256

from pipeline.providers.event_fields import text_at
from pipeline.providers.http import HttpClient, NoResponse, Response
from pipeline.providers.ses.settings import SesSettings, aws_url
from pipeline.providers.webhook import CallbackPutOff
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json

SIGNED_FIELDS = ("Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type")
HASHES = {"1": SHA1(), "2": SHA256()}
# SNS waits 15 seconds for our answer, and a confirmation takes two calls.
TIMEOUT = timedelta(seconds=5)
LARGEST_ANSWER = 64 * 1024
CERTIFICATE_PATH = re.compile(r"/[\w-]{1,100}\.pem", re.ASCII)
CONFIRMING_PATH = re.compile(r"/\?Action=ConfirmSubscription&[!-~]+")
log = logging.getLogger(__name__)


def is_signed(envelope: Json, settings: SesSettings) -> bool:
    """Call it only for one of our topics, since anybody's topic signs validly. Raises CallbackPutOff."""
    origin = origin_of(envelope["TopicArn"], settings)
    path = path_under(origin, envelope.get("SigningCertURL"), CERTIFICATE_PATH)
    algorithm = HASHES.get(text_at(envelope, "SignatureVersion"))
    signed = {name: envelope[name] for name in SIGNED_FIELDS if envelope.get(name) is not None}
    if not path or not algorithm or not all(isinstance(value, str) for value in signed.values()):
        return False
    try:
        text = "".join(f"{name}\n{value}\n" for name, value in signed.items()).encode()
        signature = b64decode(text_at(envelope, "Signature"))
        _public_key(origin, path).verify(signature, text, PKCS1v15(), algorithm)
    except (InvalidSignature, UnsupportedAlgorithm, ValueError):
        return False
    return True


def confirm_subscription(envelope: Json, settings: SesSettings) -> None:
    """For a signed request. Its URL holds a token, so neither errors nor the log show it."""
    origin = origin_of(envelope["TopicArn"], settings)
    if not (path := path_under(origin, envelope.get("SubscribeURL"), CONFIRMING_PATH)):
        raise Invalid(f"The SubscribeURL is not a confirmation at {origin}.")
    if (status := _get(origin, path).status) != 200:
        log.warning("SNS answered %s to our confirmation of the subscription to %s", status, envelope["TopicArn"])
        raise Invalid(f"SNS answered {status} to our confirmation. Request a new one.")
    log.info("Confirmed the subscription to %s", envelope["TopicArn"])


def origin_of(topic: str, settings: SesSettings) -> str:
    """The only place from which a certificate for this topic is believed."""
    return settings.ses_sns_url or aws_url("sns", topic.split(":")[3])


def path_under(origin: str, url: object, path: re.Pattern[str]) -> str | None:
    """The rest of a URL that is exactly the origin and such a path. It is never parsed, so no parser can be misled."""
    if not isinstance(url, str) or not url.startswith(origin):
        return None
    return rest if path.fullmatch(rest := url.removeprefix(origin)) else None


@lru_cache(maxsize=32)
def _public_key(origin: str, path: str) -> RSAPublicKey:
    """Raises ValueError if there is no such certificate. That is not cached, so it evicts no key."""
    response = _get(origin, path)
    key = x509.load_pem_x509_certificate(response.body).public_key() if response.status == 200 else None
    if not isinstance(key, RSAPublicKey):
        raise ValueError("not an SNS certificate")
    return key


def _get(origin: str, path: str) -> Response:
    with closing(HttpClient(origin, TIMEOUT, LARGEST_ANSWER)) as client:
        try:
            response = client.request("GET", path, {})
            problem = f"HTTP {response.status}" if response.status >= 500 or response.status == 429 else None
        except NoResponse as error:
            problem = error.result.detail
    if problem:
        log.warning("Could not call Amazon SNS, so its callback was put off: %s", problem)
        raise CallbackPutOff("Amazon SNS could not be called. Send this again later.")
    return response
