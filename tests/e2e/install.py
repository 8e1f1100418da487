"""Zvonek as real processes."""

import http.client
import json
import os
import signal
import subprocess
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace

from tests.caller import COMMON_SETTINGS, Caller
from tests.servers import eventually, free_port

ZVONEK = str(Path(sys.executable).with_name("zvonek"))


class Install(Caller):
    def __init__(self, folder, program=ZVONEK, **settings):
        self.folder, self.program, self.port, self.processes = Path(folder), program, free_port(), []
        self.log_file = self.folder / "log"
        self.url = f"http://127.0.0.1:{self.port}"
        self.settings = {"data_dir": self.folder / "data", "public_url": self.url, **COMMON_SETTINGS, **settings}

    @property
    def _place(self):
        ours = {f"ZVONEK_{name.upper()}": str(value) for name, value in self.settings.items()}
        return {"cwd": self.folder, "env": os.environ | ours}

    def run(self, *words, stdin=None):
        command = [self.program, *map(str, words)]
        return subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=180, **self._place)

    def start(self, *words, program=None):
        with open(self.log_file, "a") as log:
            command = [program or self.program, *map(str, words)]
            self.processes.append(subprocess.Popen(command, stdout=log, stderr=log, process_group=0, **self._place))
        return self.processes[-1]

    def serve(self, command="serve"):
        return self.until_healthy(self.start(command, "--port", self.port))

    def until_healthy(self, process):
        def is_healthy():
            assert process.poll() is None, self.log
            with suppress(OSError):
                return self.http("GET", "/healthz").status_code == 200

        eventually(is_healthy, 120)
        return process

    @property
    def log(self):
        return self.log_file.read_text()

    def signal(self, process, number):
        """To a process that this install started, and its children."""
        with suppress(ProcessLookupError):
            os.killpg(process.pid, number)

    def kill(self, process):
        self.signal(process, signal.SIGKILL)
        process.wait()
        self.processes.remove(process)

    def close(self):
        for process in list(self.processes):
            self.kill(process)

    @cached_property
    def key(self):
        return self.run("keys", "create", "tests").stdout.strip()

    def http(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            connection.request(method, path, body, headers or {})
            reply = connection.getresponse()
            text = reply.read().decode()
        finally:
            connection.close()
        is_json = text and "json" in reply.headers.get("Content-Type", "")
        return SimpleNamespace(status_code=reply.status, text=text, json=json.loads(text) if is_json else None)

    def api(self, method, path, body=None, headers=None):
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.http(method, f"/api/v1{path}", None if body is None else json.dumps(body), headers)

    def finished(self, event, seconds=120):
        eventually(lambda: self.ok("GET", f"/events/{event}")["done"], seconds)
        return self.counts(event)
