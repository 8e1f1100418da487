"""Lets a job gather work that keeps arriving, since a commit costs about as much for one item as for a dozen."""

import math
import time

# While work trickles in, a job's turns begin this far apart.
GATHER_SECONDS = 0.025
# The job stays for this long after the last arrival, because being woken costs more than a few looks.
STAY_SECONDS = 0.1


class Trickle:
    """Work trickles if a turn finds some although the turn before left none. A backlog or a lone item never waits."""

    def __init__(self) -> None:
        self._was_emptied = False
        self._arrived_at = -math.inf
        self._began = time.monotonic()

    def begin_turn(self) -> None:
        self._began = time.monotonic()

    def end_turn(self, *, found: bool, emptied: bool) -> None:
        if found and self._was_emptied:
            self._arrived_at = time.monotonic()
        self._was_emptied = emptied

    @property
    def goes_on(self) -> bool:
        return self._was_emptied and time.monotonic() - self._arrived_at < STAY_SECONDS

    def gather(self) -> None:
        time.sleep(max(self._began + GATHER_SECONDS - time.monotonic(), 0))
