"""E-mail through SendGrid."""

from pipeline.providers.protocol import Provider
from pipeline.providers.sendgrid.settings import SendGridSettings
from pipeline.providers.spec import DnsRecords, ProviderSpec
from pipeline.providers.webhook import Webhook


def _connect(settings: SendGridSettings) -> Provider:
    from pipeline.providers.sendgrid.client import SendGrid

    return SendGrid(settings)


def _webhook(settings: SendGridSettings) -> Webhook:
    from pipeline.providers.sendgrid.events import SendGridWebhook

    return SendGridWebhook(settings)


SPEC = ProviderSpec(
    name="sendgrid",
    label="SendGrid",
    channels=("email",),
    settings=SendGridSettings,
    connect=_connect,
    required=("email_from", "sendgrid_api_key"),
    webhook=_webhook,
    receipt_steps=(
        "In SendGrid, open Settings, Mail Settings, Event Webhooks, and create a webhook with this address.",
        "Select every delivery and engagement event.",
        "Turn on signature verification, and save.",
        "Open the webhook again, put its verification key in `ZVONEK_SENDGRID_WEBHOOK_KEY`, and restart Zvonek.",
    ),
    largest_mail=30_000_000,
    dns=DnsRecords(
        spf_include="sendgrid.net",
        own_envelope="Receivers check SPF at SendGrid's envelope domain (your em… CNAME), not at this one.",
        dkim_selectors=("s1", "s2"),
        dkim_advice="SendGrid gives the exact target under Settings, Sender Authentication.",
        dkim_record="CNAME {selector}.domainkey.uNNNNNN.wlNNN.sendgrid.net.",
    ),
)
