"""Statements a second of one web process and one worker that have nothing to do."""

import time

from tests.bench.cases.single_events import zvonek
from tests.bench.statements import Statements
from tests.e2e.install import ZVONEK

SECONDS = 30


def run(bench):
    sink = bench.sink()
    programs = {"Zvonek": ZVONEK} | ({"the other release": bench.beside} if bench.beside else {})
    installs = {name: zvonek(bench, sink, program)[0] for name, program in programs.items()}
    counters = {name: bench.keep(Statements(each.settings["database_url"])) for name, each in installs.items()}
    # Past the first round of every job.
    time.sleep(5)
    before = {name: each.total() for name, each in counters.items()}
    time.sleep(SECONDS)
    for name, counter in counters.items():
        bench.report(name, f"{(counter.total() - before[name]) / SECONDS:.1f} statements a second")
