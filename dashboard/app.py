"""The application factory."""

from datetime import timedelta

from apiflask import APIFlask
from flask_wtf import CSRFProtect

from dashboard import admin, api, formats, guards, public, webhooks
from dashboard.auth import login
from dashboard.errors import handle_errors
from dashboard.headers import add_headers
from dashboard.json_body import CheckedRequest
from pipeline.logs import configure_logging
from pipeline.schema import migrate
from pipeline.service import Service
from pipeline.settings import load_settings

REQUEST_LIMIT = 5 * 2**20


def create_app(service: Service | None = None) -> APIFlask:
    """Without a service, reads the settings and migrates, as a WSGI server needs it."""
    service = service or _service_from_settings()
    app = APIFlask("dashboard", title="Zvonek", version="1", spec_path=None, docs_path=None)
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
        SESSION_COOKIE_SECURE=service.public_url.startswith("https:"),
        WTF_CSRF_CHECK_DEFAULT=False,
        WTF_CSRF_TIME_LIMIT=None,
    )
    CSRFProtect(app)
    app.before_request(guards.enforce)
    app.after_request(add_headers)
    guards.public("styles and scripts")(app.view_functions["static"])
    handle_errors(app)
    for surface in (formats, login, api, webhooks, public, admin):
        surface.register(app)
    return app


def _service_from_settings() -> Service:
    configure_logging()
    service = Service(load_settings())
    migrate(service.db)
    # A server may fork after loading the app, and its children must not share a connection.
    service.db.close()
    if service.settings.redis_url:
        from pipeline.runners.rq import Waker

        service.wake = Waker(service)
    return service
