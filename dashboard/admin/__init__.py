"""The staff screens."""

from flask import Flask
from flask_admin import Admin

from dashboard.admin import assets, brand_names, conditions, message_links, navigation, refreshing, timeline_words
from dashboard.admin.audience.broadcasts import BroadcastsView
from dashboard.admin.audience.categories import CategoriesView
from dashboard.admin.audience.imports import ImportsView
from dashboard.admin.audience.segments import SegmentsView
from dashboard.admin.audience.topics import TopicsView
from dashboard.admin.content import experiments, images
from dashboard.admin.content.blocks import BlocksView
from dashboard.admin.content.brands import BrandsView
from dashboard.admin.content.editor import EditorView
from dashboard.admin.content.experiments import ExperimentsView
from dashboard.admin.content.history import HistoryView
from dashboard.admin.content.images import ImagesView
from dashboard.admin.content.layouts import LayoutsView
from dashboard.admin.content.phrases import PhrasesView
from dashboard.admin.content.recipient_words import RecipientWordsView
from dashboard.admin.content.review import ReviewView
from dashboard.admin.content.templates import TemplatesView
from dashboard.admin.content.test_sends import TestSendsView
from dashboard.admin.content.timelines import TimelinesView
from dashboard.admin.content.translations import TranslationsView
from dashboard.admin.monitor import alerts, overview, pauses
from dashboard.admin.monitor.alerts import AlertsView
from dashboard.admin.monitor.failures import FailuresView
from dashboard.admin.monitor.health import HealthView
from dashboard.admin.monitor.overview import OverviewView
from dashboard.admin.monitor.pauses import PausesView
from dashboard.admin.settings.account import AccountView
from dashboard.admin.settings.audit import AuditView
from dashboard.admin.settings.keys import KeysView
from dashboard.admin.settings.policy import PolicyView
from dashboard.admin.settings.staff import StaffView
from dashboard.admin.settings.webhooks import WebhooksView
from dashboard.admin.support import people
from dashboard.admin.support.events import EventsView
from dashboard.admin.support.messages import MessagesView
from dashboard.admin.support.people import PeopleView
from dashboard.admin.support.suppressions import SuppressionsView

SCREENS = [
    HealthView,
    AlertsView,
    FailuresView,
    PausesView,
    PeopleView,
    MessagesView,
    EventsView,
    SuppressionsView,
    TemplatesView,
    TranslationsView,
    BlocksView,
    ImagesView,
    LayoutsView,
    BrandsView,
    ReviewView,
    BroadcastsView,
    TopicsView,
    CategoriesView,
    ImportsView,
    PolicyView,
    StaffView,
    KeysView,
    AuditView,
    SegmentsView,
    EditorView,
    TestSendsView,
    HistoryView,
    ExperimentsView,
    TimelinesView,
    PhrasesView,
    RecipientWordsView,
    WebhooksView,
    AccountView,
]
SET_UPS = [
    assets.set_up,
    brand_names.set_up,
    conditions.set_up,
    navigation.set_up,
    refreshing.set_up,
    message_links.set_up,
    experiments.set_up,
    images.set_up,
    alerts.set_up,
    overview.set_up,
    pauses.set_up,
    people.set_up,
    timeline_words.set_up,
]
"""Each adds routes or template globals that belong to no one screen."""


def register(app: Flask) -> None:
    admin = Admin(app, name="Zvonek", index_view=OverviewView())
    screens = {screen.slug: screen() for screen in SCREENS}
    admin.add_views(*screens.values())
    app.extensions["screens"] = screens
    for set_up in SET_UPS:
        set_up(app)
