"""The shapes of content that a channel can take: an e-mail, a text, a notification, or a chat message."""

import json
import re
from email.utils import getaddresses
from typing import Annotated, Literal, Self

from email_validator import validate_email
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

FIELD_LIMIT = 1024 * 1024
BODY_TAG = re.compile(r"<body\b[^<>]*+>", re.IGNORECASE)
DATA = "data."
"""A push's data is compiled and rendered as fields whose names start with this."""
MOST_DATA = 20
DATA_BYTES = 1500
RESERVED_DATA = "id|url|zvonek|from|aps|notification|message_type|collapse_key|fcm_options|google.*|gcm.*"
_QUOTED = re.compile(r'"((?>[^"\\]|\\.)*+)"')


def split_mailbox(text: str) -> tuple[str, str]:
    """The name and address in `Name <address>`. The name may hold a comma, quoted or not."""
    name, bracket, address = text.strip().removesuffix(">").rpartition("<")
    name = name.strip()
    if quoted := _QUOTED.fullmatch(name):
        name = re.sub(r"\\(.)", r"\1", quoted[1])
    elif bracket and name.startswith('"'):
        name = getaddresses([text])[0][0]
    checked = validate_email(address.strip(), check_deliverability=False, test_environment=True)
    return " ".join(name.split()), checked.ascii_email or checked.normalized


def checked_mailbox(text: str) -> str:
    try:
        split_mailbox(text)
    except ValueError as error:
        raise ValueError(f"write Name <address@example.com>. {error}") from None
    return text


def has_tags(text: str | None) -> bool:
    return bool(text) and any(opener in (text or "") for opener in ("{{", "{%", "{#"))


def _checked_reply_to(text: str) -> str:
    """With tags in it, only the rendered text can be judged."""
    return text if has_tags(text) else checked_mailbox(text)


def _within_limit(text: str) -> str:
    if len(text.encode()) > FIELD_LIMIT:
        raise ValueError("is over the limit of 1 MB")
    return text


Source = Annotated[str, AfterValidator(_within_limit)]
Mailbox = Annotated[str, Field(max_length=500), AfterValidator(checked_mailbox)]
ReplyTo = Annotated[str, Field(max_length=500), AfterValidator(_checked_reply_to)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", populate_by_name=True)


class EmailDigest(Part):
    subject: Source
    body: Source
    text: Source | None = None
    preheader: Source | None = None


class Email(EmailDigest):
    format: Literal["html", "mjml", "rich"] = "html"
    layout: Name | None = None
    sender: Mailbox | None = Field(None, alias="from")
    reply_to: ReplyTo | None = None
    digest: EmailDigest | None = None

    @property
    def is_whole_document(self) -> bool:
        """Whether the body brings its own frame, and so cannot be set in a layout."""
        return self.format == "mjml" or (self.format == "html" and bool(BODY_TAG.search(self.body)))


class SmsDigest(Part):
    body: Source


class Sms(SmsDigest):
    digest: SmsDigest | None = None


class NotificationDigest(Part):
    title: Source
    body: Source
    url: Source | None = None


class Notification(NotificationDigest):
    """The content of an inbox item."""

    digest: NotificationDigest | None = None


def _checked_data_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,49}", name):
        raise ValueError("a name starts with a letter, and has up to 50 letters, digits, dashes and underscores")
    if re.fullmatch(RESERVED_DATA, name):
        raise ValueError(f"the name {name} is taken by Zvonek or by the push services")
    return name


class PushDigest(NotificationDigest):
    data: dict[Annotated[str, AfterValidator(_checked_data_name)], Source] | None = Field(None, max_length=MOST_DATA)

    def with_data_of(self, source: "PushDigest | None") -> Self:
        return self.model_copy(update={"data": ((source and source.data) or {}) | (self.data or {})})


class Push(PushDigest):
    """The content of a push notification. `data` is for the app, and `badge` shows the inbox's unread count."""

    badge: bool | None = None
    digest: PushDigest | None = None

    def completed(self, source: "Push | None") -> "Push":
        """With the source locale's data and badge where it sets none, since they are not translated."""
        if source is None:
            return self
        badge = source.badge if self.badge is None else self.badge
        digest = self.digest and self.digest.with_data_of(source.digest)
        return self.with_data_of(source).model_copy(update={"badge": badge, "digest": digest})


class ChatDigest(Part):
    title: Source | None = None
    body: Source
    url: Source | None = None


class Chat(ChatDigest):
    """The content of a chat message. It is plain text at every service."""

    digest: ChatDigest | None = None


def push_data(fields: dict[str, str]) -> dict[str, str]:
    return {name.removeprefix(DATA): text for name, text in fields.items() if name.startswith(DATA)}


def push_data_bytes(fields: dict[str, str]) -> int:
    return len(json.dumps(push_data(fields), ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))


ChannelContent = Email | Sms | Notification | Push | Chat
