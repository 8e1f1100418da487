"""Signs and reads the unsubscribe, mute and preference links. They hold no address, and verify under old keys too."""

import hashlib
import hmac
import re
from dataclasses import dataclass, replace

from itsdangerous import BadSignature, Signer, base64_decode, base64_encode

from templates_store.base.models import DEFAULT_BRAND
from templates_store.engine.masking import MASK

NOBODY = "test"
"""The handle in a test's links, which open a page that changes nothing."""
# No category's key begins with it.
_TOPIC_MARK = "-"
_TOKEN = re.compile(r"(?:(?<=/unsubscribe/|/preferences/)|(?<=/mute/)|(?:(?<=/click/)|(?<=/open/))(?=msg_))[\w~.%-]+")


def mask_links(words: str) -> str:
    """Masks our signed links in text from a provider or a mail server, which may quote the mail."""
    return _TOKEN.sub(MASK, words)


@dataclass(frozen=True)
class Link:
    handle: str
    """`Recipient.handle`."""
    channel: str = ""
    categories: tuple[str, ...] = ()
    message_id: str = ""
    brand: str = DEFAULT_BRAND
    """The one that its page wears. It is in the link because the link outlives its message."""
    topic: str = ""
    """The thread that it mutes."""


class Links:
    def __init__(self, public_url: str, keys: list[str]) -> None:
        self.public_url = public_url
        # Derived once here; itsdangerous would do it again for each of the two links in every mail.
        derived = [hmac.digest(key.encode(), b"recipient-link", "sha256") for key in keys]
        self._signer = Signer(derived, key_derivation="none", digest_method=hashlib.sha256)

    def unsubscribe_url(self, link: Link) -> str:
        return f"{self.public_url}/unsubscribe/{self.token(link)}"

    def preferences_url(self, handle: str, message_id: str = "", brand: str = DEFAULT_BRAND) -> str:
        return f"{self.public_url}/preferences/{self.token(Link(handle, message_id=message_id, brand=brand))}"

    def mute_url(self, link: Link, topic: str) -> str:
        return f"{self.public_url}/mute/{self.token(replace(link, channel='', categories=(), topic=topic))}"

    def token(self, link: Link) -> str:
        whose = link.handle if link.brand == DEFAULT_BRAND else f"{link.handle}.{link.brand}"
        topic = _TOPIC_MARK + base64_encode(link.topic).decode() if link.topic else ""
        fields = "~".join((whose, link.message_id, link.channel, *link.categories, topic))
        return self._signer.sign(fields.rstrip("~")).decode()

    def read(self, token: str) -> Link | None:
        try:
            whose, message_id, channel, *categories = [*self._signer.unsign(token).decode().split("~"), "", ""]
        except BadSignature:
            return None
        handle, _, brand = whose.partition(".")
        topic = ""
        if categories and categories[0].startswith(_TOPIC_MARK):
            topic = base64_decode(categories.pop(0).removeprefix(_TOPIC_MARK)).decode()
        return Link(handle, channel, tuple(filter(None, categories)), message_id, brand or DEFAULT_BRAND, topic)
