"""One-person events from 16 callers to an SMTP provider, on PostgreSQL and RQ, beside django-post_office.

Each side has one web process of gunicorn and one worker. Half of the people are new to Zvonek.
"""

import itertools
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from tests.bench.load import CONTENT, post_events
from tests.bench.statements import Statements
from tests.e2e.install import ZVONEK, Install
from tests.servers import eventually

CALLERS = 16


def run(bench):
    size, sink = 6400 if bench.full else 1600, bench.sink()
    sides = {"Zvonek": zvonek(bench, sink, ZVONEK), "django-post_office": post_office(bench, sink)}
    if bench.beside:
        sides["the other release"] = zvonek(bench, sink, bench.beside)
    measures = {name: Measure(bench, sink, *side) for name, side in sides.items()}
    for measure in measures.values():
        measure.rate(CALLERS * 10)
    rates = dict(zip(measures, bench.medians(*(partial(each.rate, size) for each in measures.values())), strict=True))
    for name, measure in measures.items():
        ratio = "" if name == "Zvonek" else f"; Zvonek is {rates['Zvonek'] / rates[name]:.2f} times as fast"
        bench.report(name, f"{rates[name]:.0f}/s, {measure.statements_each:.1f} statements an event{ratio}")


def zvonek(bench, sink, program):
    install = bench.served(program, **sink.settings("smtp"))
    install.start("worker")
    eventually(lambda: "Working" in install.log)
    return install, install.key, install.template(CONTENT)


def post_office(bench, sink):
    url = bench.postgres.create_database()
    install = bench.keep(Install(Path.cwd(), database_url=url, **sink.settings("smtp")))
    install.log_file = Path(bench.folder()) / "log"
    subprocess.run([sys.executable, "-m", "tests.bench.post_office", url, str(sink.smtp_port)], check=True)
    options = ["--threads", 32, "--bind", f"127.0.0.1:{install.port}", "--no-control-socket"]
    gunicorn = Path(ZVONEK).with_name("gunicorn")
    install.until_healthy(install.start(*options, "tests.bench.post_office_site", program=gunicorn))
    install.start("-m", "tests.bench.post_office_site", program=sys.executable)
    return install, "", "news"


class Measure:
    def __init__(self, bench, sink, install, key, template):
        self._sink, self._port, self._template, self._numbers = sink, install.port, template, itertools.count()
        self._key = key
        self.statements = bench.keep(Statements(install.settings["database_url"]))

    def rate(self, size):
        self._sink.reset()
        before, began = self.statements.total(), time.time()
        with ThreadPoolExecutor(CALLERS) as pool:
            list(pool.map(self._call, [size // CALLERS] * CALLERS))
        eventually(lambda: self._sink.count >= size, 600)
        self.statements_each = (self.statements.total() - before) / size
        return size / (self._sink.last_at - began)

    def _call(self, times):
        post_events(self._port, self._key, (self._next_body() for _ in range(times)))

    def _next_body(self):
        number = next(self._numbers)
        who = number if number % 2 else number // 2 | 1
        person = {"id": f"p{who}", "email": f"p{who}@example.com", "name": "Eva"}
        return json.dumps({"template": self._template, "to": [person], "data": {"order": number}})
