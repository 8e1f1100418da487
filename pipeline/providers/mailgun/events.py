"""Verifies Mailgun's webhook, and turns its events into receipts."""

import hmac
import re
from datetime import UTC, datetime, timedelta
from typing import Any

from pipeline.base import clock
from pipeline.providers.bounce_codes import bounce_kind
from pipeline.providers.event_fields import ID_FIELD, event_time, parse_object, site_of, text_at, value_at
from pipeline.providers.mailgun.settings import MailgunSettings
from pipeline.providers.protocol import Receipt, ReceiptKind
from pipeline.providers.suppression_lists import ListedReason
from pipeline.providers.webhook import Callback, CallbackContent, OneTimeToken, Webhook
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json

# Mailgun retries for eight hours, and may do so with the first signature.
SIGNATURE_LIFETIME = timedelta(hours=12)
KINDS: dict[str, ReceiptKind] = {
    "accepted": "accepted",
    "delivered": "delivered",
    "rejected": "dropped",
    "opened": "opened",
    "clicked": "clicked",
    "complained": "complained",
    "unsubscribed": "unsubscribed",
}
BY_MACHINE: dict[str, ReceiptKind] = {"opened": "machine_opened", "clicked": "machine_clicked"}
LISTED_AS: dict[str, ListedReason] = {
    "suppress-bounce": "hard_bounce",
    "suppress-complaint": "complaint",
    "suppress-unsubscribe": "opt_out",
}
FAILURES: dict[str, ReceiptKind] = {
    **dict.fromkeys(LISTED_AS, "dropped"),
    **dict.fromkeys(("espblock", "blacklisted"), "blocked"),
    **dict.fromkeys(("old", "greylisted"), "soft_bounce"),
}


class MailgunWebhook(Webhook):
    rejection = (
        "The signature does not match ZVONEK_MAILGUN_WEBHOOK_KEY, or that is not set; "
        "or the signature is too old, or has served another event."
    )
    # Mailgun retries after anything but 200.
    response = ("text/plain", "OK")

    def __init__(self, settings: MailgunSettings) -> None:
        self._keys = [key.get_secret_value().encode() for key in settings.mailgun_webhook_key]
        if not self._keys:
            self.set_up_advice = "Put Mailgun's HTTP webhook signing key in ZVONEK_MAILGUN_WEBHOOK_KEY."

    def is_authentic(self, callback: Callback) -> bool:
        stamp, token, signature = _signature(callback)
        if not re.fullmatch(r"[0-9]{10}", stamp) or abs(clock.real_now() - _time(stamp)) > SIGNATURE_LIFETIME:
            return False
        expected = (hmac.new(key, (stamp + token).encode(), "sha256").hexdigest() for key in self._keys)
        return any(hmac.compare_digest(each.encode(), signature.encode()) for each in expected)

    def one_time_token(self, callback: Callback) -> OneTimeToken:
        """The signature covers only a time and a token, so whoever has seen one call could put any event under it."""
        stamp, token, _ = _signature(callback)
        return OneTimeToken(token, _time(stamp) + SIGNATURE_LIFETIME)

    def read(self, callback: Callback) -> CallbackContent:
        if not isinstance(event := value_at(parse_object(callback.body), "event-data"), dict):
            raise Invalid("The body has no event-data.")
        return CallbackContent([receipt] if (receipt := receipt_of(event)) else [])


def _signature(callback: Callback) -> tuple[str, str, str]:
    block = value_at(parse_object(callback.body), "signature")
    return text_at(block, "timestamp"), text_at(block, "token"), text_at(block, "signature")


def _time(stamp: str) -> datetime:
    return datetime.fromtimestamp(int(stamp), UTC)


def receipt_of(event: Json) -> Receipt | None:
    status = event.get("delivery-status")
    words = text_at(status, "message") or text_at(status, "description") or text_at(event, "reject", "reason")
    if (kind := _kind(event, f"{text_at(status, 'enhanced-code')} {words}")) is None:
        return None
    provider_id, address = text_at(event, "message", "headers", "message-id").strip("<>"), text_at(event, "recipient")
    return Receipt(
        # Mailgun's id is unique only within a day.
        id=f"{text_at(event, 'id')} {_stamp(event.get('timestamp'))} {kind} {provider_id} {address}",
        kind=kind,
        at=event_time(event.get("timestamp")),
        message_id=text_at(event, "user-variables", ID_FIELD)[:100] or None,
        provider_id=provider_id or None,
        address=address or None,
        detail=site_of(text_at(event, "url")) or words,
        suppress_as=LISTED_AS.get(text_at(event, "reason")) if kind == "dropped" else None,
    )


def _stamp(value: Any) -> str:
    return str(value) if isinstance(value, int | float) else ""


def _kind(event: Json, words: str) -> ReceiptKind | None:
    name, reason = text_at(event, "event"), text_at(event, "reason")
    if name != "failed":
        return BY_MACHINE[name] if name in BY_MACHINE and text_at(event, "client-info", "bot") else KINDS.get(name)
    if text_at(event, "severity") != "permanent":
        return "deferred"
    # Unless Mailgun calls it a bounce, only the server's own words can show that the address is dead.
    return FAILURES.get(reason) or bounce_kind(
        words, "hard_bounce" if reason in ("bounce", "hardfail") else "soft_bounce"
    )
