"""The short form of `make chaos`: each kind of fault once, and each scene once."""

from contextlib import closing

import pytest

from tests.chaos.faults import CLUSTER_FAULTS, EMBEDDED_FAULTS, ChaosStage
from tests.chaos.judge import judge


@pytest.mark.parametrize(
    ("embedded", "kinds"), [(False, CLUSTER_FAULTS), (True, EMBEDDED_FAULTS)], ids=["rq", "embedded"]
)
def test_no_promise_is_broken_and_a_planted_fault_is_found(tmp_path, embedded, kinds):
    with closing(ChaosStage(tmp_path, 1, embedded)) as stage:
        stage.play(900, len(kinds))
        record = stage.finished_record()
        assert judge(record).findings == [] and len(record.messages) >= 800 and set(stage.faults) == set(kinds)
        stage.plant_a_lost_write()
        (finding,) = judge(stage.finished_record()).findings
        assert finding.endswith("arrived 2 times")
