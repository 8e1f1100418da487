from collections.abc import Callable
from typing import NamedTuple

from templates_store.base.errors import Invalid

KB, MB = 2**10, 2**20


class Limit(NamedTuple):
    name: str
    most: int
    action: Callable
    """Takes a Site and a size, and raises UserError if that is refused."""
    says: str = ""
    """The refusal's words for the limit, if they are not its number."""
    is_slow: bool = False


def call(site, method, path, body, headers=None):
    reply = site.api(method, path, body, headers)
    assert reply.status_code < 500, reply.text
    if reply.status_code >= 400:
        raise Invalid(reply.json["message"])
    return reply.json


def sent(method, path, body_of):
    """An action that makes one call, with a body of the size."""
    return lambda site, size: call(site, method, path, body_of(size))


def text(size):
    return ("word-" * (size // 5 + 1))[:size]


def keys(size, value):
    return {f"k{n}": value for n in range(size)}


def locales(size, value):
    return dict.fromkeys(["en", *(f"en-{n + 100}" for n in range(size - 1))], value)
