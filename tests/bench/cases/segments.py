"""Counting a segment that a tenth of the recipients fit, and fanning out to it beside a topic of that size."""

import json
import secrets
from datetime import timedelta
from functools import partial

from sqlalchemy import insert, text

from pipeline.base import clock
from pipeline.base.db import batches
from pipeline.models.recipients import Recipient
from pipeline.recipients.topics import join_topic
from tests.bench.cases import charts
from tests.bench.harness import peak_megabytes, seconds
from tests.bench.load import CONTENT, fan_out_rate, start_workers

WHERE = [
    {"field": "recipient.attributes.country", "op": "is", "value": "de"},
    {"field": "recipient.attributes.spent", "op": "more_than", "value": 1000},
]


def _person(number):
    """Every tenth fits."""
    address, spent = f"person{number}@example.com", f"{1 + number % 997} {number % 1000:03},50"
    attributes = {"country": "DE" if number % 5 == 0 else "CZ", "spent": "12" if number % 2 else spent}
    attributes |= {"plan": "team", "since": f"{1 + number % 28}.3.2026", "card": "Ano"}
    own = {"id": f"p{number:08}", "handle": secrets.token_hex(12), "email": address, "email_key": address}
    return own | {"name": "Eva", "attributes": attributes, "preferences": {}, "created_at": clock.now()}


def seeded(bench, database, size, **settings):
    site = bench.site(database, **settings)
    for numbers in batches(range(size), 10_000):
        with site.db.write() as conn:
            conn.execute(insert(Recipient), [_person(number) for number in numbers])
            join_topic(conn, "listed", (f"p{number:08}" for number in numbers[::10]))
    with site.db.write() as conn:
        conn.execute(text("ANALYZE"))
    assert site.ok("PUT", "/topics/fitting?estimate=true", {"where": WHERE})["count"]
    return site


def counting(bench, site, size, chart_page):
    editor = site.staff("editor")
    request = {"data": json.dumps({"where": WHERE}), "content_type": "application/json"}

    def estimate():
        answer = editor.client.post("/admin/segments/estimate", headers={"X-CSRFToken": editor.csrf_token}, **request)
        assert 0.07 * size < answer.json["fitting"] < 0.13 * size

    def exactly():
        assert site.ok("GET", "/topics/fitting")["count"] == size // 10

    first, chart = bench.medians(partial(seconds, estimate), partial(seconds, chart_page))
    figures = f"{first * 1000:.0f} ms, and a chart page {chart * 1000:.0f} ms"
    bench.report("first answer", figures, "no longer than a chart page", first <= chart)
    bench.report("exact count", f"{seconds(exactly):.2f} s")


def fanning_out(bench, site, sink, size):
    key = site.template(CONTENT)

    def rows_made(topic):
        """The fan-out alone, which sending would hide. The messages are not due for a day."""
        event = site.post(later, topic=topic)
        took = seconds(partial(site.drain, "fan_out"))
        assert site.ok("GET", f"/events/{event}")["audience"] == size // 10
        return took

    def delivered(topic):
        (worker,) = start_workers(bench, site)
        took = size // 10 / fan_out_rate(site, sink, key, topic, size // 10)
        peak = peak_megabytes(worker.pid)
        worker.terminate()
        worker.wait()
        return took, peak

    (listed, listed_peak), (fitting, fitting_peak) = delivered("listed"), delivered("fitting")
    figures = f"{fitting:.1f} s, and to a topic {listed:.1f} s"
    bench.report("to the last message sent", figures, "at most twice as long", fitting <= 2 * listed)
    figures = f"{fitting_peak:.0f} MB, and for a topic {listed_peak:.0f} MB"
    bench.report("a worker's memory", figures, "within 20%", fitting_peak <= 1.2 * listed_peak)
    later = site.template(CONTENT, channels=[{"channel": "email", "after": "1d"}])
    listed, fitting = rows_made("listed"), rows_made("fitting")
    figures = f"{fitting:.1f} s, and for a topic {listed:.1f} s"
    bench.report("making the messages", figures, "at most twice as long", fitting <= 2 * listed)


def run(bench, size=None):
    size, sink = size or (1_000_000 if bench.full else 30_000), bench.sink()
    chart_page = partial(charts.seeded(bench, 10_000, timedelta(hours=6)).page, charts.TABS["sending"])
    for database in ("postgresql", "sqlite"):
        bench.report(database, f"{size:,} recipients")
        site = seeded(bench, database, size, **sink.settings("http"))
        counting(bench, site, size, chart_page)
        fanning_out(bench, site, sink, size)
