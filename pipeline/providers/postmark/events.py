"""Checks the password of Postmark's webhook, which is not signed, and turns its events into receipts."""

import hmac
from base64 import b64encode

from pipeline.providers.bounce_codes import bounce_kind
from pipeline.providers.event_fields import APPLE_PROXY, ID_FIELD, event_time, parse_object, site_of, text_at
from pipeline.providers.postmark.settings import PostmarkSettings
from pipeline.providers.protocol import Receipt, ReceiptKind
from pipeline.providers.webhook import Callback, CallbackContent, Webhook
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json

USER = "zvonek"
RECORDS: dict[str, ReceiptKind] = {
    "Delivery": "delivered",
    "Open": "opened",
    "Click": "clicked",
    "SpamComplaint": "complained",
}
# Other types, such as `AutoResponder`, say nothing about the delivery.
BOUNCES: dict[str, ReceiptKind] = {
    **dict.fromkeys(("HardBounce", "BadEmailAddress"), "hard_bounce"),
    **dict.fromkeys(("SoftBounce", "DnsError"), "soft_bounce"),
    **dict.fromkeys(("Blocked", "DMARCPolicy", "SpamNotification", "VirusNotification"), "blocked"),
    **dict.fromkeys(("ManuallyDeactivated", "Unconfirmed", "SMTPApiError", "TemplateRenderingFailed"), "dropped"),
    "Transient": "deferred",
    "Unsubscribe": "unsubscribed",
    "SpamComplaint": "complained",
}
# A hard bounce is left to its own event, which has the server's words.
SUPPRESSIONS: dict[str, ReceiptKind] = {"ManualSuppression": "unsubscribed", "SpamComplaint": "complained"}
TIMES = ("DeliveredAt", "BouncedAt", "ReceivedAt", "ChangedAt")


class PostmarkWebhook(Webhook):
    rejection = f"The user is not {USER}, or the password is not ZVONEK_POSTMARK_WEBHOOK_PASSWORD, or that is not set."
    # Postmark retries after anything but 200, except that it gives up after 403.
    response = ("text/plain", "OK")
    challenge = 'Basic realm="Zvonek"'

    def __init__(self, settings: PostmarkSettings) -> None:
        password = settings.postmark_webhook_password
        self._credentials = b64encode(f"{USER}:{password.get_secret_value()}".encode()) if password else None
        if not password:
            self.set_up_advice = "Give Postmark's webhook a password, and put it in ZVONEK_POSTMARK_WEBHOOK_PASSWORD."

    def is_authentic(self, callback: Callback) -> bool:
        scheme, _, given = callback.headers.get("authorization", "").partition(" ")
        if not self._credentials or scheme.lower() != "basic":
            return False
        return hmac.compare_digest(given.strip().encode(), self._credentials)

    def read(self, callback: Callback) -> CallbackContent:
        if (event := parse_object(callback.body)) is None:
            raise Invalid("The body is not a JSON object.")
        return CallbackContent([receipt] if (receipt := receipt_of(event)) else [])


def receipt_of(event: Json) -> Receipt | None:
    if (kind := _kind(event)) is None:
        return None
    provider_id, link = text_at(event, "MessageID"), text_at(event, "OriginalLink")
    address, stamp = text_at(event, "Email") or text_at(event, "Recipient"), "".join(text_at(event, at) for at in TIMES)
    # Most events have no id. A complaint comes twice, the second time as a change of subscription.
    moment = "" if kind == "complained" and provider_id else stamp
    return Receipt(
        id=f"{provider_id} {kind} {moment} {address} {link}",
        kind=kind,
        at=event_time(stamp),
        message_id=text_at(event, "Metadata", ID_FIELD)[:100] or None,
        provider_id=provider_id or None,
        address=address or None,
        detail=site_of(link) or text_at(event, "Details") or text_at(event, "Description"),
    )


def _kind(event: Json) -> ReceiptKind | None:
    record = text_at(event, "RecordType")
    if record == "Open" and text_at(event, "UserAgent") == APPLE_PROXY:
        return "machine_opened"
    if record == "SubscriptionChange":
        # An address that is let in again at Postmark stays suppressed here, until somebody lifts that too.
        return SUPPRESSIONS.get(text_at(event, "SuppressionReason")) if event.get("SuppressSending") is True else None
    if record != "Bounce":
        return RECORDS.get(record)
    kind = BOUNCES.get(text_at(event, "Type"))
    # A code for a full mailbox or a policy is a better witness than the label.
    return bounce_kind(text_at(event, "Details"), "hard_bounce") if kind == "hard_bounce" else kind
