"""The threads that hand parcels over, one for each place in the window."""

import logging
from collections.abc import Iterable
from queue import SimpleQueue
from threading import Condition, Thread

from pipeline.delivery.parcel import Parcel, Result, hand_over

log = logging.getLogger(__name__)


class Couriers:
    """Used from one thread. Unlike an executor, it wakes that thread once for a group of results, not for each."""

    def __init__(self, name: str) -> None:
        self.out: set[Parcel] = set()
        """Sent out, and not yet returned by `wait`."""
        self._name, self._threads = name, 0
        self._parcels: SimpleQueue[Parcel | None] = SimpleQueue()
        self._arrival = Condition()
        self._results: list[Result] = []
        self._awaited = 1

    def send(self, parcels: Iterable[Parcel]) -> None:
        for parcel in parcels:
            self.out.add(parcel)
            self._parcels.put(parcel)
        while self._threads < len(self.out):
            self._threads += 1
            Thread(target=self._carry, name=f"send-{self._name}", daemon=True).start()

    def wait(self, seconds: float, group: int, linger: float) -> list[Result]:
        """Waits up to `seconds` for a result, and then up to `linger` for `group` of them."""
        with self._arrival:
            if self._await(1, seconds):
                self._await(min(group, len(self.out)), linger)
            results, self._results = self._results, []
        self.out -= {result.parcel for result in results}
        return results

    def _await(self, count: int, seconds: float) -> bool:
        self._awaited = count
        return self._arrival.wait_for(lambda: len(self._results) >= count, seconds)

    def close(self) -> None:
        for _ in range(self._threads):
            self._parcels.put(None)

    def _carry(self) -> None:
        while parcel := self._parcels.get():
            try:
                result = hand_over(parcel)
            except Exception as error:
                log.error("Rendering raised %s", type(error).__name__, extra={"message_id": parcel.case.message.id})
                result = Result(parcel, render_error=f"Zvonek failed while rendering ({type(error).__name__})")
            with self._arrival:
                self._results.append(result)
                if len(self._results) == self._awaited:
                    self._arrival.notify()
