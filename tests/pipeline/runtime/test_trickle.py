import pytest

from pipeline.runtime import trickle
from pipeline.runtime.trickle import Trickle

BACKLOG, LAST, NOTHING = (True, False), (True, True), (False, True)


@pytest.mark.parametrize(
    ("turns", "stays", "gathers"),
    [
        ([LAST, NOTHING], 60, False),
        ([BACKLOG, BACKLOG, LAST, NOTHING], 60, False),
        ([LAST, LAST], 60, True),
        ([LAST, NOTHING, LAST, NOTHING], 60, True),
        ([LAST, LAST, BACKLOG], 60, False),
        ([LAST, LAST, NOTHING], 0, False),
    ],
)
def test_a_job_gathers_only_while_work_keeps_arriving_and_none_is_left_waiting(monkeypatch, turns, stays, gathers):
    monkeypatch.setattr(trickle, "STAY_SECONDS", stays)
    work = Trickle()
    for found, emptied in turns:
        work.end_turn(found=found, emptied=emptied)
    assert work.goes_on is gathers
