"""E-mail through Postmark."""

from pipeline.providers.postmark.settings import PostmarkSettings
from pipeline.providers.protocol import Provider
from pipeline.providers.spec import DnsRecords, ProviderSpec
from pipeline.providers.webhook import Webhook


def _connect(settings: PostmarkSettings) -> Provider:
    from pipeline.providers.postmark.client import Postmark

    return Postmark(settings)


def _webhook(settings: PostmarkSettings) -> Webhook:
    from pipeline.providers.postmark.events import PostmarkWebhook

    return PostmarkWebhook(settings)


SPEC = ProviderSpec(
    name="postmark",
    label="Postmark",
    channels=("email",),
    settings=PostmarkSettings,
    connect=_connect,
    required=("email_from", "postmark_token"),
    webhook=_webhook,
    receipt_steps=(
        "Make up a long password, put it in `ZVONEK_POSTMARK_WEBHOOK_PASSWORD`, and restart Zvonek.",
        "In Postmark, open your server's transactional stream, then Webhooks, and add a webhook with this address.",
        "Under Basic auth credentials, give the user `zvonek` and that password.",
        "Select every event, leave the message content out, and save.",
        "Do the same in the stream that `ZVONEK_POSTMARK_BULK_STREAM` names, if any.",
    ),
    largest_mail=10_000_000,
    dns=DnsRecords(
        spf_include="spf.mtasv.net",
        own_envelope="Receivers check SPF at Postmark's Return-Path domain (your pm-bounces CNAME), not at this one.",
        dkim_advice="Postmark gives the key under Sender Signatures, DNS Settings.",
        dkim_record='TXT "k=rsa; p=PUBLIC-KEY"',
        selector_advice="Postmark shows it under Sender Signatures, DNS Settings: a date that ends in pm.",
    ),
)
