"""E-mail through any SMTP relay."""

from pipeline.providers.protocol import Provider
from pipeline.providers.smtp.client import Smtp
from pipeline.providers.smtp.settings import SmtpSettings
from pipeline.providers.spec import DnsRecords, ProviderSpec


def _connect(settings: SmtpSettings) -> Provider:
    assert settings.smtp_url and settings.email_from
    url = settings.smtp_url.get_secret_value()
    relay = Smtp(url, settings.email_from, settings.provider_timeout, settings.smtp_data_timeout)
    relay.confirms = settings.smtp_confirms
    return relay


SPEC = ProviderSpec(
    name="smtp",
    label="SMTP",
    channels=("email",),
    settings=SmtpSettings,
    connect=_connect,
    required=("email_from", "smtp_url"),
    dns=DnsRecords(),
)
