"""E-mail through Amazon SES."""

from importlib.util import find_spec

from pipeline.base.settings import BadSetting
from pipeline.providers.protocol import Provider
from pipeline.providers.ses.settings import SesSettings
from pipeline.providers.spec import DnsRecords, ProviderSpec
from pipeline.providers.webhook import Webhook


def _connect(settings: SesSettings) -> Provider:
    if not find_spec("botocore"):
        raise BadSetting("ZVONEK_EMAIL_PROVIDERS: ses needs botocore. Install it with: pip install 'zvonek[ses]'")
    from pipeline.providers.ses.client import Ses

    return Ses(settings)


def _webhook(settings: SesSettings) -> Webhook:
    from pipeline.providers.ses.events import SesWebhook

    return SesWebhook(settings)


SPEC = ProviderSpec(
    name="ses",
    label="Amazon SES",
    channels=("email",),
    settings=SesSettings,
    connect=_connect,
    required=("email_from", "ses_region"),
    webhook=_webhook,
    receipt_steps=(
        "In Amazon SNS, create a standard topic, and put its ARN in `ZVONEK_SES_TOPIC_ARNS`.",
        "In Amazon SES, create a configuration set, and put its name in `ZVONEK_SES_CONFIGURATION_SET`.",
        "Give the configuration set an event destination that publishes every event type to the topic.",
        "Restart Zvonek.",
        "Subscribe this address to the topic, with raw message delivery off. Zvonek confirms the subscription.",
    ),
    also_reports_on=("smtp",),
    largest_mail=40_000_000,
    dns=DnsRecords(
        spf_include="amazonses.com",
        own_envelope="Receivers check SPF at amazonses.com or at your custom MAIL FROM domain, not at this one.",
        dkim_advice="Amazon SES gives the exact target under Identities, Authentication.",
        dkim_record="CNAME {selector}.dkim.amazonses.com.",
        selector_advice="Amazon SES names them itself if the domain is an identity, and ses:GetEmailIdentity allowed.",
    ),
)
