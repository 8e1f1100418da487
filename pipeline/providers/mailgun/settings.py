"""The settings of Mailgun."""

import re
from typing import Annotated

from pydantic import AfterValidator
from pydantic_settings import NoDecode

from pipeline.base.settings import BaseUrl, Commas, RateSetting, Settings
from pipeline.providers.keys import ProviderKey


def _domain(text: str) -> str:
    if not re.fullmatch(r"([a-z0-9-]{1,63}\.)+[a-z0-9-]{2,63}", domain := text.strip().lower()):
        raise ValueError("write the sending domain as Mailgun shows it, such as mg.example.com")
    return domain


def _origin(url: str) -> str:
    # Mailgun shows its base URL with the version and the domain, and would answer 200 to the doubled path.
    if re.search(r"/v3(/|$)", url):
        raise ValueError("leave out /v3 and what follows it, as in https://api.eu.mailgun.net")
    return url


class MailgunSettings(Settings):
    mailgun_api_key: ProviderKey | None = None
    mailgun_domain: Annotated[str, AfterValidator(_domain)] | None = None
    mailgun_url: Annotated[BaseUrl, AfterValidator(_origin)] = "https://api.mailgun.net"
    mailgun_webhook_key: Annotated[list[ProviderKey], NoDecode, Commas] = []
    mailgun_rate: RateSetting = None
