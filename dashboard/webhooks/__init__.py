"""Callbacks from providers, each guarded by its signature."""

from flask import Flask

from dashboard.webhooks import sendgrid


def register(app: Flask) -> None:
    sendgrid.register(app)
