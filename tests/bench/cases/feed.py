"""What the feed costs sending, and a page of it at ten times the history."""

from functools import partial
from unittest.mock import patch

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.feed.entries import encode_batch, write_batch
from pipeline.feed.positions import place_all
from pipeline.messages import changes
from tests.bench.harness import seconds
from tests.bench.load import CONTENT, seed_topic


def run(bench):
    sending(bench, 20_000 if bench.full else 2000)
    for database in ("postgresql", "sqlite"):
        pages(bench, database, 100_000 if bench.full else 10_000)


def sending(bench, size):
    """In this process and on an instant sink, where the feed's share is largest. Packing counts as its cost."""
    sink = bench.sink()
    site = bench.site(**sink.settings("http"))
    template, topic = site.template(CONTENT), seed_topic(site, size)

    def send():
        event = site.post(template, topic=topic)
        took = seconds(lambda: (site.drain("fan_out"), site.drain("email")))
        assert site.counts(event) == {"sent": size}
        return took

    def without():
        with patch.object(changes, "message_entries", lambda before, after: ()):
            return send()

    def with_feed():
        return send() + seconds(partial(place_all, site.db))

    send()
    place_all(site.db)
    # The tables grow with every run, so each side goes first as often as second.
    first, second, third, fourth = bench.medians(without, with_feed, with_feed, without)
    bare, fed = (first + fourth) / 2, (second + third) / 2
    cost, noise = fed / bare - 1, max(abs(first - fourth) / bare, abs(second - third) / fed)
    figures = f"{size / fed:.0f}/s against {size / bare:.0f}/s: {cost:+.1%}, where like runs differ by {noise:.1%}"
    bench.report("sending", figures, "at most 5%", cost <= 0.05)


def pages(bench, database, size):
    small, large = bench.medians(*(_page_timer(bench.site(database), each) for each in (size, size * 10)))
    figures = f"{small * 1000:.1f} ms at {size:,} changes, {large * 1000:.1f} ms at {size * 10:,}"
    bench.report(f"a page of 100 on {database}", figures, "at most twice", large <= 2 * small)


def _page_timer(site, size):
    """Times a page from the middle of a history of this size."""
    for _ in range(2):
        cursor = site.ok("GET", "/changes?types=message.read")["next"]
        with site.db.write() as conn:
            for _ in range(size // 100):
                entries = [("message.sent", new_id("msg"), "evt_1", "news", "email", None) for _ in range(50)]
                write_batch(conn, encode_batch(entries, clock.now()))
        place_all(site.db)

    def page():
        assert len(site.ok("GET", f"/changes?limit=100&cursor={cursor}")["items"]) == 100

    return partial(seconds, page, 30)
