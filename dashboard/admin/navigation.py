"""The navigation: which screens form an entry, which of them are its tabs, and whose work comes first."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from flask import Flask, current_app, request, url_for

from dashboard.admin.content.brands import has_several_brands
from dashboard.admin.content.review import awaits_reader
from dashboard.web.context import member
from dashboard.web.home import home_url
from templates_store.base.models import DEFAULT_BRAND


@dataclass(frozen=True)
class Tab:
    """Shown to whoever may open `endpoint`, while it `is_needed`."""

    name: str
    endpoint: str
    is_needed: Callable[[], bool] = lambda: True
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def url(self) -> str:
        return url_for(self.endpoint, **self.arguments)

    def is_shown(self) -> bool:
        view: Any = current_app.view_functions[self.endpoint]
        return member().may(view.guard.needs) and self.is_needed()


@dataclass(frozen=True)
class Entry:
    """Leads to its first tab, and is marked on every page of its tabs' screens and of `other_screens`."""

    name: str
    icon: str
    tabs: tuple[Tab, ...]
    other_screens: tuple[str, ...] = ()

    @property
    def screens(self) -> set[str]:
        return {tab.endpoint.partition(".")[0] for tab in self.tabs} | set(self.other_screens)

    def shown_tabs(self) -> Iterator[Tab]:
        return (tab for tab in self.tabs if tab.is_shown())

    def url(self) -> str | None:
        """None if it has nothing for the reader."""
        return next((tab.url for tab in self.shown_tabs()), None)

    def tabs_on_page(self) -> list[Tab]:
        """Empty on a page below a tab, such as one topic's, and where there is nothing to choose between."""
        if len(self.tabs) == 1 or all(tab.endpoint != request.endpoint for tab in self.tabs):
            return []
        tabs = list(self.shown_tabs())
        return tabs if len(tabs) > 1 and any(tab.endpoint == request.endpoint for tab in tabs) else []


@dataclass(frozen=True)
class Section:
    heading: str
    entries: tuple[Entry, ...]
    role: str | None = None
    """Whose own work it is."""


def _single(name: str, icon: str, endpoint: str) -> Entry:
    return Entry(name, icon, (Tab(name, endpoint),))


TEMPLATES = Entry(
    "Templates",
    "file-text",
    (Tab("Templates", "templates.index"), Tab("Translations", "translations.index")),
    ("editor", "tests", "history", "experiments", "timelines"),
)
AUDIENCE = Entry(
    "Audience",
    "users",
    (
        Tab("Topics and segments", "topics.index"),
        Tab("Import and export", "imports.index"),
        Tab("Categories", "categories.index"),
    ),
    ("segments",),
)
DESIGN = Entry(
    "Design",
    "palette",
    (
        Tab("Brand", "brands.edit", lambda: not has_several_brands(), {"key": DEFAULT_BRAND}),
        Tab("Brands", "brands.index", has_several_brands),
        Tab("Layouts", "layouts.layouts"),
        Tab("Blocks", "blocks.index"),
        Tab("Images", "images.index"),
        Tab("Phrases", "phrases.index"),
        Tab("Recipients’ words", "words.show", arguments={"locale": "en"}),
    ),
)
PEOPLE = Entry("People", "user", (Tab("Search", "people.index"), Tab("Suppressions", "suppressions.index")))
MESSAGES = Entry("Messages", "mail", (Tab("Messages", "messages.index"), Tab("Events", "events.index")))
SETTINGS = Entry(
    "Settings",
    "settings",
    (
        Tab("Staff", "staff.index"),
        Tab("API keys", "keys.index"),
        Tab("Webhooks", "endpoints.index"),
        Tab("Policy", "policy.index"),
        Tab("Audit log", "audit.index"),
    ),
)
APPROVALS = Entry("Approvals", "shield-check", (Tab("Approvals", "review.index", awaits_reader),))
MONITORING = (
    _single("Health", "heart-pulse", "health_page.index"),
    _single("Alerts", "siren", "alerts.index"),
    _single("Failures", "circle-x", "failures.index"),
    _single("Pauses", "pause", "pauses.index"),
)
SECTIONS = (
    Section("", (_single("Overview", "layout-dashboard", "admin.index"), APPROVALS, SETTINGS), "admin"),
    Section("Content", (TEMPLATES, _single("Broadcasts", "megaphone", "broadcasts.index"), AUDIENCE, DESIGN), "editor"),
    Section("Support", (PEOPLE, MESSAGES), "support"),
    Section("On call", MONITORING, "oncall"),
)


def sections() -> list[Section]:
    """The sections of the reader's roles, and then in one section whatever else they may open."""
    if member().is_admin:
        return list(SECTIONS)
    own = [each for each in SECTIONS if each.role in member().staff.roles]
    rest = Section("More", tuple(entry for each in SECTIONS if each not in own for entry in each.entries))
    return [*own, rest] if len(own) != 1 else [Section("", own[0].entries), rest]


def entry_of(screen: str) -> Entry | None:
    return next((entry for each in SECTIONS for entry in each.entries if screen in entry.screens), None)


def set_up(app: Flask) -> None:
    app.jinja_env.globals.update(navigation_sections=sections, navigation_entry=entry_of, home_url=home_url)
