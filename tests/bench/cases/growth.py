"""Time and a worker's peak memory as a fan-out grows tenfold, on an instant sink."""

from tests.bench.harness import peak_megabytes
from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers


def run(bench):
    sink, before = bench.sink(), None
    for size in (10_000, 100_000, 1_000_000) if bench.full else (2000, 20_000):
        site = bench.site(**sink.settings("http"))
        topic = seed_topic(site, size)
        (worker,) = start_workers(bench, site)
        rate = fan_out_rate(site, sink, site.template(CONTENT), topic, size)
        took, peak = size / rate, peak_megabytes(worker.pid)
        worker.terminate()
        bench.report(f"{size:,} recipients", f"{rate:.0f}/s, {peak:.0f} MB")
        if before:
            slower, larger = took / before[0], peak / before[1]
            bench.report("time", f"{slower:.1f} times", "at most 12", slower <= 12)
            bench.report("memory", f"{larger - 1:+.0%}", "under 200 MB, within 20%", peak < 200 and larger <= 1.2)
        before = took, peak
