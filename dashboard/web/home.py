"""Where a member of staff starts: at their own work."""

from flask import url_for

from dashboard.web.context import member

HOMES = {"admin": "admin.index", "editor": "templates.index", "support": "people.index", "oncall": "health_page.index"}
"""In the order of the navigation, which decides for somebody with several roles."""


def home_url() -> str:
    return url_for(next((home for role, home in HOMES.items() if role in member().staff.roles), "admin.index"))
