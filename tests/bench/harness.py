"""What a benchmark case is handed. Everything it opens is closed when the case ends."""

import statistics
import tempfile
import time
from contextlib import ExitStack, closing
from functools import cached_property

from pipeline.runtime.schema import migrate
from tests.bench.sink import Sink
from tests.e2e.install import Install
from tests.servers import Postgres, Redis
from tests.site import Site


class Bench:
    def __init__(self, full, rounds, beside=None):
        self.full, self.rounds, self._stack = full, rounds, ExitStack()
        self.beside = beside

    def keep(self, thing):
        return self._stack.enter_context(closing(thing))

    def close(self):
        self._stack.close()

    def folder(self):
        return self._stack.enter_context(tempfile.TemporaryDirectory(prefix="zvonek-bench"))

    @cached_property
    def postgres(self):
        return self.keep(Postgres(durable=True))

    def site(self, database="postgresql", **settings):
        """A migrated Site on a new database."""
        place = {"database_url": self.postgres.create_database()} if database == "postgresql" else {}
        site = Site(data_dir=self.folder(), **place, **settings)
        self.keep(site.service)
        migrate(site.db)
        return site

    def processes(self, site, rq=True):
        """An Install for starting real processes on a Site's database."""
        queue = {"redis_url": self.keep(Redis()).url} if rq else {}
        return self.keep(Install(self.folder(), **site.settings | queue))

    def served(self, program, **settings):
        """An Install of any release, on a new PostgreSQL database and Redis, with its web process started."""
        place = {"database_url": self.postgres.create_database(), "redis_url": self.keep(Redis()).url}
        install = self.keep(Install(self.folder(), program, **place, **settings))
        install.serve()
        return install

    def sink(self, latency=0.0):
        return self.keep(Sink(latency))

    def medians(self, *measures):
        """Runs the measures in turn, round after round, and returns the median of what each returns."""
        rounds = [[measure() for measure in measures] for _ in range(self.rounds)]
        return [statistics.median(column) for column in zip(*rounds, strict=True)]

    def report(self, what, figures, reach="", met=None):
        verdict = "" if met is None else f"  [reach: {reach}: {'met' if met else 'NOT MET'}]"
        print(f"  {what}: {figures}{verdict}", flush=True)


def seconds(action, repeat=1):
    began = time.perf_counter()
    for _ in range(repeat):
        action()
    return (time.perf_counter() - began) / repeat


def peak_megabytes(pid):
    with open(f"/proc/{pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024
