"""gunicorn's threaded worker, with a limit on how long a slow client can keep a thread.

The stock worker has no read timeout, so a few half-sent requests leave no thread for anybody else.
"""

import errno
import math
import select
import selectors
import socket
import time
from contextlib import suppress
from functools import partial
from typing import Any

from gunicorn.workers.gthread import ThreadWorker

SLOWEST_BYTES_A_SECOND = 500


class ImpatientSocket(socket.socket):
    """Gives up on a client that is silent for `timeout` seconds, or falls that far behind the slowest rate.

    gunicorn puts the socket into blocking mode for each request, which would undo a plain `settimeout`.
    """

    _timeout = _patience = math.inf

    def allow(self, timeout: float) -> None:
        self._timeout = self._patience = timeout

    def recv(self, size: int, flags: int = 0) -> bytes:
        if self.gettimeout() is not None:
            return super().recv(size, flags)
        while True:
            try:
                data = super().recv(size, flags | socket.MSG_DONTWAIT)
            except BlockingIOError:
                self._await(select.POLLIN)
            else:
                self._credit(len(data))
                return data

    def sendall(self, data: Any, flags: int = 0) -> None:
        rest = memoryview(data)
        while rest:
            try:
                sent = self.send(rest, flags | socket.MSG_DONTWAIT)
            except BlockingIOError:
                self._await(select.POLLOUT)
            else:
                self._credit(sent)
                rest = rest[sent:]

    def _credit(self, count: int) -> None:
        self._patience = min(self._patience + count / SLOWEST_BYTES_A_SECOND, self._timeout)

    def _await(self, event: int) -> None:
        waiting, started = select.poll(), time.monotonic()
        waiting.register(self, event)
        is_ready = waiting.poll(max(self._patience, 0) * 1000)
        self._patience -= time.monotonic() - started
        if not is_ready:
            # gunicorn would otherwise wait some more for the rest of the body, and again when it closes.
            with suppress(OSError):
                self.shutdown(socket.SHUT_RD)
            # The error that gunicorn and Werkzeug both take for a client that has gone.
            raise ConnectionResetError(errno.ECONNRESET, "the client is too slow")


class Worker(ThreadWorker):  # type: ignore[misc]
    def enqueue_req(self, conn: Any) -> None:
        if conn.initialized or conn.data_ready:
            conn.sock.allow(self.app.read_timeout)
            super().enqueue_req(conn)
            return
        # A new connection takes no thread until it says something.
        conn.sock = ImpatientSocket(fileno=conn.sock.detach())
        conn.set_timeout()
        self.pending_conns.append(conn)
        self.poller.register(conn.sock, selectors.EVENT_READ, partial(self.on_pending_socket_readable, conn))
