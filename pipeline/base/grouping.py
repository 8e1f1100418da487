"""Does the work of threads that arrive together in one go, as a database groups their commits.

Nobody waits for company: a thread that finds no group under way does its work at once. Those who come meanwhile form
the next group, and the first of them does its work. So the work for an item always begins after the item was given.
"""

import threading
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LARGEST_GROUP = 64
# After this long the group under way is taken to be stuck, as on a locked row, and the next one starts beside it.
PATIENCE_SECONDS = 0.1


class _Call(Generic[Item, Result]):
    result: Result

    def __init__(self, item: Item) -> None:
        self.item = item
        self.error: BaseException | None = None
        self.is_taken = False
        self.signal = threading.Lock()
        """Released when its group's work is done, or when it is to lead."""
        self.signal.acquire()


class Grouper(Generic[Item, Result]):
    def __init__(self, work: Callable[[list[Item]], Sequence[Result]]) -> None:
        """`work` returns a result for each item. If it raises, so does every call of that group."""
        self._work = work
        self._guard = threading.Lock()
        self._line: list[_Call[Item, Result]] = []
        self._leader: _Call[Item, Result] | None = None

    @property
    def waiting(self) -> int:
        return len(self._line)

    def __call__(self, item: Item) -> Result:
        call = _Call[Item, Result](item)
        if group := self._await_turn(call):
            self._lead(group)
        if call.error:
            raise call.error
        return call.result

    def _await_turn(self, call: _Call[Item, Result]) -> list[_Call[Item, Result]]:
        """Returns the group that this call leads, or nothing once another call has done its work."""
        with self._guard:
            if self._leader is None:
                return self._form_group(call)
            self._line.append(call)
        is_signalled = call.signal.acquire(timeout=PATIENCE_SECONDS)
        with self._guard:
            if not call.is_taken:
                if call in self._line:
                    self._line.remove(call)
                return self._form_group(call)
        if not is_signalled:
            call.signal.acquire()
        return []

    def _form_group(self, leader: _Call[Item, Result]) -> list[_Call[Item, Result]]:
        group, self._line = [leader, *self._line[: LARGEST_GROUP - 1]], self._line[LARGEST_GROUP - 1 :]
        self._leader = leader
        for call in group:
            call.is_taken = True
        return group

    def _lead(self, group: list[_Call[Item, Result]]) -> None:
        try:
            for call, result in zip(group, self._work([call.item for call in group]), strict=True):
                call.result = result
        except BaseException as error:
            for call in group:
                call.error = error
        with self._guard:
            if self._leader is group[0]:
                # Out of the line, so that no other group takes it and its signal has one meaning.
                self._leader = self._line.pop(0) if self._line else None
                if self._leader:
                    self._leader.signal.release()
        for call in group[1:]:
            call.signal.release()
