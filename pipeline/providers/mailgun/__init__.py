"""E-mail through Mailgun."""

from pipeline.providers.mailgun.settings import MailgunSettings
from pipeline.providers.protocol import Provider
from pipeline.providers.spec import DnsRecords, ProviderSpec
from pipeline.providers.webhook import Webhook


def _connect(settings: MailgunSettings) -> Provider:
    from pipeline.providers.mailgun.client import Mailgun

    return Mailgun(settings)


def _webhook(settings: MailgunSettings) -> Webhook:
    from pipeline.providers.mailgun.events import MailgunWebhook

    return MailgunWebhook(settings)


SPEC = ProviderSpec(
    name="mailgun",
    label="Mailgun",
    channels=("email",),
    settings=MailgunSettings,
    connect=_connect,
    required=("email_from", "mailgun_api_key", "mailgun_domain"),
    webhook=_webhook,
    receipt_steps=(
        "In Mailgun, open Webhooks, and choose the domain that `ZVONEK_MAILGUN_DOMAIN` names.",
        "Put the HTTP webhook signing key in `ZVONEK_MAILGUN_WEBHOOK_KEY`, and restart Zvonek. It is not the API key.",
        "Add this address for every event type.",
    ),
    largest_mail=25_000_000,
    dns=DnsRecords(
        spf_include="mailgun.org",
        own_envelope="Receivers check SPF at your sending domain at Mailgun, not at this one.",
        dkim_advice="Mailgun gives the exact record under Domain settings, DNS records.",
        dkim_record='TXT "k=rsa; p=PUBLIC-KEY"',
        selector_advice="Mailgun shows them under Domain settings, DNS records: what stands before ._domainkey.",
        domain_setting="mailgun_domain",
    ),
)
