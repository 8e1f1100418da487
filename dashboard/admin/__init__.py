"""The staff screens, in the order of the side navigation."""

from flask import Flask
from flask_admin import Admin

from dashboard.admin import assets
from dashboard.admin.account import AccountView
from dashboard.admin.audit import AuditView
from dashboard.admin.events import EventsView
from dashboard.admin.keys import KeysView
from dashboard.admin.messages import MessagesView
from dashboard.admin.overview import OverviewView
from dashboard.admin.staff import StaffView
from dashboard.admin.suppressions import SuppressionsView
from dashboard.admin.templates import TemplatesView

SCREENS = [MessagesView, EventsView, SuppressionsView, TemplatesView, StaffView, KeysView, AuditView, AccountView]


def register(app: Flask) -> None:
    admin = Admin(app, name="Zvonek", index_view=OverviewView())
    for screen in SCREENS:
        admin.add_view(screen())
    app.register_blueprint(assets.routes)
