"""`make bench ARGS="[CASE…] [--full]"`. A case is a module here with a `run(bench)`."""

import argparse
import os
import platform
from contextlib import closing

from tests.bench.cases import CASES
from tests.bench.harness import Bench

cases = {each.__name__.rpartition(".")[2]: each for each in CASES}
parser = argparse.ArgumentParser(description="Benchmarks. Without a name, all of them at their default sizes.")
parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(cases))
parser.add_argument("--full", action="store_true", help="use the largest sizes")
parser.add_argument("--rounds", type=int, default=3, help="how many interleaved rounds each median is taken over")
parser.add_argument("--beside", help="the `zvonek` command of another release, for the cases that compare with one")
arguments = parser.parse_args()
if unknown := set(arguments.cases) - set(cases):
    parser.error(f"no such case: {', '.join(unknown)}")

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for name in arguments.cases or cases:
    print(f"\n{name}: {cases[name].__doc__.splitlines()[0]}", flush=True)
    with closing(Bench(arguments.full, arguments.rounds, arguments.beside)) as bench:
        cases[name].run(bench)
