"""Kept connections, shared by the sending threads."""

import ssl
import time
from collections import deque
from contextlib import suppress
from functools import cache
from typing import Generic, Protocol, TypeVar


class Closable(Protocol):
    def close(self) -> None: ...


Connection = TypeVar("Connection", bound=Closable)


class Pool(Generic[Connection]):
    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._idle: deque[tuple[float, Connection]] = deque()

    def take(self) -> Connection | None:
        with suppress(IndexError):
            while True:
                since, connection = self._idle.pop()
                if time.monotonic() - since < self._idle_seconds:
                    return connection
                connection.close()
        return None

    def keep(self, connection: Connection) -> None:
        self._idle.append((time.monotonic(), connection))

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop()[1].close()


@cache
def tls_context() -> ssl.SSLContext:
    """Built once, since loading the certificates costs more than many sends."""
    return ssl.create_default_context()
