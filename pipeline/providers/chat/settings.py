"""The settings of chat webhooks."""

import re
from typing import Annotated

from pydantic import AfterValidator
from pydantic_settings import NoDecode

from pipeline.base.settings import Commas, Settings

HOST = r"(?:[A-Za-z0-9_-]{1,63}\.)*[A-Za-z0-9_-]{1,63}"


def _host(entry: str) -> str:
    # The entry stays out of the message, since it may be a hook's whole URL.
    if not re.fullmatch(HOST + r"(:[0-9]{1,5})?", entry):
        raise ValueError("write each as host or host:port, without a scheme or a path")
    return entry.lower()


class ChatSettings(Settings):
    chat_hosts: Annotated[list[Annotated[str, AfterValidator(_host)]], NoDecode, Commas] = []
