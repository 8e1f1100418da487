"""`make chaos ARGS="--seed 2 --embedded"`: mixed traffic under faults, judged by the providers' own logs."""

import argparse
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.chaos.faults import ChaosStage
from tests.chaos.judge import judge, report

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--messages", type=int, default=100_000, help="roughly")
parser.add_argument("--faults", type=int, default=100, help="ten or more bring every kind")
parser.add_argument("--embedded", action="store_true", help="SQLite and one process, instead of PostgreSQL and RQ")
parser.add_argument("--plant", action="store_true", help="lose one write on purpose, so that the run must fail")
parser.add_argument("--log", type=Path, help="keep the log of Zvonek's processes in this file")
arguments = parser.parse_args()

with (
    tempfile.TemporaryDirectory() as folder,
    closing(ChaosStage(Path(folder), arguments.seed, arguments.embedded)) as stage,
):
    stage.install.log_file = arguments.log or stage.install.log_file
    stage.play(arguments.messages, arguments.faults)
    if arguments.plant:
        stage.plant_a_lost_write()
    record = stage.finished_record()
    verdict = judge(record)
    print(f"faults: {dict(stage.faults)}", report(record, verdict, verdict.findings), sep="\n")
sys.exit(bool(verdict.findings))
