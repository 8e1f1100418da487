"""A fan-out over SMTP on PostgreSQL, two processes each, beside django-post_office. Ours has all rules on."""

import subprocess
import sys
from functools import partial

from tests.bench.load import CONTENT, fan_out_rate, ruled_topic, start_workers


def run(bench):
    sink = bench.sink()
    for size in (5000, 50_000) if bench.full else (5000,):
        site = bench.site(**sink.settings("smtp"))
        workers = start_workers(bench, site, 2)
        ours = partial(fan_out_rate, site, sink, site.template(CONTENT), ruled_topic(site, size), size)
        rate, theirs = bench.medians(ours, partial(post_office_rate, bench, sink, size))
        figures = f"{rate:.0f}/s against {theirs:.0f}/s, {rate / theirs:.1f} times"
        bench.report(f"{size:,} recipients", figures, "2.5", rate / theirs >= 2.5)
        for worker in workers:
            worker.terminate()


def post_office_rate(bench, sink, size):
    sink.reset()
    arguments = [bench.postgres.create_database(), sink.smtp_port, size, bench.folder()]
    command = [sys.executable, "-m", "tests.bench.post_office", *map(str, arguments)]
    began = float(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()[0])
    assert sink.count == size
    return size / (sink.last_at - began)
