"""`make soak ARGS="--minutes 5 --embedded"`: steady mixed traffic without faults. Nothing may grow, or be lost."""

import argparse
import http.client
import os
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from random import Random

from sqlalchemy import func, select, text

from pipeline.models.messages import Message
from tests.chaos.app import MESSAGES_IN_A_ROUND
from tests.chaos.flatness import WINDOWS, Samples
from tests.chaos.judge import judge, report
from tests.chaos.stage import Stage
from tests.chaos.traffic import Crowd

PEOPLE, READERS, STREAMS = 2000, 500, 10
SCENES_IN_A_ROUND = 17
PAGES = (
    *("/admin/", "/admin/messages/", "/admin/events/", "/admin/templates/", "/admin/health/", "/admin/alerts/"),
    *("/admin/suppressions/", "/admin/people/?q=p7", "/admin/failures/", "/admin/endpoints/app"),
)
CONNECTIONS = text("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()")
NEEDS_A_FAULT = "failed over"


class SoakStage(Stage):
    def __init__(self, folder, embedded, seconds):
        # Short enough that the purge is in its stride when the warm-up ends.
        self.seconds, self.retention = seconds, max(int(seconds / WINDOWS / 2), 20)
        super().__init__(folder, embedded, retention=f"{self.retention}s")
        self._over, self._scenes, self._pages_seen, self._streamed = threading.Event(), [], 0, []

    def play(self, seed, rate):
        self.start(Crowd(PEOPLE, READERS))
        self._cookie = {
            "Cookie": f"zvonek_session={self.site.staff('admin').client.get_cookie('zvonek_session').value}"
        }
        self.samples, self._first_processes = Samples(time.time(), self.seconds), self._processes()
        spent = self._processor_seconds()
        duties = [
            (MESSAGES_IN_A_ROUND / SCENES_IN_A_ROUND / rate, self._play_a_scene),
            (min(self.seconds / WINDOWS, 100), self.app.send_news),
            (0.5, partial(self.app.send, "code", size=1)),
            (2, self.app.report_receipts),
            (3, self._view_a_page),
            (2, self._sample),
            (self.retention / 3, lambda chance: self.record.copy_rows(self.site.db)),
            *[(1, self._listen)] * STREAMS,
        ]
        with ThreadPoolExecutor(len(duties)) as pool:
            running = [pool.submit(self._repeat, *duty, Random(f"{seed} {at}")) for at, duty in enumerate(duties)]
            try:
                wait(running, self.seconds, FIRST_EXCEPTION)
                self.cores = (self._processor_seconds() - spent) / self.seconds
            finally:
                self._over.set()
            for each in running:
                each.result()
        self.record.copy_rows(self.site.db)
        self.settle()

    def _repeat(self, period, duty, chance):
        due = time.monotonic()
        while not self._over.wait(due - time.monotonic()):
            duty(chance)
            due = max(due + period, time.monotonic())

    def _play_a_scene(self, chance):
        self._scenes = self._scenes or self.app.round(chance)
        self._scenes.pop(0)()

    def _view_a_page(self, chance):
        began, path = time.time(), PAGES[self._pages_seen % len(PAGES)]
        assert (status := self.install.http("GET", path, headers=self._cookie).status_code) == 200, f"{path}: {status}"
        self.samples.add("a dashboard page", "ms", began, (time.time() - began) * 1000)
        self._pages_seen += 1

    def _listen(self, chance):
        """A bell that stays open for about a minute."""
        token = self.app.api("POST", f"/recipients/{chance.choice(self.app.crowd.people)}/inbox-token")["token"]
        until = time.monotonic() + chance.uniform(30, 90)
        with closing(http.client.HTTPConnection("127.0.0.1", self.install.port, timeout=60)) as connection:
            connection.request("GET", "/inbox/v1/stream", headers={"Authorization": f"Bearer {token}"})
            with connection.getresponse() as stream:
                assert stream.status == 200, stream.status
                while not self._over.is_set() and time.monotonic() < until and (line := stream.readline()):
                    if line.startswith(b"event:"):
                        self._streamed.append(line)

    def _processes(self):
        (web,) = Path(f"/proc/{self.web.pid}/task/{self.web.pid}/children").read_text().split()
        workers = {f"worker {number}": each.pid for number, each in enumerate(self.workers, 1)}
        return {"gunicorn": self.web.pid, "web process": int(web), **workers}

    def _processor_seconds(self):
        """Of Zvonek's processes and this one, without PostgreSQL and Redis."""
        pids = (*self._processes().values(), os.getpid())
        fields = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
        return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")

    def _sample(self, chance):
        now, processes, held = time.time(), self._processes(), Counter()
        assert processes == self._first_processes, "the web process was restarted"
        for name, pid in processes.items():
            status = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
            self.samples.add(name, "MB", now, int(status["VmRSS"].split()[0]) / 1024)
            # The webhook's threads and sockets move from one worker to the other.
            group = "both workers" if name.startswith("worker") else name
            held.update({(group, "threads"): int(status["Threads"]), (group, "open files"): len(_open_files(pid))})
        for (group, unit), count in held.items():
            self.samples.add(group, unit, now, count)
        with self.site.db.read() as conn:
            self.samples.add("database", "messages", now, conn.scalar(select(func.count()).select_from(Message)))
            if self.embedded:
                connections = sum(each.endswith("-wal") for each in _open_files(processes["web process"]))
            else:
                connections = conn.scalar(CONNECTIONS)
                self.samples.add("Redis", "connections", now, self.redis.client.info("clients")["connected_clients"])
                self.samples.add("Redis", "MB", now, self.redis.client.info("memory")["used_memory"] / 2**20)
        self.samples.add("database", "connections", now, connections)

    def add_latencies(self):
        """Of the one-person events that nothing may delay: no cap, digest or follow-up applies to them."""
        calls = [each for each in self.record.calls.values() if each.template == "code" and not each.in_batch]
        single = {each.n: each for each in calls if len(each.to) == 1}
        for call in single.values():
            self.samples.add("POST /events", "ms", call.began, (call.answered - call.began) * 1000)
        for arrival in self.record.arrivals:
            if call := single.get(arrival.n):
                self.samples.add("from the call to the provider", "ms", call.began, (arrival.at - call.began) * 1000)

    def own_counts(self):
        with self.site.db.read() as conn:
            purged = len(self.record.messages) - conn.scalar(select(func.count()).select_from(Message))
        items = sum(b"item" in line for line in self._streamed)
        return {"pages viewed": self._pages_seen, "items heard in streams": items, "messages purged": purged}


def _open_files(pid):
    names = []
    for link in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            names.append(os.readlink(link))
    return names


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--rate", type=float, default=15, help="messages a second in the scenes; others come on top")
    parser.add_argument("--embedded", action="store_true", help="SQLite and one process, instead of PostgreSQL and RQ")
    parser.add_argument("--log", type=Path, help="keep the log of Zvonek's processes in this file")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(SoakStage(Path(folder), arguments.embedded, arguments.minutes * 60)) as stage,
    ):
        stage.install.log_file = arguments.log or stage.install.log_file
        stage.play(arguments.seed, arguments.rate)
        stage.add_latencies()
        record, counts = stage.finished_record(), stage.own_counts()
        verdict = judge(record)
        findings = stage.samples.findings() + [each for each in verdict.findings if not each.endswith(NEEDS_A_FAULT)]
        findings += [f"never happened: {name}" for name, count in counts.items() if not count]
        print(stage.samples.table(), f"cores used, apart from PostgreSQL and Redis: {stage.cores:.2f}", sep="\n")
        print(*(f"{name}: {count}" for name, count in counts.items()), report(record, verdict, findings), sep="\n")
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
