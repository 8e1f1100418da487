"""Parses the next batch of a file while the database writes the present one."""

import sys
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

from pipeline.imports.batches import read_batch
from pipeline.imports.job import ImportJob
from pipeline.imports.people import PeopleBatch
from pipeline.imports.records import Row
from pipeline.imports.suppressions import SuppressionBatch

Parsed = tuple[list[Row], PeopleBatch | SuppressionBatch]


class ReadAhead:
    """Yields each batch with its rows. It is never more than one ahead, and its thread does not use the database."""

    def __init__(self, job: ImportJob, batches: Iterator[list[Row]]) -> None:
        self._job, self._batches = job, batches
        self._thread = ThreadPoolExecutor(1, "read-ahead")
        self._next: Future[Parsed | None] | None = None
        # After each answer of the database, the writing thread would otherwise wait 5 ms for its turn.
        self._usual_interval = sys.getswitchinterval()
        sys.setswitchinterval(0.0005)

    def start(self) -> None:
        """Starts on the next batch. Call it when about to wait: any sooner, the threads would only take turns."""
        self._next = self._next or self._thread.submit(self._parse)

    def __iter__(self) -> Iterator[Parsed]:
        while parsed := self._next.result() if self._next else self._parse():
            self._next = None
            yield parsed

    def close(self) -> None:
        self._thread.shutdown()
        sys.setswitchinterval(self._usual_interval)

    def _parse(self) -> Parsed | None:
        rows = next(self._batches, None)
        return None if rows is None else (rows, read_batch(self._job, rows))
