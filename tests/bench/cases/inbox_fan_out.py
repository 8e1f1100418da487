"""A fan-out into inboxes, beside the same fan-out by e-mail to an instant sink."""

import time
from functools import partial

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers
from tests.servers import eventually

NOTICE = {"inapp": {"title": "News for {{ recipient.name }}", "body": "Your order is on its way.", "url": "/orders"}}


def _inbox_rate(site, template, topic, size):
    began = time.time()
    event = site.post(template, topic=topic)
    eventually(lambda: time.sleep(0.05) or site.ok("GET", f"/events/{event}")["done"], 60 + size / 50)
    took = time.time() - began
    assert site.counts(event) == {"delivered": size}
    return size / took


def run(bench):
    size, sink = 50_000 if bench.full else 3000, bench.sink()
    site = bench.site(**sink.settings("http"))
    topic = seed_topic(site, size)
    start_workers(bench, site)
    inapp, email = bench.medians(
        partial(_inbox_rate, site, site.template(NOTICE), topic, size),
        partial(fan_out_rate, site, sink, site.template(CONTENT), topic, size),
    )
    bench.report("in-app", f"{inapp:.0f}/s against {email:.0f}/s by e-mail", "at least as fast", inapp >= email)
