"""Verifies SendGrid's Event Webhook, and turns its events into receipts."""

import hashlib
import json

from sendgrid.helpers.eventwebhook import EventWebhook

from pipeline.base.settings import BadSetting
from pipeline.providers.bounce_codes import bounce_kind
from pipeline.providers.event_fields import ID_FIELD, event_time, site_of, text_at
from pipeline.providers.protocol import Receipt, ReceiptKind
from pipeline.providers.sendgrid.settings import SendGridSettings
from pipeline.providers.suppression_lists import ListedReason
from pipeline.providers.webhook import Callback, CallbackContent, Webhook
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json

KINDS: dict[str, ReceiptKind] = {
    "processed": "accepted",
    "deferred": "deferred",
    "delivered": "delivered",
    "dropped": "dropped",
    "open": "opened",
    "click": "clicked",
    "spamreport": "complained",
    "unsubscribe": "unsubscribed",
}
# Other reasons for a drop concern the content or the account, never the address.
LISTED_AS: dict[str, ListedReason] = {
    "bounced address": "hard_bounce",
    "invalid": "hard_bounce",
    "invalid address": "hard_bounce",
    "spam reporting address": "complaint",
    "unsubscribed address": "opt_out",
}


class SendGridWebhook(Webhook):
    rejection = "The signature does not match ZVONEK_SENDGRID_WEBHOOK_KEY, or that is not set."

    def __init__(self, settings: SendGridSettings) -> None:
        try:
            self._verifiers = [EventWebhook(key) for key in settings.sendgrid_webhook_key]
        except ValueError:
            raise BadSetting("ZVONEK_SENDGRID_WEBHOOK_KEY: paste the verification key as SendGrid shows it") from None
        if not self._verifiers:
            self.set_up_advice = (
                "Turn on SendGrid's signed Event Webhook, and put its key in ZVONEK_SENDGRID_WEBHOOK_KEY."
            )

    def is_authentic(self, callback: Callback) -> bool:
        signature = callback.headers.get("x-twilio-email-event-webhook-signature", "")
        timestamp = callback.headers.get("x-twilio-email-event-webhook-timestamp", "")
        try:
            return any(each.verify_signature(callback.body.decode(), signature, timestamp) for each in self._verifiers)
        except ValueError:
            return False

    def read(self, callback: Callback) -> CallbackContent:
        return CallbackContent(parse_batch(callback.body))


def parse_batch(body: bytes) -> list[Receipt]:
    """Parses a batch.

    Malformed and unknown events are skipped, since SendGrid would resend a refused batch for a day.
    """
    try:
        events = json.loads(body)
    except (ValueError, RecursionError):
        events = None
    if not isinstance(events, list):
        raise Invalid("The body is not a JSON array of events.")
    return [receipt for event in events if isinstance(event, dict) and (receipt := _receipt(event))]


def _receipt(event: Json) -> Receipt | None:
    detail = text_at(event, "reason") or text_at(event, "response")
    kind = _kind(event, detail)
    if kind is None:
        return None
    return Receipt(
        id=text_at(event, "sg_event_id") or hashlib.sha256(json.dumps(event, sort_keys=True).encode()).hexdigest(),
        kind=kind,
        at=event_time(event.get("timestamp")),
        message_id=text_at(event, ID_FIELD)[:100] or None,
        provider_id=text_at(event, "sg_message_id").partition(".")[0] or None,
        address=text_at(event, "email") or None,
        detail=site_of(text_at(event, "url")) if kind == "clicked" else detail,
        suppress_as=LISTED_AS.get(detail.lower()) if kind == "dropped" else None,
    )


def _kind(event: Json, detail: str) -> ReceiptKind | None:
    name = text_at(event, "event")
    if name == "open" and event.get("sg_machine_open") in (True, "true"):
        return "machine_opened"
    if name != "bounce":
        return KINDS.get(name)
    words, kind = f"{text_at(event, 'status')} {detail}", text_at(event, "type")
    if kind in ("blocked", "expired"):
        return "soft_bounce" if kind == "expired" or bounce_kind(words, "blocked") == "soft_bounce" else "blocked"
    # SendGrid calls it hard, but a code for a full mailbox or a policy is the better witness.
    return bounce_kind(words, "hard_bounce")
