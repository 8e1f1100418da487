"""The JSON API under /api/v1: the `api` blueprint of every module here, and their description."""

from apiflask import APIFlask

from dashboard.api import docs
from dashboard.api.common import Error
from pipeline.discovery import declared_in


def register(app: APIFlask) -> None:
    app.security_schemes = {"key": {"type": "http", "scheme": "bearer"}}
    app.config.update(
        DESCRIPTION="Post an event; Zvonek tells the right people and accounts for every message.",
        OPENAPI_VERSION="3.1.0",
        VALIDATION_ERROR_SCHEMA=Error.model_json_schema(),
        HTTP_ERROR_SCHEMA=Error.model_json_schema(),
    )
    for blueprint in declared_in(__name__, "api"):
        app.register_blueprint(blueprint, url_prefix="/api/v1")
    app.register_blueprint(docs.pages)
