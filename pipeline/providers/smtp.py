"""E-mail through an SMTP relay, over kept connections and verified TLS."""

import smtplib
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
        connection = None
        try:
            connection = self._begin(message, sender)
            if refusal := self._name_recipient(connection, message):
                return refusal
            if (reply := connection.docmd("DATA"))[0] != 354:
                raise _Refused(_refusal(reply, message))
            connection.send(mail + b".\r\n")
        except (OSError, _Refused) as error:
            if connection:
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

    def _begin(self, message: Outgoing, sender: str) -> smtplib.SMTP:
        """A connection that has accepted MAIL FROM. A kept one may have been hung up, which costs no retry."""
        while kept := self._pool.take():
            try:
                return self._name_sender(kept, message, sender)
            except (OSError, _Refused):
                continue
        return self._name_sender(self._connect(), message, sender)

    def _name_sender(self, connection: smtplib.SMTP, message: Outgoing, sender: str) -> smtplib.SMTP:
        address = envelope_address(sender)
        international = not (address + message.address).isascii()
        connection.command_encoding = "utf-8"
        try:
            if international and not connection.has_extn("smtputf8"):
                raise _Refused(Answer("rejected", "The address is not ASCII, and the server does not offer SMTPUTF8"))
            reply = connection.docmd("MAIL", f"FROM:<{address}>" + (" SMTPUTF8" if international else ""))
            if reply[0] >= 500 and sender != self._sender and reply[0] != 530:
                # One template's refused sender must not stop all other mail.
                raise _Refused(Answer("rejected", _words(reply)))
            if reply[0] != 250:
                raise _Refused(_about_us(reply))
        except (OSError, _Refused):
            connection.close()
            raise
        return connection

    def _name_recipient(self, connection: smtplib.SMTP, message: Outgoing) -> Answer | None:
        reply = connection.docmd("RCPT", f"TO:<{message.address}>")
        if reply[0] in (250, 251):
            return None
        try:
            connection.rset()
            self._pool.keep(connection)
        except OSError:
            connection.close()
        return _refusal(reply, message, of_recipient=True)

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
