"""The application factory."""

import logging
import os
from datetime import timedelta
from typing import Any

from apiflask import APIFlask
from flask import Request, Response, request
from flask_wtf import CSRFProtect
from werkzeug.middleware.proxy_fix import ProxyFix
from werkzeug.routing import MapAdapter

from dashboard import admin, api, public, webhooks
from dashboard.auth import login
from dashboard.auth.totp_secrets import encrypt_under_present_key
from dashboard.web import formats, guards, path_values
from dashboard.web.errors import handle_errors
from dashboard.web.forms import submissions
from dashboard.web.headers import add_headers
from dashboard.web.json_body import CheckedRequest
from dashboard.web.routing import LazyRule
from dashboard.web.unread_body import discard_after_answering
from pipeline.authoring.publishing.upgrading import republish_outdated
from pipeline.base.logs import configure_logging
from pipeline.monitoring.monitor import AlertMonitor
from pipeline.providers.registry import load_settings
from pipeline.runtime.schema import migrate
from pipeline.runtime.service import Service

REQUEST_LIMIT = 5 * 2**20
HSTS = f"max-age={365 * 24 * 3600}"


class Application(APIFlask):
    url_rule_class = LazyRule

    def log_exception(self, exc_info: Any) -> None:
        """Names the route. Flask would log the path, which may hold an unsubscribe or password token."""
        self.logger.error("Exception on %s [%s]", request.url_rule, request.method, exc_info=exc_info)

    def create_url_adapter(self, request: Request | None) -> MapAdapter | None:
        adapter = super().create_url_adapter(request)
        if adapter and request and (path := path_values.path_to_match(request)):
            adapter.path_info = path
        return adapter


def create_app(service: Service | None = None) -> APIFlask:
    """Builds the app.

    Without a service, as under a WSGI server, it also reads the settings, migrates and runs alert checks.
    """
    if service is None:
        service = _service_from_settings()
        app = create_app(service)
        _start_monitor(service)
        return app
    app = Application("dashboard", title="Zvonek", version="1", spec_path=None, docs_path=None)
    app.request_class = CheckedRequest
    app.url_map.merge_slashes = False
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["zvonek"] = service
    app.config.update(
        SECRET_KEY=service.signing_keys[-1],
        SECRET_KEY_FALLBACKS=service.signing_keys[:-1],
        MAX_CONTENT_LENGTH=REQUEST_LIMIT,
        MAX_FORM_MEMORY_SIZE=REQUEST_LIMIT,
        PERMANENT_SESSION_LIFETIME=timedelta(hours=12),
        SESSION_COOKIE_NAME="zvonek_session",
        SESSION_COOKIE_SAMESITE="Lax",
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    if service.public_url.startswith("https:"):
        _insist_on_https(app)
    if hops := service.settings.trusted_proxies:
        # Each proxy adds to X-Forwarded-For, but replaces X-Forwarded-Proto.
        app.wsgi_app = ProxyFix(app.wsgi_app, x_for=hops, x_proto=1)  # type: ignore[method-assign]
    CSRFProtect(app)
    app.before_request(guards.enforce)
    app.after_request(add_headers)
    app.after_request(discard_after_answering)
    guards.public("styles and scripts")(app.view_functions["static"])
    handle_errors(app)
    for surface in (path_values, formats, submissions, login, api, webhooks, public, admin):
        surface.register(app)
    return app


def _insist_on_https(app: APIFlask) -> None:
    # A browser takes a cookie with this prefix only over https and from this very host, never from a sibling domain.
    app.config.update(SESSION_COOKIE_SECURE=True, SESSION_COOKIE_NAME="__Host-zvonek_session")

    @app.after_request
    def add_hsts(response: Response) -> Response:
        response.headers.setdefault("Strict-Transport-Security", HSTS)
        return response


def _start_monitor(service: Service) -> None:
    """Runs the alert checks in the process that loads the app, whether or not a request ever comes."""
    monitor = AlertMonitor(service)

    def stand_aside() -> None:
        monitor.stop()
        service.db.close()

    # A server may fork after loading the app, and its children must inherit no connection and no held lock.
    os.register_at_fork(before=stand_aside, after_in_parent=monitor.start)
    monitor.start()


def _service_from_settings() -> Service:
    configure_logging()
    settings = load_settings()
    settings.refuse_testing()
    service = Service(settings)
    migrate(service.db)
    for sentence in republish_outdated(service):
        logging.getLogger("zvonek").warning("%s", sentence)
    encrypt_under_present_key(service)
    service.db.close()
    if service.settings.redis_url:
        from pipeline.worker.runners.rq import Waker

        service.wake = Waker(service)
    return service
