"""SMS through Twilio."""

from pipeline.providers.protocol import Provider
from pipeline.providers.spec import ProviderSpec
from pipeline.providers.twilio.settings import TwilioSettings
from pipeline.providers.webhook import Webhook


def _connect(settings: TwilioSettings) -> Provider:
    from pipeline.providers.twilio.client import Twilio

    return Twilio(settings)


def _webhook(settings: TwilioSettings) -> Webhook:
    from pipeline.providers.twilio.events import TwilioWebhook

    return TwilioWebhook(settings)


SPEC = ProviderSpec(
    name="twilio",
    label="Twilio",
    channels=("sms",),
    settings=TwilioSettings,
    connect=_connect,
    required=("twilio_account_sid", "twilio_auth_token", "twilio_from"),
    webhook=_webhook,
    receipt_steps=(
        "In Twilio's console, open your number or messaging service. Delivery reports need nothing there, since each "
        "text names this address itself.",
        "Set its webhook for incoming messages to this address, with `POST`, so that Zvonek hears STOP and START.",
    ),
)
