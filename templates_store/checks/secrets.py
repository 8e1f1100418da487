"""Keeps a template with secrets off the channels that others than the recipient read."""

from collections.abc import Iterable

from templates_store.base.errors import Problem
from templates_store.documents.channels import CHANNEL_SPECS

_WHY = "a template that has or once had secret fields cannot be published with this channel, which others can read"


def public_channels(channels: Iterable[str]) -> list[Problem]:
    return [Problem(_WHY, channel=each) for each in dict.fromkeys(channels) if not CHANNEL_SPECS[each].is_private]
