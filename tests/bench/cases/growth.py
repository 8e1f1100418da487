"""Time and a worker's peak memory as a fan-out grows tenfold, on an instant sink."""

from tests.bench.harness import peak_megabytes
from tests.bench.load import CONTENT, fan_out_rate, seed_topic, start_workers


def run(bench):
    sink, measured = bench.sink(), []
    for size in (100_000, 1_000_000) if bench.full else (10_000, 100_000):
        site = bench.site(**sink.settings("http"))
        topic = seed_topic(site, size)
        (worker,) = start_workers(bench, site)
        rate = fan_out_rate(site, sink, site.template(CONTENT), topic, size)
        measured.append((size / rate, peak_megabytes(worker.pid)))
        bench.report(f"{size:,} recipients", f"{rate:.0f}/s, {measured[-1][1]:.0f} MB")
        worker.terminate()
    (short, small), (long, large) = measured
    bench.report("time", f"{long / short:.1f} times", "at most 12", long / short <= 12)
    bench.report(
        "memory", f"{large / small - 1:+.0%}", "under 200 MB, within 20%", large < 200 and large / small <= 1.2
    )
