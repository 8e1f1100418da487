"""`zvonek serve`: gunicorn, with the pipeline inside it when there is no Redis."""

from collections.abc import Callable
from typing import Any

from flask import Flask
from gunicorn.app.base import BaseApplication

from dashboard.app import create_app
from pipeline.runners.base import Runner
from pipeline.runners.embedded import EmbeddedRunner
from pipeline.runners.rq import Waker
from pipeline.service import Service

THREADS = 32


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, service: Service, host: str, port: int, prepare: Callable[[Flask], None] | None = None) -> None:
        """`prepare` runs in the serving process, where a thread that it starts will live."""
        self._service, self._prepare = service, prepare
        self._address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        self._runner: Runner | None = None
        # Built before the fork, so that a bad setting stops the start instead of a worker.
        self._app = create_app(service)
        service.db.close()
        super().__init__()

    def load_config(self) -> None:
        settings = self._service.settings
        options = {
            "bind": self._address,
            "workers": 1,
            "worker_class": "gthread",
            "threads": THREADS,
            "graceful_timeout": int(settings.provider_timeout.total_seconds() * 2) + 15,
            "control_socket_disable": True,
            "loglevel": "warning",
            "worker_exit": lambda arbiter, worker: self._drain(),
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        if self._prepare:
            self._prepare(self._app)
        if self._service.settings.redis_url:
            self._service.wake = Waker(self._service)
        else:
            self._runner = EmbeddedRunner(self._service)
            self._runner.start()
        return self._app

    def _drain(self) -> None:
        if self._runner:
            self._runner.stop()
