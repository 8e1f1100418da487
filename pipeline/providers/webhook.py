"""The interface of a provider's webhook. The dashboard passes it each call, so it needs no web framework."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from pipeline.providers.protocol import Receipt

REPLIED_STOP = "They replied STOP. Texts to this number flow again once they reply START."


class Callback(NamedTuple):
    """One HTTP call from a provider."""

    url: str
    """Under `PUBLIC_URL`, with its query. Behind a proxy, the request's own host is not the one that was signed."""
    query: Mapping[str, str]
    headers: Mapping[str, str]
    """By lower-case name."""
    body: bytes


class KeywordReply(NamedTuple):
    """A STOP or START that a person texted to our number."""

    id: str
    """The same for a repeat of this reply, and for nothing else."""
    number: str
    keyword: Literal["stop", "start"]


class CallbackContent(NamedTuple):
    receipts: Sequence[Receipt] = ()
    replies: Sequence[KeywordReply] = ()


class OneTimeToken(NamedTuple):
    value: str
    expires_at: datetime
    """From then on, `is_authentic` refuses it by itself."""


class CallbackPutOff(Exception):
    """The callback cannot be dealt with just now. The provider is answered 503, so that it calls again."""


class Webhook(ABC):
    rejection: str
    """What a call that is not authentic is told. It names the settings to check."""
    set_up_advice: str = ""
    """While a setting is missing, so that no call can be authentic: what to do about it."""
    response: tuple[str, str] | None = None
    """The media type and body that the provider expects. None answers 204."""
    challenge: str | None = None
    """If set, a call that is not authentic gets 401 with this `WWW-Authenticate`, and not 403."""

    @abstractmethod
    def is_authentic(self, callback: Callback) -> bool:
        """Checks the signature or the password. It returns False while the setting for that is missing."""

    def one_time_token(self, callback: Callback) -> OneTimeToken | None:
        """For an authentic call whose signature does not cover its body. No other body is accepted with the token."""
        return None

    @abstractmethod
    def read(self, callback: Callback) -> CallbackContent:
        """Parses an authentic call. It skips a malformed item, and raises Invalid only if it can read none."""
