"""A private PostgreSQL, PgBouncer and Redis on loopback."""

import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import redis

from tests.programs import require


def free_port():
    """Leaves the port in TIME_WAIT. For a minute a server can ask for it, but the system offers it to nobody else."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return server.getsockname()[1]


def eventually(check, seconds=60):
    """Waits for a condition. The limit is generous because it only ends a test that has already failed."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(0.05)
    return result


class Postgres:
    def __init__(self, durable=False):
        self.programs, self.port, self.folder = require("postgresql"), free_port(), tempfile.mkdtemp(prefix="zvonek-pg")
        self.options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -N 300"
        self.options += " -c shared_preload_libraries=pg_stat_statements" if durable else " -F"
        self._numbers = itertools.count()
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._run("initdb", "--pgdata=data", "--auth=trust", "--username=zvonek", "--encoding=UTF8", "--no-sync")
        self.start()

    def _run(self, program, *arguments):
        command = [os.path.join(self.programs, program), *arguments]
        subprocess.run(command, cwd=self.folder, user=self._user, check=True, stdout=subprocess.DEVNULL)

    def start(self):
        self._run("pg_ctl", "start", "--pgdata=data", "--log=log", "--wait", f"--options={self.options}")

    def stop(self):
        self._run("pg_ctl", "stop", "--pgdata=data", "--mode=immediate")

    def url(self, name):
        return f"postgresql://zvonek@127.0.0.1:{self.port}/{name}"

    def create_database(self, like=None):
        name = f"db{next(self._numbers)}"
        self._execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2] if like else 'template1'}")
        return self.url(name)

    def drop_database(self, url):
        self._execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def _execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)


class PgBouncer:
    """In transaction mode. It hands its server connections out in turn, so a client seldom gets the same one twice."""

    def __init__(self, postgres):
        program, self.port = require("pgbouncer"), free_port()
        self.folder = Path(tempfile.mkdtemp(prefix="zvonek-pgbouncer"))
        (self.folder / "pgbouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=zvonek\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\nserver_round_robin = 1\nmax_client_conn = 200\n"
        )
        # It refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        self._process = subprocess.Popen([program, "--quiet", "pgbouncer.ini"], cwd=self.folder, user=user)
        eventually(lambda: is_listening(self.port))

    def url_for(self, direct_url):
        return f"postgresql://zvonek@127.0.0.1:{self.port}/{direct_url.rpartition('/')[2]}"

    def close(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder)


class Redis:
    def __init__(self):
        self.program, self.port = require("redis-server"), free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url, socket_timeout=5)
        self.start()

    def start(self):
        command = [self.program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._process = subprocess.Popen(command, cwd=tempfile.gettempdir(), stdout=subprocess.DEVNULL)
        eventually(lambda: is_listening(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()

    close = stop


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
