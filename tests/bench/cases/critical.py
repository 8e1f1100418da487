"""From the API call to a 50 ms provider, for a critical message behind a fan-out and behind digests due at once.

Also for a normal message behind a normal fan-out.
"""

import statistics
import time

from sqlalchemy import text

from tests.bench.load import CONTENT, seed_topic, start_workers
from tests.caller import email, someone
from tests.servers import eventually

ROUND_TRIP = 0.05


def run(bench):
    size, sink = 100_000 if bench.full else 10_000, bench.sink(ROUND_TRIP)
    for backlog, priority in ((fan_out, "critical"), (digests, "critical"), (fan_out, "normal")):
        site = bench.site(**sink.settings("http"))
        code = site.template(email("Your code"), priority=priority)
        worker = backlog(bench, site, seed_topic(site, size))
        sink.reset()
        eventually(lambda: sink.count)
        delays = [delay(site, sink, code) for _ in range(100 if bench.full else 40)]
        assert sink.count < size, "the backlog ran out before the measuring did"
        trips = statistics.quantiles(delays, n=20)[-1] / ROUND_TRIP
        bench.report(f"{priority}, behind {size:,} in {backlog.__name__}", f"95th percentile {trips:.1f} round trips")
        worker.kill()


def fan_out(bench, site, topic):
    (worker,) = start_workers(bench, site)
    site.post(site.template(CONTENT), topic=topic)
    return worker


def digests(bench, site, topic):
    key = site.template(CONTENT, channels=[{"channel": "email", "digest": {"window": "1d"}}])
    site.post(key, topic=topic)
    site.post(key, topic=topic)
    site.service.settings.send_window = 1000
    site.drain("fan_out")
    site.drain("email")
    with site.db.write() as conn:
        conn.execute(text("UPDATE messages SET due_at = created_at, ready_at = created_at WHERE event_id IS NULL"))
    return start_workers(bench, site)[0]


def delay(site, sink, template):
    began = time.time()
    site.post(template, someone(email="urgent-eva@example.com"))
    eventually(lambda: sink.marker_at > began)
    return sink.marker_at - began
