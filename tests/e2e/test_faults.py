"""Real processes that are killed, frozen and cut off."""

import http.client
import json
import signal
import threading
import time
from contextlib import closing

import pytest

from tests.caller import someone
from tests.servers import Postgres, eventually

WINDOW = 8
QUICK = {"lease": "3s", "send_window": WINDOW, "retry_delays": "1s,1s"}


def crowd(size):
    return [someone() for _ in range(size)]


def assert_nobody_got_two(sendgrid):
    assert len({mail.to for mail in sendgrid.mails}) == len(sendgrid.mails)


def test_a_kill_during_fan_out_and_sending_loses_and_repeats_nothing(install, sendgrid):
    zvonek = install(**sendgrid.settings, **QUICK)
    server = zvonek.serve()
    event = zvonek.post(zvonek.template(), *crowd(1200))
    eventually(lambda: sendgrid.mails)
    zvonek.kill(server)
    zvonek.serve()
    counts = zvonek.finished(event)
    assert set(counts) <= {"sent", "unknown"} and sum(counts.values()) == 1200
    assert counts.get("unknown", 0) <= WINDOW and len(sendgrid.mails) >= counts["sent"]
    assert_nobody_got_two(sendgrid)


def test_sigterm_records_what_is_in_flight(install, sendgrid):
    answer_now = threading.Event()
    sendgrid.react = lambda mail: answer_now.wait(60) and None
    zvonek = install(**sendgrid.settings, send_window=WINDOW, provider_timeout="60s")
    server = zvonek.serve()
    event = zvonek.post(zvonek.template(), *crowd(100))
    eventually(lambda: len(sendgrid.attempts) == WINDOW)
    server.terminate()
    time.sleep(2)
    answer_now.set()
    assert server.wait(60) == 0
    zvonek.serve()
    assert zvonek.finished(event) == {"sent": 100}
    assert_nobody_got_two(sendgrid)


def test_a_frozen_worker_sends_nothing_that_another_took_over(install, cluster, sendgrid):
    thaw = threading.Event()
    sendgrid.react = lambda mail: thaw.wait(60) and None
    zvonek = install(**sendgrid.settings, **cluster, **QUICK, provider_timeout="60s")
    zvonek.serve()
    frozen = zvonek.start("worker")
    event = zvonek.post(zvonek.template(), *crowd(100))
    eventually(lambda: len(sendgrid.attempts) == WINDOW)
    zvonek.signal(frozen, signal.SIGSTOP)
    thaw.set()
    zvonek.start("worker")
    assert zvonek.finished(event) == {"sent": 100 - WINDOW, "unknown": WINDOW}
    zvonek.signal(frozen, signal.SIGCONT)
    eventually(lambda: zvonek.counts(event) == {"sent": 100})
    assert len(sendgrid.attempts) == 100


def test_rq_workers_send_by_smtp_through_a_flushed_and_a_stopped_redis(install, cluster, redis, smtp):
    zvonek = install(**smtp.settings, **cluster)
    zvonek.serve()
    key = zvonek.template()
    before_workers = zvonek.post(key, *crowd(200))
    eventually(lambda: redis.client.keys("rq:queue:*"))
    assert not smtp.mails
    redis.client.flushall()
    workers = [zvonek.start("worker"), zvonek.start("worker")]
    assert zvonek.finished(before_workers) == {"sent": 200}
    # One may have sent everything before the other has started.
    eventually(lambda: zvonek.log.count("Working, on RQ") == 2 and redis.client.scard("rq:workers") >= 2)
    redis.stop()
    assert zvonek.finished(zvonek.post(key, someone())) == {"sent": 1}
    redis.start()
    eventually(lambda: redis.client.scard("rq:workers"))
    assert zvonek.finished(zvonek.post(key, someone())) == {"sent": 1}
    assert len({to for to, _ in smtp.mails}) == len(smtp.mails) == 202
    for worker in workers:
        worker.terminate()
    assert [worker.wait(60) for worker in workers] == [0, 0]


def test_without_the_database_the_api_says_503_and_workers_carry_on_later(install, sendgrid):
    with closing(Postgres()) as postgres:
        answer_now = threading.Event()
        sendgrid.react = lambda mail: answer_now.wait(60) and None
        zvonek = install(**sendgrid.settings, database_url=postgres.create_database(), provider_timeout="60s")
        zvonek.serve()
        key = zvonek.template()
        event = zvonek.post(key, *crowd(100))
        eventually(lambda: len(sendgrid.attempts) == 32)
        postgres.stop()
        answer_now.set()
        refused = zvonek.api("POST", "/events", {"template": key, "to": ["a"]})
        assert (refused.status_code, refused.json["code"]) == (503, "unavailable")
        assert zvonek.http("GET", "/healthz").status_code == 503
        postgres.start()
        eventually(lambda: zvonek.http("GET", "/healthz").status_code == 200)
        assert zvonek.finished(event) == {"sent": 100}
        assert len(sendgrid.attempts) == 100
        zvonek.close()


@pytest.mark.parametrize("processes", [1, 2])
def test_a_client_that_stalls_in_its_body_holds_up_no_other(install, cluster, processes):
    zvonek = install(**cluster, web_processes=processes)
    zvonek.serve()
    key = zvonek.template()
    with closing(http.client.HTTPConnection("127.0.0.1", zvonek.port, timeout=60)) as stalled:
        body = json.dumps({"template": key, "to": ["late"]}).encode()
        headers = {"Authorization": f"Bearer {zvonek.key}", "Content-Length": len(body)}
        stalled.request("POST", "/api/v1/events", body[:10], headers)
        assert len({zvonek.post(key, someone()) for _ in range(20)}) == 20
        stalled.send(body[10:])
        assert stalled.getresponse().status == 202
