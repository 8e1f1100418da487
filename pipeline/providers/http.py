"""HTTP for providers. Built on `http.client`, because whether a failure came before or after the request was
written decides between a retry and `unknown`, and higher-level clients report both alike."""

import json
import select
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.message import Message as Headers
from email.utils import parsedate_to_datetime
from functools import cached_property
from http.client import HTTPS_PORT, HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from pipeline.base import clock
from pipeline.providers.body import Body
from pipeline.providers.pool import Pool, tls_context
from pipeline.providers.protocol import SendResult
from pipeline.providers.proxy import BadProxy, Proxy, host_and_port, proxy_for

# Under any common keep-alive time: a connection that the server is just closing would cost an `unknown`.
IDLE_SECONDS = 4
BODY_LIMIT = 4 * 1024 * 1024
LONGEST_WAIT = timedelta(hours=24)


class NoResponse(Exception):
    def __init__(self, result: SendResult) -> None:
        super().__init__(result.detail)
        self.result = result


@dataclass(frozen=True)
class Response:
    status: int
    headers: Headers
    body: bytes

    def json(self) -> Any:
        """The parsed body, or None if it is not JSON, such as a gateway's error page."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    @property
    def is_wrong_url(self) -> bool:
        """Whether the URL leads nowhere. At an API with one URL for all messages, that is a fault in our settings."""
        return 300 <= self.status < 400 or self.status in (404, 405)

    def wait_until(self) -> datetime | None:
        """The time before which the provider asks us not to retry."""
        now, reset, after = clock.now(), self.headers.get("X-RateLimit-Reset"), self.headers.get("Retry-After", "")
        try:
            if reset and self.status == 429:
                until = datetime.fromtimestamp(float(reset), UTC)
            else:
                until = now + timedelta(seconds=int(after)) if after.isdecimal() else parsedate_to_datetime(after)
            return min(until, now + LONGEST_WAIT)
        except (ValueError, OverflowError, TypeError, OSError):
            return None

    def failure(self, words: str = "") -> SendResult:
        """The result that an error status usually means, at any provider."""
        detail = f"HTTP {self.status}: {words}" if words else f"HTTP {self.status}"
        if self.status in (401, 403):
            return SendResult("denied", detail)
        if self.status in (407, 408, 429, 500, 502, 503):
            return SendResult("retry", detail, not_before=self.wait_until())
        return SendResult("unknown" if self.status >= 504 else "rejected", detail)


class HttpClient:
    """Talks to one origin over kept connections, through the environment's proxy if it names one.

    It never retries and never follows a redirect.
    """

    def __init__(self, base_url: str, timeout: timedelta, body_limit: int = BODY_LIMIT) -> None:
        self._base = urlsplit(base_url)
        self._timeout, self._body_limit = timeout.total_seconds(), body_limit
        self._pool: Pool[HTTPConnection] = Pool(IDLE_SECONDS, HTTPConnection.close)

    @cached_property
    def _proxy(self) -> Proxy | None:
        return proxy_for(self._base)

    def request(self, method: str, path: str, headers: Mapping[str, str], body: bytes | Body | None = None) -> Response:
        """Makes a request. Raises NoResponse, which says whether it is safe to retry."""
        try:
            proxy, target = self._proxy, self._base.path + path
        except BadProxy as error:
            raise NoResponse(SendResult("retry", str(error))) from None
        if proxy and self._base.scheme == "http":
            # Without TLS there is no tunnel: the proxy gets the request itself, with the whole URL.
            target, headers = f"http://{host_and_port(self._base)}{target}", {**headers, **proxy.headers}
        if isinstance(body, Body):
            # Without a length, `http.client` would send it chunked.
            headers = {**headers, "Content-Length": str(len(body))}
        connection = self._connection()
        try:
            # This also connects and opens the tunnel, so a proxy's refusal comes before anything is written.
            connection.request(method, target, body, headers)
        except (OSError, HTTPException) as error:
            connection.close()
            route = f" through the proxy in {proxy.variable}" if proxy else ""
            raise NoResponse(
                SendResult("retry", f"Could not reach {self._base.hostname}{route}: {cause(error)}")
            ) from None
        try:
            reply = connection.getresponse()
        except (OSError, HTTPException) as error:
            connection.close()
            raise NoResponse(SendResult("unknown", f"No answer from {self._base.hostname}: {cause(error)}")) from None
        try:
            content = reply.read(self._body_limit)
        except (OSError, HTTPException):
            # The status has arrived, and says what became of the request.
            content = b""
            connection.close()
        if connection.sock and reply.isclosed():
            self._pool.keep(connection)
        else:
            connection.close()
        return Response(reply.status, reply.headers, content)

    def _connection(self) -> HTTPConnection:
        while kept := self._pool.take():
            # An idle connection with something to read has been closed by the server.
            poll = select.poll()
            poll.register(kept.sock, select.POLLIN)
            if not poll.poll(0):
                return kept
            kept.close()
        host, port, proxy = self._base.hostname or "", self._base.port, self._proxy
        peer = (proxy.host, proxy.port) if proxy else (host, port)
        if self._base.scheme == "http":
            return HTTPConnection(*peer, timeout=self._timeout)
        connection = HTTPSConnection(*peer, timeout=self._timeout, context=tls_context())
        if proxy:
            connection.set_tunnel(host, port or HTTPS_PORT, dict(proxy.headers))
        return connection

    def close(self) -> None:
        self._pool.close()


def cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error) or type(error).__name__
