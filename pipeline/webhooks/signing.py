"""Endpoints' secrets, and the headers of Standard Webhooks."""

import hmac
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterable, Sequence

from pipeline.base import clock
from pipeline.base.encryption import Cipher
from pipeline.models.feed import Webhook

PREFIX = "whsec_"
UNREADABLE = "No secret key opens its secret. Put the former key in ZVONEK_OLD_SECRET_KEYS, or rotate the secret."


def new_secret() -> str:
    return PREFIX + b64encode(secrets.token_bytes(32)).decode()


def cipher(signing_keys: Sequence[str]) -> Cipher:
    return Cipher("zvonek-webhooks", signing_keys)


def has_overlap(webhook: Webhook) -> bool:
    return webhook.former_secret_until is not None and webhook.former_secret_until > clock.now()


def secrets_of(webhook: Webhook, signing_keys: Sequence[str]) -> list[str]:
    """The secrets that sign now. Empty if the present one cannot be decrypted."""
    decrypt = cipher(signing_keys).decrypt
    if not (present := decrypt(webhook.secret)):
        return []
    former = decrypt(webhook.former_secret or "") if has_overlap(webhook) else None
    return [present, former] if former else [present]


def signed_headers(change_id: str, body: bytes, signing_secrets: Iterable[str]) -> dict[str, str]:
    # The real time, also in the testing mode: the receiver refuses what is five minutes from its own.
    timestamp = str(int(clock.real_now().timestamp()))
    signed = f"{change_id}.{timestamp}.".encode() + body
    digests = (hmac.digest(b64decode(each.removeprefix(PREFIX)), signed, "sha256") for each in signing_secrets)
    signature = " ".join(f"v1,{b64encode(each).decode()}" for each in digests)
    return {"webhook-id": change_id, "webhook-timestamp": timestamp, "webhook-signature": signature}
