"""The runner outlives RQ's own failures."""

from rq.exceptions import InvalidJobOperation

from pipeline.runtime.job_types import QueueJob
from pipeline.worker.runners import rq


def test_a_queue_is_still_drained_when_rq_raises(open_site, monkeypatch, caplog):
    def fail(*arguments, **options):
        raise InvalidJobOperation("Failed to retrieve status for job")

    monkeypatch.setattr(rq, "connect", lambda settings: None)
    monkeypatch.setattr(rq, "_queue", fail)
    monkeypatch.setattr(rq, "TICK_SECONDS", 0)
    runner, drained = rq.RqRunner(open_site().service), []
    runner.service.wake = lambda name: None

    def drain(service, stop):
        drained.append(stop.is_set())
        if len(drained) == 2:
            runner.stopping.set()

    runner.serve_queue(QueueJob("work", lambda conn, now: True, drain))
    assert drained == [False, False] and "RQ failed" in caplog.text
