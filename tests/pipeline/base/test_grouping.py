import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from pipeline.base import grouping
from pipeline.base.grouping import Grouper
from tests.servers import eventually


@pytest.fixture
def held():
    """A grouper that doubles numbers, and is busy with a group of `[0]` until `go_on` is set."""
    groups, go_on = [], threading.Event()

    def double(numbers):
        groups.append(numbers)
        if 0 in numbers:
            go_on.wait(60)
        if 13 in numbers:
            raise ValueError("unlucky")
        return [2 * number for number in numbers]

    grouper = Grouper(double)
    with ThreadPoolExecutor(8) as threads:
        threads.submit(grouper, 0)
        eventually(lambda: groups)
        yield grouper, groups, go_on, threads
        go_on.set()


def test_those_who_come_meanwhile_go_together_in_order_and_share_only_their_own_groups_error(held, monkeypatch):
    monkeypatch.setattr(grouping, "PATIENCE_SECONDS", 60)
    monkeypatch.setattr(grouping, "LARGEST_GROUP", 2)
    (grouper, groups, go_on, threads), calls = held, []
    for number in (1, 2, 13, 4, 5):
        calls.append(threads.submit(grouper, number))
        eventually(lambda: grouper.waiting == len(calls))
    go_on.set()
    assert [str(call.exception() or call.result()) for call in calls] == ["2", "4", "unlucky", "unlucky", "10"]
    assert grouper(6) == 12 and groups == [[0], [1, 2], [13, 4], [5], [6]]


def test_a_stuck_group_holds_up_only_one_later_call(held, monkeypatch):
    monkeypatch.setattr(grouping, "PATIENCE_SECONDS", 0.01)
    grouper, *_ = held
    assert grouper(1) == 2
    monkeypatch.setattr(grouping, "PATIENCE_SECONDS", 3600)
    assert grouper(2) == 4


def test_every_call_gets_its_own_result_once_however_waits_and_turns_interleave(monkeypatch):
    monkeypatch.setattr(grouping, "PATIENCE_SECONDS", 0.0002)
    done = []

    def negate(numbers):
        threading.Event().wait(0.0002)
        done.extend(numbers)
        return [-number for number in numbers]

    with ThreadPoolExecutor(16) as threads:
        assert list(threads.map(Grouper(negate), range(2000))) == [-number for number in range(2000)]
    assert sorted(done) == list(range(2000))
