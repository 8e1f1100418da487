"""The JSON API under /api/v1, and its OpenAPI description."""

from apiflask import APIFlask

from dashboard.api import (
    alerts,
    batches,
    bounce_mail,
    brands,
    cancellations,
    categories,
    changes,
    channels,
    digests,
    docs,
    events,
    experiments,
    explain,
    goals,
    images,
    lists,
    messages,
    pauses,
    policy,
    preferences,
    receipts,
    recipients,
    replays,
    suppressions,
    template_files,
    templates,
    testing,
    topics,
    webhooks,
)
from dashboard.api.common import Error

BLUEPRINTS = [
    alerts.api,
    batches.api,
    bounce_mail.api,
    brands.api,
    cancellations.api,
    changes.api,
    categories.api,
    channels.api,
    digests.api,
    events.api,
    experiments.api,
    explain.api,
    goals.api,
    images.api,
    lists.api,
    messages.api,
    pauses.api,
    policy.api,
    preferences.api,
    receipts.api,
    recipients.api,
    replays.api,
    suppressions.api,
    template_files.api,
    templates.api,
    webhooks.api,
    testing.api,
    topics.api,
]


def register(app: APIFlask) -> None:
    app.security_schemes = {"key": {"type": "http", "scheme": "bearer"}}
    app.config.update(
        DESCRIPTION="Post an event; Zvonek tells the right people and accounts for every message.",
        OPENAPI_VERSION="3.1.0",
        VALIDATION_ERROR_SCHEMA=Error.model_json_schema(),
        HTTP_ERROR_SCHEMA=Error.model_json_schema(),
    )
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint, url_prefix="/api/v1")
    app.register_blueprint(docs.pages)
