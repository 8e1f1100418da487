"""Runs `zvonek migrate`, and watches from outside what it costs and whom it holds up."""

import itertools
import os
import sqlite3
import subprocess
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from pathlib import Path

import psycopg

from tests.bench.harness import peak_megabytes

PROBES = {"a reader": "SELECT id FROM messages LIMIT 1", "a writer": "DELETE FROM topic_members WHERE topic_key = ''"}
_LOCKS = """SELECT mode, relname FROM pg_locks JOIN pg_class ON pg_class.oid = relation
    WHERE granted AND pid <> pg_backend_pid() AND relkind = 'r' AND relnamespace = 'public'::regnamespace
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


class SqliteWatch:
    def __init__(self, folder):
        self.folder, self.conn = Path(folder), sqlite3.connect(Path(folder, "zvonek.db"), 0.05, isolation_level=None)

    def size(self):
        return sum(path.stat().st_size for path in self.folder.glob("zvonek.db*"))

    def locks(self):
        return []

    def is_blocked(self, statement):
        try:
            self.conn.execute(statement).fetchall()
        except sqlite3.OperationalError as error:
            assert error.sqlite_errorname.startswith("SQLITE_BUSY"), error
            return True
        return False


class PostgresWatch:
    def __init__(self, url):
        self.conn = psycopg.connect(url, autocommit=True, options="-c lock_timeout=50ms", prepare_threshold=None)

    def size(self):
        return self.conn.execute("SELECT pg_database_size(current_database())").fetchone()[0]

    def logged(self):
        return int(self.conn.execute("SELECT pg_current_wal_lsn() - '0/0'").fetchone()[0])

    def locks(self):
        return self.conn.execute(_LOCKS).fetchall()

    def is_blocked(self, statement):
        try:
            self.conn.execute(statement)
        except psycopg.errors.LockNotAvailable:
            return True
        return False


def start_upgrade(install):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = subprocess.Popen([install.program, "migrate"], process_group=0, **pipes, **install._place)
    install.processes.append(process)
    return process


def kill_upgrade(install, at, after=0.0):
    """Kills it once it has said a line that starts with `at`."""
    process = start_upgrade(install)
    with process.stdout as lines:
        assert any(line.startswith(at) for line in lines), f"it never said {at}"
        time.sleep(after)
        install.kill(process)


class WatchedUpgrade:
    def __init__(self, install, watch):
        self.said, self.locks, self.blocked = [], defaultdict(set), dict.fromkeys(PROBES, 0.0)
        self.memory = self.peak_size = 0
        began, process = time.monotonic(), start_upgrade(install)
        listener = threading.Thread(target=lambda: self.said.extend((time.monotonic(), x) for x in process.stdout))
        listener.start()
        while listener.is_alive():
            self._sample(watch, process)
        self.seconds = time.monotonic() - began
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode, self.cpu_seconds = status, usage.ru_utime + usage.ru_stime
        install.processes.remove(process)
        with closing(process.stdout):
            assert status == 0, self.said

    def _sample(self, watch, process):
        began = time.monotonic()
        # A process that has just ended has no memory, and takes its write-ahead log along.
        with suppress(StopIteration, FileNotFoundError):
            self.memory = max(self.memory, peak_megabytes(process.pid))
            self.peak_size = max(self.peak_size, watch.size())
        for mode, table in watch.locks():
            self.locks[mode].add(table)
        blocked = [who for who, statement in PROBES.items() if watch.is_blocked(statement)]
        time.sleep(0.1)
        for who in blocked:
            self.blocked[who] += time.monotonic() - began

    def slowest_steps(self, count):
        steps = [(ended - began, line.strip()) for (began, line), (ended, _) in itertools.pairwise(self.said)]
        return sorted(steps, reverse=True)[:count]
