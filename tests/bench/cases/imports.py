"""Time and peak memory of `zvonek recipients import` as the file grows tenfold, on both databases."""

import sqlite3
import time
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

import psycopg

from tests.bench.customers import write_customers
from tests.bench.harness import peak_megabytes
from tests.e2e.install import ZVONEK, Install


def run(bench):
    small, large = (Customers(bench, size) for size in ((100_000, 1_000_000) if bench.full else (2_000, 20_000)))
    sides = {"sqlite": (ZVONEK, "sqlite"), "postgresql": (ZVONEK, "postgresql")}
    short = {name: small.seconds(name, *side) for name, side in sides.items()}
    if bench.beside:
        sides["postgresql, the other release"] = (bench.beside, "postgresql")
    measures = (partial(large.seconds, name, *side) for name, side in sides.items())
    long = dict(zip(sides, bench.medians(*measures), strict=True))
    for name in short:
        growth, peak = long[name] / short[name], large.peaks[name]
        bench.report(f"time, {name}", f"{long[name]:.1f} s, {growth:.1f} times", "at most 12", growth <= 12)
        bench.report(f"memory, {name}", f"{peak:.0f} MB", "under 300 MB", peak < 300)
    ratio = long["sqlite"] / long["postgresql"]
    bench.report("postgresql beside sqlite", f"{ratio:.2f} times as fast", "1", ratio >= 1)
    if bench.beside:
        ratio = long["postgresql, the other release"] / long["postgresql"]
        bench.report("postgresql beside the other release", f"{ratio:.2f} times as fast", "3", ratio >= 3)


class Customers:
    def __init__(self, bench, size):
        self._bench, self._size, self._file = bench, size, Path(bench.folder(), "customers.csv")
        self._sound = write_customers(self._file, size)
        self.peaks = {}

    def seconds(self, name, program, database):
        """Imports the file into a new install."""
        place = {"database_url": self._bench.postgres.create_database()} if database == "postgresql" else {}
        with closing(Install(self._bench.folder(), program, **place)) as install:
            assert install.run("migrate").returncode == 0
            began, peak = time.perf_counter(), 0
            process = install.start("recipients", "import", self._file, "--topic", "all")
            while process.poll() is None:
                # A process that has just ended has no figure.
                with suppress(StopIteration, OSError):
                    peak = peak_megabytes(process.pid)
                time.sleep(0.05)
            seconds = time.perf_counter() - began
            assert members(install) == self._sound, install.log[-2000:]
        self.peaks[name] = max(peak, self.peaks.get(name, 0))
        self._bench.report(f"{self._size:,} rows, {name}", f"{seconds:.1f} s, {peak:.0f} MB")
        return seconds


def members(install):
    url = install.settings.get("database_url")
    with closing(psycopg.connect(url) if url else sqlite3.connect(install.settings["data_dir"] / "zvonek.db")) as conn:
        return conn.execute("SELECT count(*) FROM topic_members").fetchone()[0]
