"""The short form of `make chaos`: each kind of fault once."""

from contextlib import closing

import pytest

from tests.chaos.judge import judge, plant_a_lost_write
from tests.chaos.stage import CLUSTER_FAULTS, EMBEDDED_FAULTS, Stage


@pytest.mark.parametrize(
    ("embedded", "kinds"), [(False, CLUSTER_FAULTS), (True, EMBEDDED_FAULTS)], ids=["rq", "embedded"]
)
def test_no_promise_is_broken_and_a_planted_fault_is_found(tmp_path, embedded, kinds):
    with closing(Stage(tmp_path, 1, embedded)) as stage:
        stage.play(2500, len(kinds))
        figures, findings = judge(stage)
        assert findings == [] and figures["messages"] >= 2500 and set(figures["faults"]) == set(kinds)
        plant_a_lost_write(stage)
        (finding,) = judge(stage)[1]
        assert finding.endswith("arrived 2 times")
