"""Callbacks from providers, each guarded by its signature. Every module here has a `set_up(app)`."""

from flask import Flask

from pipeline.discovery import declared_in


def register(app: Flask) -> None:
    for set_up in declared_in(__name__, "set_up"):
        set_up(app)
