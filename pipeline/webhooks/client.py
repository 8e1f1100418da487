"""Posts to one endpoint. Unlike a provider it is not trusted, so its address, time and answer are all limited."""

import io
import socket
import time
from collections.abc import Collection, Mapping
from datetime import datetime
from http.client import HTTPConnection, HTTPException, HTTPResponse
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit

from pipeline.base.db import storable
from pipeline.providers.http import IDLE_SECONDS, Response, cause
from pipeline.providers.pool import Pool, tls_context
from pipeline.providers.proxy import BadProxy, proxy_for
from pipeline.webhooks.urls import Address, RefusedUrl, Target, checked_addresses, is_public, parse_url

TIMEOUT_SECONDS = 15.0
CONNECT_SECONDS = 5.0
BODY_LIMIT = 4096
# For the status line, the headers and the body together.
ANSWER_LIMIT = 32 * 1024
KEPT_CHARACTERS = 500
_HEADERS = {"Content-Type": "application/json", "User-Agent": "Zvonek"}


class Answer(NamedTuple):
    status: int | None
    text: str
    """The start of the body. Without a status, why there was no answer."""
    not_before: datetime | None = None

    @property
    def is_accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300

    @property
    def problem(self) -> str:
        """In our own words only, since the body may quote personal data."""
        if self.status is None:
            return self.text
        remark = ", a redirect, which is not followed" if self.status // 100 == 3 else ""
        return f"It answered {self.status}{remark}."


class _LimitedReader(io.RawIOBase):
    """A socket's timeout counts for each read, so an answer that trickles in would never reach it."""

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._sock, self._deadline, self._left = sock, deadline, ANSWER_LIMIT
        # Keeps the socket open when `http.client` lets go of a connection that the server will close.
        self._file = sock.makefile("rb", buffering=0)

    def makefile(self, mode: str) -> io.BufferedReader:
        """All that `HTTPResponse` asks of a socket."""
        return io.BufferedReader(self, BODY_LIMIT)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._left <= 0:
            raise HTTPException("its headers are too long")
        self._sock.settimeout(_seconds_until(self._deadline))
        count = self._file.readinto(buffer) or 0
        self._left -= count
        return count

    def close(self) -> None:
        self._file.close()
        super().close()


def _seconds_until(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError("timed out")
    return left


class EndpointClient:
    """Safe to share between threads. It follows no redirect."""

    def __init__(self, url: str, listed_hosts: Collection[str]) -> None:
        self._url, self._listed_hosts = url, listed_hosts
        self._pool: Pool[HTTPConnection] = Pool(IDLE_SECONDS, HTTPConnection.close)

    def post(self, body: bytes, headers: Mapping[str, str]) -> Answer:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        try:
            target = parse_url(self._url, self._listed_hosts)
            headers = {"Host": target.authority, **_HEADERS, **headers}
            if kept := self._pool.take():
                try:
                    return self._exchange(kept, target, body, headers, deadline)
                except TimeoutError:
                    raise
                except OSError:
                    # The server has closed it meanwhile. If the request arrived after all, a repeat is allowed.
                    pass
            return self._exchange(_connect(target, deadline), target, body, headers, deadline)
        except (RefusedUrl, BadProxy) as refusal:
            return Answer(None, f"Not sent: {refusal}.")
        except TimeoutError:
            return Answer(None, "No answer in time.")
        except (OSError, HTTPException) as error:
            # What is not HTTP is not shown: the error would quote it.
            why = cause(error) if isinstance(error, OSError) or type(error) is HTTPException else "it is not valid HTTP"
            return Answer(None, f"No answer: {storable(why, KEPT_CHARACTERS).rstrip('.')}.")

    def _exchange(
        self, connection: HTTPConnection, target: Target, body: bytes, headers: Mapping[str, str], deadline: float
    ) -> Answer:
        def limited(sock: socket.socket, **options: Any) -> HTTPResponse:
            return HTTPResponse(_LimitedReader(sock, deadline), **options)  # type: ignore[arg-type]

        is_reusable = False
        try:
            connection.response_class = limited  # type: ignore[assignment]
            connection.sock.settimeout(_seconds_until(deadline))
            connection.request("POST", target.path, body, headers)
            with connection.getresponse() as reply:
                try:
                    # A chunk that claims a negative size reads on to the reader's limit.
                    content = reply.read(BODY_LIMIT)[:BODY_LIMIT]
                    is_reusable = reply.isclosed() and not reply.will_close
                except (OSError, HTTPException, ValueError):
                    # The status has arrived, and it alone decides.
                    content = b""
        finally:
            if is_reusable:
                self._pool.keep(connection)
            else:
                connection.close()
        text = storable(content.decode(errors="replace").strip(), KEPT_CHARACTERS)
        return Answer(reply.status, text, Response(reply.status, reply.headers, content).wait_until())

    def close(self) -> None:
        self._pool.close()


def _connect(target: Target, deadline: float) -> HTTPConnection:
    sock = _first_reachable(target, deadline)
    sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if target.scheme == "https":
        sock.settimeout(_seconds_until(deadline))
        sock = tls_context().wrap_socket(sock, server_hostname=target.name)
    connection = HTTPConnection(target.name, target.port)
    # Left to itself, it would look the name up again when the socket closes.
    connection.sock, connection.auto_open = sock, 0
    return connection


def _first_reachable(target: Target, deadline: float) -> socket.socket:
    *earlier, last = checked_addresses(target)
    for address in earlier:
        try:
            return _open(target, address, min(CONNECT_SECONDS, _seconds_until(deadline)))
        except OSError:
            continue
    return _open(target, last, _seconds_until(deadline))


def _open(target: Target, address: Address, timeout: float) -> socket.socket:
    """A proxy is for the way out, and is asked for the checked address, not for the name."""
    leads_out = target.scheme == "https" and is_public(address)
    if not (proxy := proxy_for(urlsplit(f"https://{target.authority}")) if leads_out else None):
        return socket.create_connection((str(address), target.port), timeout)
    tunnel = HTTPConnection(proxy.host, proxy.port, timeout=timeout)
    tunnel.set_tunnel(f"[{address}]" if address.version == 6 else str(address), target.port, dict(proxy.headers))
    tunnel.connect()
    return cast(socket.socket, tunnel.sock)
