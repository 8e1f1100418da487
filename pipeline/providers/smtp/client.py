"""E-mail through an SMTP relay, over kept connections and verified TLS."""

import smtplib
from contextlib import suppress
from datetime import timedelta
from urllib.parse import unquote, urlsplit

from pipeline.providers.body import Body
from pipeline.providers.http import cause
from pipeline.providers.mime import envelope_address, message_id, write_mail
from pipeline.providers.pool import Pool, tls_context
from pipeline.providers.protocol import OutboundMessage, Provider, SendResult, too_large
from pipeline.providers.smtp.replies import SmtpReply, Step, refusal, session_refusal

DEFAULT_PORTS = {"smtp": 587, "smtps": 465, "smtp+plain": 25}
IDLE_SECONDS = 20
QUIT_SECONDS = 0.5


class _Refused(Exception):
    def __init__(self, result: SendResult) -> None:
        self.result = result


class Smtp(Provider):
    name = "smtp"

    def __init__(self, url: str, sender: str, timeout: timedelta, data_timeout: timedelta | None = None) -> None:
        """`data_timeout` is a longer wait for the reply to a whole mail, which a relay may scan before it answers."""
        self._url = urlsplit(url)
        self._sender = sender
        self._timeout = timeout.total_seconds()
        self._data_timeout = max(timeout, data_timeout or timeout).total_seconds()
        self._pool: Pool[smtplib.SMTP] = Pool(IDLE_SECONDS, _quit)

    def send(self, message: OutboundMessage) -> SendResult:
        sender = message.sender or self._sender
        mail = write_mail(message, sender)
        try:
            connection, replies = self._open_envelope(message, sender, len(mail))
        except (OSError, _Refused) as error:
            return self._not_sent(error)
        if refused := _first_refusal(replies):
            self._put_back(connection, replies)
            return self._refusal(*refused, message)
        try:
            for block in Body(*mail.pieces, b".\r\n"):
                connection.send(block)
        except OSError as error:
            connection.close()
            return self._not_sent(error)
        return self._finish(connection, message, sender)

    def probe(self) -> SendResult:
        try:
            connection = self._connect()
            try:
                reply = SmtpReply(*connection.noop())
            finally:
                _quit(connection)
        except (OSError, _Refused) as error:
            return self._not_sent(error)
        return SendResult("accepted") if reply.code == 250 else session_refusal(reply)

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
            _quit(connection)
            raise
        except UnicodeError:
            _quit(connection)
            raise _Refused(SendResult("denied", "The SMTP user name and password must be ASCII")) from None
        return connection

    def _open_envelope(self, message: OutboundMessage, sender: str, size: int) -> tuple[smtplib.SMTP, list[SmtpReply]]:
        """Sends the envelope.

        If a pooled connection has been closed or used up, it opens another, at no cost in retries.
        """
        if kept := self._pool.take():
            with suppress(OSError):
                if (replies := _envelope(kept, message, sender, size))[0].code == 250:
                    return kept, replies
            _quit(kept)
        fresh = self._connect()
        return fresh, _envelope(fresh, message, sender, size)

    def _refusal(self, reply: SmtpReply, step: Step, message: OutboundMessage) -> SendResult:
        sender = envelope_address(message.sender or self._sender)
        return refusal(reply, step, message.id, sender, own_sender=sender != envelope_address(self._sender))

    def _put_back(self, connection: smtplib.SMTP, replies: list[SmtpReply]) -> None:
        if replies[-1].code == 354:
            # The server now waits for a mail, and only hanging up says that none is coming.
            return connection.close()
        with suppress(OSError):
            if replies[0].code == 250 and connection.rset()[0] == 250:
                return self._pool.keep(connection)
        return _quit(connection)

    def _finish(self, connection: smtplib.SMTP, message: OutboundMessage, sender: str) -> SendResult:
        try:
            # The sender renews the message's lease for as long as this takes.
            _set_timeout(connection, self._data_timeout)
            reply = SmtpReply(*connection.getreply())
        except OSError as error:
            connection.close()
            return SendResult("unknown", f"No answer from {self._url.hostname} after the whole mail: {cause(error)}")
        if 200 <= reply.code < 300:
            _set_timeout(connection, self._timeout)
            self._pool.keep(connection)
            return SendResult("accepted", provider_id=reply.queue_id or message_id(message, sender).strip("<>"))
        _quit(connection)
        return self._refusal(reply, "DATA", message) if reply.code >= 400 else SendResult("unknown", reply.words)

    def _not_sent(self, error: Exception) -> SendResult:
        if isinstance(error, _Refused):
            return error.result
        if isinstance(error, smtplib.SMTPResponseException):
            words = error.smtp_error
            return session_refusal(SmtpReply(error.smtp_code, words if isinstance(words, bytes) else words.encode()))
        if isinstance(error, smtplib.SMTPNotSupportedError):
            return SendResult("denied", str(error))
        return SendResult("retry", f"Could not reach {self._url.hostname}: {cause(error)}")


def _envelope(connection: smtplib.SMTP, message: OutboundMessage, sender: str, size: int) -> list[SmtpReply]:
    """The replies to MAIL, RCPT and DATA, up to the first refusal. Closes the connection if it raises."""
    origin = envelope_address(sender)
    option = "" if (origin + message.address).isascii() else " SMTPUTF8"
    commands = [f"MAIL FROM:<{origin}>{option}\r\n", f"RCPT TO:<{message.address}>\r\n", "DATA\r\n"]
    together, replies = connection.has_extn("pipelining"), []
    try:
        if option and not connection.has_extn("smtputf8"):
            raise _Refused(SendResult("rejected", "The address is not ASCII, and the server does not offer SMTPUTF8"))
        # A relay may hang up in the middle of such a mail, which would look like an outage.
        if (limit := connection.esmtp_features.get("size", "")).isdecimal() and 0 < int(limit) < size:
            raise _Refused(SendResult("rejected", too_large(size, int(limit), "the relay")))
        if together:
            connection.send("".join(commands).encode())
        for command in commands:
            if not together:
                connection.send(command.encode())
            replies.append(SmtpReply(*connection.getreply()))
            if replies[-1].code >= 400 and (not together or replies[-1].code == 421 or len(replies) == 1):
                break
    except _Refused:
        _quit(connection)
        raise
    except OSError:
        connection.close()
        raise
    return replies


def _first_refusal(replies: list[SmtpReply]) -> tuple[SmtpReply, Step] | None:
    if replies[0].code != 250:
        return replies[0], "MAIL"
    if replies[1].code not in (250, 251):
        return replies[1], "RCPT"
    return None if replies[2].code == 354 else (replies[2], "DATA")


def _set_timeout(connection: smtplib.SMTP, seconds: float) -> None:
    if connection.sock:
        connection.sock.settimeout(seconds)


def _quit(connection: smtplib.SMTP) -> None:
    """Ends the session properly, since relays log and may penalise a client that just hangs up."""
    with suppress(OSError):
        _set_timeout(connection, QUIT_SECONDS)
        connection.quit()
    connection.close()
