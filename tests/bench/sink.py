"""A provider that only counts, over HTTP and SMTP, in a process of its own and cheap enough not to be the limit."""

import asyncio
import multiprocessing
import re
import time

from tests.servers import eventually, free_port, is_listening

MARKER = b"urgent-"


class _Connection(asyncio.Protocol):
    def __init__(self, sink):
        self.sink, self.buffer = sink, b""

    def connection_made(self, transport):
        self.transport = transport

    def take(self, message, answer):
        shared, now = self.sink.shared, time.time()
        shared[0] += 1
        shared[1], shared[2] = shared[1] or now, now
        if MARKER in message[:2000]:
            shared[3] = now
        if self.sink.latency:
            asyncio.get_running_loop().call_later(self.sink.latency, self.transport.write, answer)
        else:
            self.transport.write(answer)


def _answer(body):
    return b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)


# With the id under the names that Amazon SES, Postmark and Mailgun use.
_TAKEN = _answer(b'{"MessageId": "sink", "MessageID": "sink", "id": "<sink>"}')
_TAKEN_BY_SENDGRID = b"HTTP/1.1 202 Accepted\r\nX-Message-Id: sink\r\nContent-Length: 0\r\n\r\n"


class _Http(_Connection):
    def data_received(self, data):
        self.buffer += data
        head, blank, body = self.buffer.partition(b"\r\n\r\n")
        is_read = head.startswith(b"GET ")
        if blank and (is_read or len(body) >= int(re.search(rb"(?i)content-length: (\d+)", head)[1])):
            self.buffer = b""
            if is_read or b"sandbox_mode" in body[-100:]:
                # A worker's probe at its start is not a message.
                self.transport.write(_answer(b"{}"))
                return
            self.take(body, _TAKEN_BY_SENDGRID if head.startswith(b"POST /v3/mail/") else _TAKEN)


class _Smtp(_Connection):
    in_data = False

    def connection_made(self, transport):
        super().connection_made(transport)
        transport.write(b"220 sink\r\n")

    def data_received(self, data):
        self.buffer += data
        if self.in_data:
            if self.buffer.endswith(b"\r\n.\r\n"):
                self.take(self.buffer, b"250 Queued\r\n")
                self.in_data, self.buffer = False, b""
            return
        *commands, self.buffer = self.buffer.split(b"\r\n")
        replies = {b"DATA": b"354 Go on\r\n", b"QUIT": b"221 Bye\r\n", b"EHLO": b"250-sink\r\n250 PIPELINING\r\n"}
        self.in_data = any(command.upper() == b"DATA" for command in commands)
        self.transport.write(b"".join(replies.get(command[:4].upper(), b"250 OK\r\n") for command in commands))


class Sink:
    def __init__(self, latency):
        self.latency, self.http_port, self.smtp_port = latency, free_port(), free_port()
        # The count, and the times of the first message, the last one, and the last with MARKER.
        self.shared = multiprocessing.RawArray("d", 4)
        self._process = multiprocessing.get_context("fork").Process(target=lambda: asyncio.run(self._serve()))
        self._process.start()
        eventually(lambda: is_listening(self.smtp_port))

    async def _serve(self):
        for protocol, port in ((_Http, self.http_port), (_Smtp, self.smtp_port)):
            await asyncio.get_running_loop().create_server(lambda p=protocol: p(self), "127.0.0.1", port, backlog=512)
        await asyncio.Future()

    def settings(self, protocol):
        """`protocol` is `smtp`, `http` for SendGrid, or the name of another e-mail provider."""
        if protocol == "smtp":
            return {"email_providers": "smtp", "smtp_url": f"smtp+plain://127.0.0.1:{self.smtp_port}"}
        name = "sendgrid" if protocol == "http" else protocol
        required = {
            "sendgrid": {"sendgrid_api_key": "x"},
            "ses": {"ses_region": "eu-central-1"},
            "postmark": {"postmark_token": "x"},
            "mailgun": {"mailgun_api_key": "x", "mailgun_domain": "example.com"},
        }
        return {"email_providers": name, f"{name}_url": f"http://127.0.0.1:{self.http_port}", **required[name]}

    def reset(self):
        self.shared[:] = [0] * 4

    @property
    def count(self):
        return int(self.shared[0])

    @property
    def last_at(self):
        return self.shared[2]

    @property
    def marker_at(self):
        return self.shared[3]

    def close(self):
        self._process.kill()
        self._process.join()
