"""The settings of the SMTP relay."""

from datetime import timedelta

from pipeline.base.settings import Duration, RateSetting, Settings, SmtpUrl


class SmtpSettings(Settings):
    smtp_url: SmtpUrl | None = None
    smtp_data_timeout: Duration = timedelta(minutes=5)
    smtp_confirms: bool = False
    smtp_rate: RateSetting = None
