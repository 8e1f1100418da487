"""Pages and endpoints for those who are not staff."""

from flask import Flask

from dashboard.public import health, images, inbox, mute, preferences, scripts, tracking, unsubscribe

BLUEPRINTS = [
    health.routes,
    images.routes,
    inbox.routes,
    mute.routes,
    preferences.routes,
    scripts.routes,
    tracking.routes,
    unsubscribe.routes,
]


def register(app: Flask) -> None:
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
