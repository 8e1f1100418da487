"""Writes an e-mail as MIME, some forty times cheaper than `EmailMessage`.

The shape is `alternative[plain, html]`, or with attachments `mixed[alternative[plain, html, invitation], files]`.
Every part is base64, so no line is too long, starts with a dot or can be taken for a boundary.
"""

import re
from email.header import Header
from email.utils import format_datetime
from functools import lru_cache
from urllib.parse import quote

from pipeline.base import clock
from pipeline.providers.attachments import OutboundAttachment, base64_lines
from pipeline.providers.body import Body
from pipeline.providers.protocol import OutboundMessage, mail_headers
from templates_store.documents.content import split_mailbox

# RFC 2047 allows a line with an encoded word 76 characters, which leaves 75 for the word.
ENCODED_LINE_LENGTH = 76
SECTION_LENGTH = 60
_PLAIN = re.compile(r"[ -~]{0,900}")
_PLAIN_NAME = re.compile(r"[\w .()+-]{1,60}", re.ASCII)


def message_id(message: OutboundMessage, sender: str) -> str:
    """The Message-ID. It is the same on every attempt, so a mailbox can drop a repeat and a bounce can be traced."""
    return f"<{message.id}@{envelope_address(sender).rpartition('@')[2]}>"


@lru_cache(maxsize=256)
def envelope_address(mailbox: str) -> str:
    return split_mailbox(mailbox)[1]


def write_mail(message: OutboundMessage, sender: str) -> Body:
    content_type, content = _content(message)
    headers = {
        "From": mailbox_header("From", sender),
        "To": message.address,
        "Subject": _subject(message.fields["subject"]),
        "Date": format_datetime(clock.now()),
        "Message-ID": message_id(message, sender),
        **({"Reply-To": mailbox_header("Reply-To", message.reply_to)} if message.reply_to else {}),
        **mail_headers(message),
        "MIME-Version": "1.0",
        "Content-Type": content_type,
    }
    return Body(_head(headers), *content)


def _content(message: OutboundMessage) -> tuple[str, list[bytes]]:
    """The mail's content type, and all that follows its headers."""
    alternatives = [
        _part(f"text/{subtype}; charset=utf-8", base64_lines(message.fields[field].encode()))
        for subtype, field in (("plain", "text"), ("html", "html"))
    ]
    files = list(message.attachments)
    for place, file in enumerate(files):
        if file.method:
            alternatives.append(_part(file.content_type, file.content.encoded(base64_lines)))
            # The copy is for programs that show no invitations. As `text/calendar`, the others would show it twice.
            files[place] = OutboundAttachment(file.name, "application/ics", file.content)
            break
    content_type, content = _multipart("alternative", alternatives)
    if not files:
        return content_type, content
    return _multipart("mixed", [[_head({"Content-Type": content_type}), *content], *map(_file_part, files)])


def _multipart(subtype: str, parts: list[list[bytes]]) -> tuple[str, list[bytes]]:
    boundary = f"=_zvonek_{subtype}"
    pieces = [piece for part in parts for piece in (f"--{boundary}\r\n".encode(), *part)]
    return f'multipart/{subtype}; boundary="{boundary}"', [*pieces, f"--{boundary}--\r\n".encode()]


def _head(headers: dict[str, str]) -> bytes:
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items()).encode() + b"\r\n"


def _part(content_type: str, lines: bytes, disposition: str | None = None) -> list[bytes]:
    headers = {"Content-Type": content_type, "Content-Transfer-Encoding": "base64"}
    return [_head(headers | {"Content-Disposition": disposition} if disposition else headers), lines]


def _file_part(file: OutboundAttachment) -> list[bytes]:
    content_type = file.content_type + _parameter("name", file.name)
    return _part(content_type, file.content.encoded(base64_lines), "attachment" + _parameter("filename", file.name))


def _parameter(name: str, text: str) -> str:
    """A header's parameter on lines of its own. All but the simplest text is encoded as in RFC 2231."""
    if _PLAIN_NAME.fullmatch(text):
        return f';\r\n {name}="{text}"'
    sections = ["utf-8''"]
    # Some programs decode each section by itself, so none ends inside a character.
    for character in (quote(each, safe="") for each in text):
        if len(sections[-1]) + len(character) > SECTION_LENGTH:
            sections.append("")
        sections[-1] += character
    if len(sections) == 1:
        return f";\r\n {name}*={sections[0]}"
    return "".join(f";\r\n {name}*{number}*={section}" for number, section in enumerate(sections))


def _is_plain(text: str) -> bool:
    # `=?` would be read back as an encoded word.
    return bool(_PLAIN.fullmatch(text)) and "=?" not in text


def _encoded(header: str, text: str) -> str:
    return Header(text, "utf-8", ENCODED_LINE_LENGTH, header).encode(linesep="\r\n")


def _subject(text: str) -> str:
    return text if _is_plain(text) else _encoded("Subject", text)


@lru_cache(maxsize=256)
def mailbox_header(header: str, text: str) -> str:
    """The value of a header that names a mailbox, in ASCII and folded."""
    name, address = split_mailbox(text)
    if not name:
        return address
    if _is_plain(name):
        return quoted_mailbox(text)
    return f"{_encoded(header, name)}\r\n <{address}>"


@lru_cache(maxsize=256)
def quoted_mailbox(text: str) -> str:
    """`"Name" <address>`, in which a comma cannot be taken for the start of another mailbox."""
    name, address = split_mailbox(text)
    return '"{}" <{}>'.format(re.sub(r'(["\\])', r"\\\1", name), address) if name else address
