"""An SMTP relay on aiosmtpd."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tests.servers import free_port

HANG_UP = "hang up"


class FakeSmtp:
    """`replies` maps MAIL, RCPT or DATA to a function of the address, which returns a reply, HANG_UP or None."""

    def __init__(self, **options):
        self.mails, self.replies, self.sessions = [], {}, set()
        self.port, self.pipelining = free_port(), True
        self._controller = Controller(
            self, "127.0.0.1", self.port, server_hostname="relay.test", ready_timeout=30, **options
        )
        self._controller.start()

    @property
    def settings(self):
        return {"email_providers": "smtp", "smtp_url": f"smtp+plain://127.0.0.1:{self.port}"}

    def _reply(self, stage, server, address):
        reply = self.replies.get(stage, lambda address: None)(address)
        if reply == HANG_UP:
            server.transport.abort()
        return reply

    async def handle_EHLO(self, server, session, envelope, hostname, lines):
        session.host_name = hostname
        return [lines[0], *(["250-PIPELINING"] if self.pipelining else []), *lines[1:]]

    async def handle_MAIL(self, server, session, envelope, address, options):
        self.sessions.add(session)
        envelope.mail_from = address
        return self._reply("MAIL", server, address) or "250 OK"

    async def handle_RCPT(self, server, session, envelope, address, options):
        reply = self._reply("RCPT", server, address)
        envelope.rcpt_tos += [] if reply else [address]
        return reply or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        (address,) = envelope.rcpt_tos
        reply = self._reply("DATA", server, address)
        if reply in (None, HANG_UP):
            self.mails.append((address, envelope.original_content))
        return reply or "250 Queued"

    def to(self, address):
        return [email.message_from_bytes(raw, policy=email.policy.default) for to, raw in self.mails if to == address]

    def close(self):
        self._controller.stop()
