"""One worker, then two, on a 50 ms provider."""

from functools import partial

from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers


def run(bench):
    size, sink, measures = 12_800 if bench.full else 2400, bench.sink(0.05), []
    for count in (1, 2):
        site = bench.site(**sink.settings("http"))
        start_workers(bench, site, count)
        measures.append(partial(fan_out_rate, site, sink, site.template(CONTENT), seed_topic(site, size), size))
    one, two = bench.medians(*measures)
    bench.report("two workers", f"{two:.0f}/s against {one:.0f}/s, {two / one:.2f} times", "1.8", two / one >= 1.8)
