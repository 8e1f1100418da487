"""Functions that the publishing screens share."""

from typing import Any, cast, get_args

from flask import current_app, flash
from sqlalchemy import Connection

from dashboard.admin.content.reviewing.comparison import Side
from dashboard.admin.content.reviewing.findings import findings
from dashboard.admin.screen import Screen
from dashboard.web.context import service
from pipeline.authoring.publishing.candidates import Source, renderer_of
from templates_store.base.errors import NotFound
from templates_store.store.approvals import Pending
from templates_store.store.drafts import get_template


def render_under(screen: Screen, slug: str, page: str, /, **values: Any) -> str:
    """Renders a page with another screen's entry marked in the navigation."""
    parent: Screen = current_app.extensions["screens"][slug]
    return parent.render(f"admin/publishing/{page}.html", findings=findings, **values)


def source_of(text: str) -> Source:
    if text in get_args(Pending):
        return cast(Pending, text)
    if text.isdecimal() and len(text) < 10:
        return int(text)
    raise NotFound("There is no such version.")


def version_side(conn: Connection, key: str, number: int) -> Side:
    renderer = renderer_of(conn, key, number, "", "")
    return Side(key, number, f"Version {number}", renderer.document, renderer.compiled, renderer.brand)


def flash_published(key: str, number: int, source: Source) -> None:
    with service().db.read() as conn:
        is_archived = get_template(conn, key).archived_at is not None
    what = f"Version {number}, a copy of version {source}," if isinstance(source, int) else f"Version {number}"
    if is_archived:
        flash(
            f"{what} is published, but the template is archived: its events are refused until you restore it.", "warn"
        )
    else:
        flash(f"{what} is live." + ("" if source == "draft" else " The draft is as you left it."), "good")
