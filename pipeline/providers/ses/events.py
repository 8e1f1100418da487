"""Turns the SES events that Amazon SNS posts into receipts."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from pipeline.providers.bounce_codes import bounce_kind
from pipeline.providers.event_fields import (
    APPLE_PROXY,
    ID_FIELD,
    event_time,
    list_at,
    parse_object,
    site_of,
    text_at,
    value_at,
)
from pipeline.providers.protocol import Receipt, ReceiptKind
from pipeline.providers.ses.settings import SesSettings
from pipeline.providers.suppression_lists import ListedReason
from pipeline.providers.webhook import Callback, CallbackContent, Webhook
from templates_store.base.orm import Json

# For each type of event: the field that describes it, its usual kind, and in that field the list of recipients.
EVENTS: dict[str, tuple[str, ReceiptKind, str]] = {
    "Send": ("send", "accepted", ""),
    "Delivery": ("delivery", "delivered", "recipients"),
    "DeliveryDelay": ("deliveryDelay", "deferred", "delayedRecipients"),
    "Bounce": ("bounce", "soft_bounce", "bouncedRecipients"),
    "Complaint": ("complaint", "complained", "complainedRecipients"),
    "Reject": ("reject", "dropped", ""),
    "Rendering Failure": ("failure", "dropped", ""),
    "Open": ("open", "opened", ""),
    "Click": ("click", "clicked", ""),
    "Subscription": ("subscription", "unsubscribed", ""),
}
# Bounces for which SES made no attempt, and what each says about the address. Its global list says nothing lasting.
NOT_TRIED: dict[str, tuple[str, ListedReason | None]] = {
    "OnAccountSuppressionList": ("The address is on the account's suppression list at Amazon SES.", "hard_bounce"),
    "OnTenantSuppressionList": ("The address is on the tenant's suppression list at Amazon SES.", "hard_bounce"),
    "Suppressed": ("The address is on Amazon SES's global suppression list for now.", None),
    "EmailValidationSuppressed": ("Amazon SES's validation doubts the address.", None),
    "UnsubscribedRecipient": ("They unsubscribed from a contact list at Amazon SES.", "opt_out"),
}
REFUSED_CONTENT = ("MessageTooLarge", "ContentRejected", "AttachmentRejected")
NO_COMPLAINT = ("not-spam", "auth-failure")
MOST_RECIPIENTS = 50
_OUR_MESSAGE_ID = re.compile(r"<(msg_[0-9a-v]{32})@")
log = logging.getLogger(__name__)


class SesWebhook(Webhook):
    rejection = (
        "This is not signed by Amazon SNS for a topic in ZVONEK_SES_TOPIC_ARNS. Raw message delivery must be off."
    )

    def __init__(self, settings: SesSettings) -> None:
        self._settings = settings
        if not settings.ses_topic_arns:
            self.set_up_advice = "Publish SES's events to an SNS topic, and put its ARN in ZVONEK_SES_TOPIC_ARNS."

    def is_authentic(self, callback: Callback) -> bool:
        envelope = parse_object(callback.body) or {}
        if envelope.get("TopicArn") not in self._settings.ses_topic_arns:
            return False
        # Imported late, since every installation serves this webhook and the certificate code is slow to load.
        from pipeline.providers.ses.sns import is_signed

        return is_signed(envelope, self._settings)

    def read(self, callback: Callback) -> CallbackContent:
        from pipeline.providers.ses.sns import confirm_subscription

        envelope = parse_object(callback.body) or {}
        if envelope.get("Type") == "Notification":
            # When a topic is first chosen, SES sends it a sentence instead of an event.
            return CallbackContent(list(receipts_of(parse_object(envelope.get("Message") or "") or {})))
        if envelope.get("Type") == "SubscriptionConfirmation":
            confirm_subscription(envelope, self._settings)
        else:
            log.warning("Our subscription to %s has ended, so its receipts no longer come", envelope["TopicArn"])
        return CallbackContent()


def receipts_of(event: Json) -> Iterator[Receipt]:
    """Reads a configuration set's event, or an identity's notification."""
    name, provider_id = (
        text_at(event, "eventType") or text_at(event, "notificationType"),
        text_at(event, "mail", "messageId"),
    )
    if name not in EVENTS or not provider_id:
        return
    field, usual, listed_in = EVENTS[name]
    about, mail = event.get(field), event["mail"]
    stamp = text_at(about, "timestamp") or text_at(mail, "timestamp")
    for recipient in (list_at(about, listed_in) or _only_recipient(mail))[:MOST_RECIPIENTS]:
        address = _address(recipient)
        if recipient and not address:
            continue
        if meaning := _meaning(usual, about, recipient):
            kind, detail, suppress_as = meaning
            yield Receipt(
                # Not SNS's own id: an identity and a configuration set may both report the same thing.
                id=f"{provider_id} {name} {stamp} {address} {text_at(about, 'link')}",
                kind=kind,
                at=event_time(stamp),
                message_id=_our_id(mail),
                provider_id=provider_id,
                address=address or None,
                detail=detail,
                suppress_as=suppress_as,
            )


def _only_recipient(mail: Json) -> list[Any]:
    """An event that names nobody is about the mail's recipient, unless it is another sender's mail to several."""
    addresses = list_at(mail, "destination")
    return addresses if len(addresses) == 1 else [""]


def _address(recipient: Any) -> str:
    written = text_at(recipient if isinstance(recipient, dict) else {"emailAddress": recipient}, "emailAddress")
    return written.rpartition("<")[2].removesuffix(">")


def _our_id(mail: Json) -> str | None:
    """From our tag or, for mail that went over SMTP, from the Message-ID that it had before SES replaced it."""
    for tag in list_at(mail, "tags", ID_FIELD):
        if isinstance(tag, str) and re.fullmatch(r"[\w-]{1,100}", tag):
            return tag
    for header in list_at(mail, "headers"):
        if text_at(header, "name").lower() == "message-id" and (
            found := _OUR_MESSAGE_ID.match(text_at(header, "value"))
        ):
            return found[1]
    return None


def _meaning(usual: ReceiptKind, about: Any, recipient: Any) -> tuple[ReceiptKind, str, ListedReason | None] | None:
    """The receipt's kind, its detail, and why to suppress the address. None if the event is to be ignored."""
    is_machine = text_at(about, "isBotEvent") == "Likely" or text_at(about, "userAgent") == APPLE_PROXY
    match usual:
        case "soft_bounce":
            return _bounce(about, recipient)
        case "complained" if text_at(about, "complaintSubType").endswith("SuppressionList"):
            return "dropped", "The address is on a suppression list at Amazon SES, for a complaint.", "complaint"
        case "complained" if text_at(about, "complaintFeedbackType") in NO_COMPLAINT:
            return None
        case "unsubscribed" if not _opts_out(value_at(about, "newTopicPreferences")):
            return None
        case "opened":
            return "machine_opened" if is_machine else usual, "", None
        case "clicked":
            return "machine_clicked" if is_machine else usual, site_of(text_at(about, "link")), None
    words = text_at(recipient, "diagnosticCode") or text_at(about, "smtpResponse") or text_at(about, "reason")
    return usual, words or text_at(about, "errorMessage"), None


def _bounce(about: Any, recipient: Any) -> tuple[ReceiptKind, str, ListedReason | None] | None:
    label, cause = text_at(about, "bounceType"), text_at(about, "bounceSubType")
    if cause in NOT_TRIED:
        return "dropped", *NOT_TRIED[cause]
    status, said = text_at(recipient, "status"), text_at(recipient, "diagnosticCode").removeprefix("smtp;").strip()
    detail = said or f"Amazon SES reports a bounce: {label}, {cause}."
    if label == "Permanent":
        # A code for a full mailbox or a policy is a better witness than the label.
        return bounce_kind(f"{status} {said}", "hard_bounce"), detail, None
    if (label, cause) == ("Transient", "General") and not (status or said):
        # This is how SES reports an out-of-office reply, to a mail that did arrive.
        return None
    is_blocked = cause in REFUSED_CONTENT or bounce_kind(f"{status} {said}") == "blocked"
    return "blocked" if is_blocked else "soft_bounce", detail, None


def _opts_out(preferences: Any) -> bool:
    topics = [text_at(each, "subscriptionStatus") for each in list_at(preferences, "topicSubscriptionStatus")]
    return value_at(preferences, "unsubscribeAll") is True or "OptOut" in topics
