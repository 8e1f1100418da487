"""Shares the send window among the events of one priority.

The messages of one event fall due at the same moment, so in the order of the queue a small event would wait for the
whole of a large one. Under a backlog, every second claim therefore starts behind the last due time that was served,
and so visits each event in turn. Small events alone still go in the order in which they came.
"""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Protocol, TypeVar

_HEAD = datetime(1970, 1, 1, tzinfo=UTC)


class _Queued(Protocol):
    @property
    def priority(self) -> int: ...

    @property
    def due_at(self) -> datetime: ...


Queued = TypeVar("Queued", bound=_Queued)


class Rotation:
    """One sender's place in the queue of its channel."""

    def __init__(self) -> None:
        self._passed: dict[int, datetime] = {}
        self._goes_ahead = False
        self._has_lapped = False

    def take(
        self, lock: Callable[[datetime, datetime, int], list[Queued]], priority: int, newest: datetime, room: int
    ) -> list[Queued]:
        """`lock` gives the first so many messages that are due after one time and by another."""
        if self._passed.get(priority, _HEAD) >= newest:
            del self._passed[priority]
        if not (self._goes_ahead and priority in self._passed):
            return lock(_HEAD, newest, room)
        taken = lock(self._passed[priority], newest, room)
        self._has_lapped = len(taken) < room
        return taken + lock(_HEAD, self._passed[priority], room - len(taken)) if self._has_lapped else taken

    def note(self, served: Sequence[_Queued], *, is_backlog: bool) -> None:
        """Moves on past the messages that have left the queue. Those that a rate kept back do not lose their turn."""
        if not is_backlog:
            self._passed.clear()
        elif served:
            last = served[-1]
            passed = _HEAD if self._has_lapped else self._passed.get(last.priority, _HEAD)
            self._passed[last.priority] = max(passed, last.due_at)
            self._goes_ahead = not self._goes_ahead
        self._has_lapped = False
