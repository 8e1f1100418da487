"""What the screens of the brand, the layouts and the phrases have in common: saving, and whom a change reaches."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from flask import Response, flash, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from pydantic import BaseModel, ValidationError
from sqlalchemy import Connection

from dashboard.admin.content.reviewing.findings import findings
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields, show_once, shown_once
from dashboard.web.forms.kept import Kept, way_back
from dashboard.web.forms.problems import sentence
from dashboard.web.headers import sandboxed
from pipeline.authoring.editing import part_changes
from pipeline.authoring.editing.block_translations import confirm_translation
from pipeline.authoring.editing.part_changes import BrandChange, PartChange
from pipeline.authoring.publishing.shared_changes import RepublishEffect, WouldBreak, change_shared
from pipeline.base.words import count_of
from templates_store.base.errors import BrokenTemplate, Conflict, Invalid, Problem
from templates_store.base.orm import Json
from templates_store.documents.shared import Shared, SharedChange, fingerprint, load_shared
from templates_store.rendering.previews import preview_layout
from templates_store.store.drafts import template_names
from templates_store.store.versions import live_copies

Model = TypeVar("Model", bound=BaseModel)
MOST_NAMED = 10


class RemovalForm(Form):
    seen = fields.Hidden()


def parsed(model: type[Model], values: Mapping[str, Any]) -> Model:
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise Invalid.of(error) from None


def present_parts() -> Shared:
    with service().db.read() as conn:
        return load_shared(conn)


def behind(conn: Connection) -> dict[str, str]:
    """The names of the live templates that still send with an older layout or phrase, by key."""
    names, shared = template_names(conn), load_shared(conn)
    return {key: names[key] for key, copies in live_copies(conn).items() if not copies.is_within(shared)}


def form_context(reach: SharedChange, shared: Shared) -> Json:
    """What a part's page shows around its form. `reach` is any change of that part."""
    with service().db.read() as conn:
        names = template_names(conn)
        unsaved = part_changes.unsaved_change(conn, reach.names()[0])
        reached = {key: copies for key, copies in live_copies(conn).items() if reach.touches(copies)}
    return {
        "users": {key: names[key] for key in reached},
        "lagging": {key: names[key] for key, copies in reached.items() if not copies.is_within(shared)},
        "unsaved": unsaved,
        "broken": would_break(),
        "seen": fingerprint(reach.before(shared).as_shared()),
    }


def would_break() -> list[tuple[str, list[Problem]]]:
    """The templates that kept the last change from being saved."""
    return read_broken(shown_once("broken") or [])


def read_broken(stored: list[tuple[str, list[Json]]]) -> list[tuple[str, list[Problem]]]:
    return [(name, [Problem(**each) for each in problems]) for name, problems in stored]


@contextmanager
def naming_the_broken() -> Iterator[None]:
    try:
        yield
    except WouldBreak as refusal:
        show_once("broken", [part_changes.plainly(each) for each in refusal.broken])
        raise Invalid(
            f"Nothing was changed, because this would break {listed([each.name for each in refusal.broken])}."
        ) from None


def as_task(wanted: PartChange | BrandChange, done: str, next_url: str) -> ResponseReturnValue | None:
    """Starts a task if the change reaches many templates, and leads to its page. None if it can be saved at once."""
    if (total := part_changes.templates_to_check(service(), wanted)) <= part_changes.MOST_AT_ONCE:
        return None
    shown = {"done": done, "next": next_url, "form": way_back(Kept.of_request())}
    task_id = part_changes.start_change(service(), wanted, total, actor(), as_admin=member().is_admin, shown=shown)
    return redirect(url_for("layouts.change", task_id=task_id), 303)


def save_change(
    change: SharedChange,
    based_on: Shared,
    next_url: str,
    done: str = "Saved",
    confirms: tuple[str, str, str] | None = None,
) -> ResponseReturnValue:
    """Saves a change, republishes, and flashes the result; or hands all that to a task."""
    wanted = PartChange(change=change, based_on=change.before(based_on).as_shared(), confirms=confirms)
    if progress := as_task(wanted, done, next_url):
        return progress
    with naming_the_broken():
        effects = change_shared(service(), change, actor(), as_admin=member().is_admin, based_on=based_on)
    if confirms:
        with service().db.write() as conn:
            confirm_translation(conn, *confirms, actor())
    flash_effects(done, effects)
    return redirect(next_url, 303)


def layout_preview(key: str, shared: Callable[[], Shared]) -> Response:
    """A layout around made-up content, or what is wrong with the parts."""
    try:
        return sandboxed(preview_layout(key, shared()))
    except BrokenTemplate as refusal:
        problems = list(refusal.problems)
    except Invalid as refusal:
        problems = [Problem(sentence(texts[0])) for texts in refusal.detail.values()] or [Problem(refusal.message)]
    return sandboxed(render_template("admin/publishing/no_preview.html", found=findings(problems)))


def remove_part(change: SharedChange, is_built_in: bool, next_url: str) -> ResponseReturnValue:
    form, shared = RemovalForm.submitted(), present_parts()
    if (saved := change.before(shared).as_shared()) == Shared():
        flash("Somebody has deleted it already.", "info")
        return redirect(next_url, 303)
    if form.seen.data != fingerprint(saved):
        raise Conflict("Somebody changed this after you opened the page. Look at it before you go on.")
    return save_change(change, shared, next_url, "Reset" if is_built_in else "Deleted")


def flash_effects(done: str, effects: list[RepublishEffect]) -> None:
    count = len({effect.key for effect in effects if effect.outcome == "republished"})
    flash(f"{done}, and {count_of(count, 'template')} republished." if count else f"{done}.", "good")
    if waiting := [effect.name for effect in effects if effect.outcome == "needs_admin"]:
        flash(f"Templates with secrets change once an admin approves. We have asked for: {listed(waiting)}.", "info")


def listed(names: list[str]) -> str:
    return ", ".join(names[:MOST_NAMED]) + (f" and {len(names) - MOST_NAMED} more" if names[MOST_NAMED:] else "")
