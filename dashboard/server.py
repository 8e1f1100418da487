"""`zvonek serve`: gunicorn, with the pipeline inside it when there is no Redis."""

import math
import signal
from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from dashboard.app import create_app
from dashboard.auth.totp_secrets import encrypt_under_present_key
from dashboard.web.gunicorn_worker import Worker
from pipeline.base.settings import BadSetting
from pipeline.inbox.hub import hub_of
from pipeline.monitoring.monitor import AlertMonitor
from pipeline.runtime.service import Service
from pipeline.testing.runner import PausableRunner
from pipeline.worker.runners.base import Runner
from pipeline.worker.runners.embedded import EmbeddedRunner

REQUEST_THREADS = 32
IDLE_CONNECTIONS = 1000


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, service: Service, host: str, port: int, prepare: Callable[[Flask], None] | None = None) -> None:
        """`prepare` runs in the serving process, where a thread that it starts will live."""
        if service.settings.web_processes > 1 and not service.settings.redis_url:
            raise BadSetting("ZVONEK_WEB_PROCESSES: more than one needs ZVONEK_REDIS_URL and separate workers")
        self._service, self._prepare = service, prepare
        self._address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self.read_timeout = service.settings.read_timeout.total_seconds()
        self._runner: Runner | None = None
        self._monitor = AlertMonitor(service)
        encrypt_under_present_key(service)
        # Built before the fork, so that a bad setting stops the start instead of a worker.
        self._app = create_app(service)
        service.db.close()
        super().__init__()

    def load_config(self) -> None:
        settings = self._service.settings
        # An inbox stream keeps its thread for as long as it is open.
        threads = REQUEST_THREADS + settings.inbox_streams
        options = {
            "bind": self._address,
            "workers": settings.web_processes,
            "worker_class": Worker,
            "threads": threads,
            "worker_connections": threads + IDLE_CONNECTIONS,
            "keepalive": math.ceil(settings.keep_alive.total_seconds()),
            "graceful_timeout": int(settings.provider_timeout.total_seconds() * 2) + 15,
            # It would write to the socket past the limits of `ImpatientSocket`.
            "sendfile": False,
            "control_socket_disable": True,
            "loglevel": "warning",
            "on_starting": _log_as_we_do,
            "post_worker_init": lambda worker: self._stop_on_sigterm(worker),
            "worker_exit": lambda arbiter, worker: self._drain(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        if self._prepare:
            self._prepare(self._app)
        if self._service.settings.redis_url:
            from pipeline.worker.runners.rq import Waker

            self._service.wake = Waker(self._service)
            self._monitor.start()
        else:
            # The runner's periodic jobs include the alert checks.
            self._runner = (PausableRunner if self._service.settings.testing else EmbeddedRunner)(self._service)
            self._runner.start()
        return self._app

    def _stop_on_sigterm(self, worker: Any) -> None:
        """Stops claiming at once on SIGTERM. gunicorn first waits for its connections, then kills sends still in
        flight.
        """
        hub_of(self._service).is_serving = lambda: worker.alive

        def handle(number: int, frame: Any) -> None:
            if self._runner:
                self._runner.stopping.set()
            worker.handle_exit(number, frame)
            worker.method_queue.defer(_expire_unused_connections, worker)

        signal.signal(signal.SIGTERM, handle)
        signal.siginterrupt(signal.SIGTERM, False)

    def _drain(self) -> None:
        self._monitor.stop()
        if self._runner:
            self._runner.stop()


def _expire_unused_connections(worker: Any) -> None:
    """Load balancers open connections ahead of need. A stopping gunicorn would wait the whole keep-alive for those."""
    for connection in worker.pending_conns:
        connection.timeout = 0


def _log_as_we_do(arbiter: Any) -> None:
    arbiter.log.error_log.handlers.clear()
    arbiter.log.error_log.propagate = True
