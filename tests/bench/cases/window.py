"""One worker with a window of 32 on a 50 ms provider, beside a bare loop of ready-made requests."""

from functools import partial

from tests.bench.load import CONTENT, bare_rate, fan_out_rate, seed_topic, start_workers


def run(bench):
    size, sink = 12_800 if bench.full else 2400, bench.sink(0.05)
    for protocol in ("http", "smtp"):
        site = bench.site(**sink.settings(protocol))
        (worker,) = start_workers(bench, site)
        ours = partial(fan_out_rate, site, sink, site.template(CONTENT), seed_topic(site, size), size)
        rate, bare = bench.medians(ours, partial(bare_rate, sink, protocol, size))
        bench.report(protocol, f"{rate:.0f}/s against {bare:.0f}/s, {rate / bare:.0%}", "90%", rate / bare >= 0.9)
        worker.terminate()
