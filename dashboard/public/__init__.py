"""Pages and endpoints for those who are not staff: the `routes` blueprint of every module here."""

from flask import Flask

from pipeline.discovery import declared_in


def register(app: Flask) -> None:
    for blueprint in declared_in(__name__, "routes"):
        app.register_blueprint(blueprint)
