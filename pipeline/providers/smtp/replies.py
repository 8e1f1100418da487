"""Decides whether an SMTP relay's refusal is about the recipient, the message or us.

The step alone does not tell. Most servers hold back a refusal of the client, of the sender or of relaying until the
recipient is named, and some then give it a code that belongs to recipients. So the words are read before the code.
"""

import re
from typing import Literal, NamedTuple

from pipeline.base import clock
from pipeline.providers.bounce_codes import (
    ABOUT_THE_MESSAGE,
    ABOUT_THE_SENDER,
    FULL,
    NO_SUCH_USER,
    bounce_kind,
    enhanced_code,
)
from pipeline.providers.protocol import Fault, Receipt, SendResult, refused_sender

Step = Literal["MAIL", "RCPT", "DATA"]

# The relay wants a log-in or TLS first.
_LOG_IN_CODES = (530, 534, 535, 538)
_CLOSING_CODE = 421
_ADDRESS = re.compile(r"(?<![^\s<>])[^\s<>]*@[^\s<>]*")
_ABOUT_US = re.compile(
    r"relay(ing)? (access )?(is )?(denied|not (permitted|allowed)|prohibited)"
    r"|(unable|not (permitted|allowed)) to relay|(do|will) not relay"
    r"|client host\b.{0,60}\b(rejected|blocked)|helo command rejected|authentication (is )?required"
    r"|\b(daily|hourly|monthly|sending|submission) ?((?!receiv)\w+ ){0,2}(quota|limit)"
    # Microsoft 365 says "mailbox full" of the mailbox that we log in to.
    r"|submission\.exception:quotaexceeded",
    re.IGNORECASE,
)
_ABOUT_THE_SENDER = re.compile(
    r"sender (address )?(is )?(rejected|refused|denied|not allowed|verify failed|verification failed)|send ?as ?denied",
    re.IGNORECASE,
)
# Amazon SES says this after the mail, and goes on to name the sender or, in its sandbox, the recipient.
_UNVERIFIED = "identities failed the check"
_ABOUT_THE_CONTENT = re.compile(r"spam|virus|content|too (large|big)|size limit", re.IGNORECASE)
_TOO_FAST = re.compile(r"throttl|sending rate|too many (connections|messages)", re.IGNORECASE)
_QUEUE_ID = re.compile(
    # Postfix and most services; Exim; Exchange.
    r"(?:queued as|\bid=|\bInternalId=) ?<?([\w.@+=/-]{1,200}[\w=-])"
    # Amazon SES; Sendmail; Gmail. An id has a digit, which tells it from a word such as "queued".
    r"|^250 (?:2\.\d\.\d )?ok:? ((?=[\w-]*\d)[\w-]{8,200})$"
    r"|^250 2\.0\.0 ((?=\w*\d)\w{8,200}) message accepted"
    r"|^250 2\.0\.0 ok \d+ ([\w.-]{8,200}) - gsmtp",
    re.IGNORECASE | re.ASCII,
)


class SmtpReply(NamedTuple):
    code: int
    text: bytes

    @property
    def words(self) -> str:
        return f"{self.code} {' '.join(self.text.decode(errors='replace').split())}"

    @property
    def queue_id(self) -> str | None:
        """The relay's own id for the mail that it has just accepted, if it gives one."""
        found = _QUEUE_ID.search(self.words[:1000])
        return next(filter(None, found.groups())) if found else None


def session_refusal(reply: SmtpReply) -> SendResult:
    """The answer for a refusal that came before any message was named, such as at the greeting or the log-in."""
    return SendResult("denied" if reply.code >= 500 else "retry", reply.words)


def refusal(reply: SmtpReply, step: Step, message_id: str, sender: str, *, own_sender: bool) -> SendResult:
    """The answer for a refusal of one message. `own_sender` says that its template or brand sets `sender`."""
    if sender.lower() in re.split(r"[\s<>,]+", reply.words.lower().partition(_UNVERIFIED)[2]):
        return refused_sender(reply.words, own_sender=own_sender)
    # An address such as `spam@example.com` must not be read as the server's words.
    words = _ADDRESS.sub("", reply.words)
    code = enhanced_code(words)
    if reply.code in _LOG_IN_CODES or _ABOUT_US.search(words):
        # Also when it is temporary: Postfix refuses relaying with 454, and no retry will change that.
        return SendResult("denied", reply.words)
    if reply.code == _CLOSING_CODE or (step == "MAIL" and reply.code < 500):
        return SendResult("retry", reply.words)
    if step == "MAIL" or f"5{code[1:]}" in ABOUT_THE_SENDER or _ABOUT_THE_SENDER.search(words):
        if own_sender and reply.code < 500:
            return SendResult("retry", reply.words, about="message")
        return refused_sender(reply.words, own_sender=own_sender)
    fault = _fault(words, f"5{code[1:]}", step)
    if reply.code < 500:
        return SendResult("retry", reply.words, about="us" if fault == "unclear" and _TOO_FAST.search(words) else fault)
    if fault == "message" or (fault == "unclear" and step == "DATA"):
        return SendResult("rejected", reply.words, about=fault)
    now = clock.now()
    receipt = Receipt(f"{message_id} {now}", bounce_kind(words), now, message_id, detail=reply.words)
    return SendResult("bounced", reply.words, receipts=(receipt,), about=fault)


def _fault(words: str, code: str, step: Step) -> Fault:
    """`code` is the enhanced code in its permanent form: 5.2.2 stands for 4.2.2 as well."""
    if code in ABOUT_THE_MESSAGE or code.startswith("5.6."):
        return "message"
    if code.startswith(("5.1.", "5.2.")) and (step == "RCPT" or code != "5.2.0"):
        return "recipient"
    if step == "DATA":
        return "message" if _ABOUT_THE_CONTENT.search(words) else "unclear"
    return "recipient" if NO_SUCH_USER.search(words) or FULL.search(words) else "unclear"
