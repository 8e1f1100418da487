"""`make chaos ARGS="--seed 2 --embedded"`: mixed traffic under faults, judged by the providers' own logs."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.chaos.judge import judge, plant_a_lost_write
from tests.chaos.stage import Stage

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--messages", type=int, default=100_000)
parser.add_argument("--faults", type=int, default=100)
parser.add_argument("--embedded", action="store_true", help="SQLite and one process, instead of PostgreSQL and RQ")
parser.add_argument("--plant", action="store_true", help="lose one write on purpose, so that the run must fail")
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder, closing(Stage(Path(folder), arguments.seed, arguments.embedded)) as stage:
    stage.play(arguments.messages, arguments.faults)
    if arguments.plant:
        plant_a_lost_write(stage)
    figures, findings = judge(stage)
    for name, value in figures.items():
        print(f"{name}: {value}")
    print(*findings[:30], f"{len(findings)} findings", sep="\n")
sys.exit(bool(findings))
