"""Pages and endpoints for those who are not staff."""

from flask import Flask

from dashboard.public import health

BLUEPRINTS = [health.routes]


def register(app: Flask) -> None:
    for blueprint in BLUEPRINTS:
        app.register_blueprint(blueprint)
