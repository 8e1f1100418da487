"""The settings of Postmark."""

import re
from typing import Annotated

from pydantic import AfterValidator

from pipeline.base.settings import BaseUrl, RateSetting, Settings
from pipeline.providers.keys import ProviderKey

USUAL_STREAM = "outbound"


def _stream_id(text: str) -> str:
    if not re.fullmatch(r"[\w-]{1,50}", text, re.ASCII):
        raise ValueError("write the stream's ID, such as broadcast, and not its name")
    return text


class PostmarkSettings(Settings):
    postmark_token: ProviderKey | None = None
    postmark_url: BaseUrl = "https://api.postmarkapp.com"
    postmark_bulk_stream: Annotated[str, AfterValidator(_stream_id)] | None = None
    postmark_webhook_password: ProviderKey | None = None
    postmark_rate: RateSetting = None
