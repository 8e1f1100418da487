"""A lock that is granted in order of arrival."""

import threading
from collections import deque

from sqlalchemy import exc


class FifoLock:
    """Has `places` holders at most. Python's own locks and SQLite's waiting keep no order, and can starve a thread."""

    def __init__(self, places: int, timeout: float) -> None:
        self._free, self._timeout = places, timeout
        self._guard = threading.Lock()
        self._line: deque[threading.Event] = deque()

    @property
    def waiting(self) -> int:
        return len(self._line)

    def __enter__(self) -> None:
        with self._guard:
            if self._free:
                self._free -= 1
                return
            turn = threading.Event()
            self._line.append(turn)
        if not turn.wait(self._timeout):
            with self._guard:
                # The place may have come between the timeout and the guard.
                if not turn.is_set():
                    self._line.remove(turn)
                    raise exc.TimeoutError("others hold the database")

    def __exit__(self, *_: object) -> None:
        with self._guard:
            if self._line:
                self._line.popleft().set()
            else:
                self._free += 1
