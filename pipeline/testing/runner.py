"""The embedded runner of the testing mode, whose jobs stand still while the clock moves or a reset runs."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from pipeline.worker.runners.embedded import EmbeddedRunner


class SharedLock:
    """A lock that many can share or one can hold alone. Whoever waits to hold it alone goes before new sharers."""

    def __init__(self) -> None:
        self._entrance = threading.Lock()
        self._changed = threading.Condition()
        self._sharers = 0

    @contextmanager
    def shared(self) -> Iterator[None]:
        with self._entrance, self._changed:
            self._sharers += 1
        try:
            yield
        finally:
            with self._changed:
                self._sharers -= 1
                self._changed.notify_all()

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with self._entrance:
            with self._changed:
                self._changed.wait_for(lambda: not self._sharers)
            yield


JOBS_LOCK = SharedLock()
"""One for the process, like the clock. A lease would lapse under a job if the clock moved while it ran."""


class PausableRunner(EmbeddedRunner):
    @contextmanager
    def logging_failures(self) -> Iterator[None]:
        """Every turn of every job runs inside this."""
        with JOBS_LOCK.shared(), super().logging_failures():
            yield
