"""Validates a hook's URL, which is user input, names what we will call, and is the only credential."""

import re
from collections.abc import Collection
from typing import NamedTuple

from pipeline.providers.chat.services import ChatService
from pipeline.providers.chat.settings import HOST

# Stricter than a URL parser, so that no two parsers can disagree about the host.
_URL = re.compile(rf"(https?)://({HOST})(?::([0-9]{{1,5}}))?(/[!\"$-\[\]-~]*)")
_USUAL_PORTS = {"https": 443, "http": 80}
SHORTEST_SECRET = 8


class Hook(NamedTuple):
    origin: str
    host: str
    path: str
    """With the query. This is the secret."""

    def hidden_in(self, text: str) -> str:
        """The text without the secret, which some services quote in their refusals."""
        pieces = (piece for piece in re.split(r"[/?&=]", self.path) if len(piece) >= SHORTEST_SECRET)
        for secret in (self.path, *sorted(pieces, key=len, reverse=True)):
            text = text.replace(secret, "…")
        return text


def parse_hook(service: ChatService, url: str, chat_hosts: Collection[str]) -> Hook:
    """Raises ValueError for a URL that we must not call. The error names no more of it than the host."""
    parts = _URL.fullmatch(url.strip())
    if not parts or parts[4] == "/" or not 0 < (port := int(parts[3] or _USUAL_PORTS[parts[1]])) < 2**16:
        raise ValueError(f"must be the whole https:// URL of a webhook, as {service.label} gives it")
    scheme, name, path = parts[1], parts[2].lower(), parts[4]
    host = name if port == _USUAL_PORTS[scheme] else f"{name}:{port}"
    if host not in chat_hosts and f"{name}:{port}" not in chat_hosts:
        _check_is_the_services_own(service, scheme, host, path)
    return Hook(f"{scheme}://{host}", host, service.path_to_call(path))


def _check_is_the_services_own(service: ChatService, scheme: str, host: str, path: str) -> None:
    if not service.hosts:
        raise ValueError(f"{host} is not in ZVONEK_CHAT_HOSTS, where every {service.label} server must be listed")
    if not any(host.endswith(own) if own.startswith(".") else host == own for own in service.hosts):
        raise ValueError(f"{host} is not a webhook host of {service.label}, nor in ZVONEK_CHAT_HOSTS")
    if scheme != "https":
        raise ValueError("must start with https://")
    if not re.fullmatch(service.path, path):
        raise ValueError(f"is at {host}, but is not the URL of an incoming webhook")
