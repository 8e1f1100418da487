"""E-mail through an SMTP relay, over kept connections and verified TLS."""

import smtplib
from contextlib import suppress
from datetime import timedelta
from urllib.parse import unquote, urlsplit

from pipeline import clock
from pipeline.providers.bounce_codes import ABOUT_THE_SENDER, bounce_kind, enhanced_code
from pipeline.providers.http import cause
from pipeline.providers.mime import envelope_address, message_id, write_mail
from pipeline.providers.pool import Pool, tls_context
from pipeline.providers.protocol import Answer, Outgoing, Provider, Report

DEFAULT_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
IDLE_SECONDS = 20
Reply = tuple[int, bytes]


class _Refused(Exception):
    def __init__(self, answer: Answer) -> None:
        self.answer = answer


class Smtp(Provider):
    name = "smtp"

    def __init__(self, url: str, sender: str, timeout: timedelta) -> None:
        self._url = urlsplit(url)
        self._sender = sender
        self._timeout = timeout.total_seconds()
        self._pool: Pool[smtplib.SMTP] = Pool(IDLE_SECONDS)

    def send(self, message: Outgoing) -> Answer:
        sender = message.sender or self._sender
        mail = write_mail(message, sender)
        try:
            connection, replies = self._open_envelope(message, sender)
        except (OSError, _Refused) as error:
            return self._not_sent(error)
        if refusal := self._envelope_refusal(replies, message, sender):
            self._put_back(connection, replies)
            return refusal
        try:
            connection.send(mail + b".\r\n")
        except OSError as error:
            connection.close()
            return self._not_sent(error)
        return self._finish(connection, message, sender)

    def probe(self) -> Answer:
        try:
            connection = self._connect()
            try:
                reply = connection.noop()
            finally:
                connection.close()
        except (OSError, _Refused) as error:
            return self._not_sent(error)
        return Answer("accepted") if reply[0] == 250 else _about_us(reply)

    def close(self) -> None:
        self._pool.close()

    def _connect(self) -> smtplib.SMTP:
        host, port = self._url.hostname or "", self._url.port or DEFAULT_PORTS[self._url.scheme]
        # Left out, smtplib would look our own name up in DNS, with no timeout, for every connection.
        name = envelope_address(self._sender).rpartition("@")[2]
        if self._url.scheme == "smtps":
            connection: smtplib.SMTP = smtplib.SMTP_SSL(host, port, name, timeout=self._timeout, context=tls_context())
        else:
            connection = smtplib.SMTP(host, port, name, self._timeout)
        try:
            if self._url.scheme == "smtp":
                connection.starttls(context=tls_context())
            connection.ehlo_or_helo_if_needed()
            if self._url.username:
                connection.login(unquote(self._url.username), unquote(self._url.password or ""))
        except OSError:
            connection.close()
            raise
        except UnicodeError:
            connection.close()
            raise _Refused(Answer("denied", "The SMTP user name and password must be ASCII")) from None
        return connection

    def _open_envelope(self, message: Outgoing, sender: str) -> tuple[smtplib.SMTP, list[Reply]]:
        """A kept connection may have been hung up or used up in the meantime, which costs no retry."""
        if kept := self._pool.take():
            with suppress(OSError):
                if (replies := _envelope(kept, message, sender))[0][0] == 250:
                    return kept, replies
            kept.close()
        fresh = self._connect()
        return fresh, _envelope(fresh, message, sender)

    def _envelope_refusal(self, replies: list[Reply], message: Outgoing, sender: str) -> Answer | None:
        if replies[0][0] != 250:
            # One template's refused sender must not stop all other mail.
            is_the_templates = replies[0][0] >= 500 and replies[0][0] != 530 and sender != self._sender
            return Answer("rejected", _words(replies[0])) if is_the_templates else _about_us(replies[0])
        if replies[1][0] not in (250, 251):
            return _refusal(replies[1], message, of_recipient=True)
        return None if replies[2][0] == 354 else _refusal(replies[2], message)

    def _put_back(self, connection: smtplib.SMTP, replies: list[Reply]) -> None:
        with suppress(OSError):
            # After 354 the server waits for a mail, and only hanging up says that none is coming.
            if replies[0][0] == 250 and replies[-1][0] != 354 and connection.rset()[0] == 250:
                return self._pool.keep(connection)
        return connection.close()

    def _finish(self, connection: smtplib.SMTP, message: Outgoing, sender: str) -> Answer:
        try:
            reply = connection.getreply()
        except OSError as error:
            connection.close()
            return Answer("unknown", f"No answer from {self._url.hostname} after the whole mail: {cause(error)}")
        if 200 <= reply[0] < 300:
            self._pool.keep(connection)
            return Answer("accepted", provider_id=message_id(message, sender).strip("<>"))
        connection.close()
        return _refusal(reply, message) if reply[0] >= 400 else Answer("unknown", _words(reply))

    def _not_sent(self, error: Exception) -> Answer:
        if isinstance(error, _Refused):
            return error.answer
        if isinstance(error, smtplib.SMTPResponseException):
            words = error.smtp_error
            return _about_us((error.smtp_code, words if isinstance(words, bytes) else words.encode()))
        if isinstance(error, smtplib.SMTPNotSupportedError):
            return Answer("denied", str(error))
        return Answer("retry", f"Could not reach {self._url.hostname}: {cause(error)}")


def _envelope(connection: smtplib.SMTP, message: Outgoing, sender: str) -> list[Reply]:
    """The replies to MAIL, RCPT and DATA, up to the first refusal. Closes the connection if it raises."""
    origin = envelope_address(sender)
    option = "" if (origin + message.address).isascii() else " SMTPUTF8"
    commands = [f"MAIL FROM:<{origin}>{option}\r\n", f"RCPT TO:<{message.address}>\r\n", "DATA\r\n"]
    together, replies = connection.has_extn("pipelining"), []
    try:
        if option and not connection.has_extn("smtputf8"):
            raise _Refused(Answer("rejected", "The address is not ASCII, and the server does not offer SMTPUTF8"))
        if together:
            connection.send("".join(commands).encode())
        for command in commands:
            if not together:
                connection.send(command.encode())
            replies.append(connection.getreply())
            if replies[-1][0] >= 400 and (not together or replies[-1][0] == 421 or len(replies) == 1):
                break
    except (OSError, _Refused):
        connection.close()
        raise
    return replies


def _words(reply: Reply) -> str:
    return f"{reply[0]} {' '.join(reply[1].decode(errors='replace').split())}"


def _about_us(reply: Reply) -> Answer:
    return Answer("denied" if reply[0] >= 500 else "retry", _words(reply))


def _refusal(reply: Reply, message: Outgoing, *, of_recipient: bool = False) -> Answer:
    words = _words(reply)
    code = enhanced_code(words)
    if reply[0] < 500:
        return Answer("retry", words)
    # Many servers hold back a refusal of the sender or of relaying until the recipient is named.
    if reply[0] in (530, 535) or "relay access denied" in words.lower():
        return Answer("denied", words)
    if code in ABOUT_THE_SENDER or not (of_recipient or code.startswith("5.1.") or code in ("5.2.1", "5.2.2")):
        return Answer("rejected", words)
    now = clock.now()
    report = Report(f"{message.id} {now}", bounce_kind(words), now, message.id, detail=words)
    return Answer("bounced", words, reports=(report,))
