"""Saves a layout, block, phrase or brand that many templates use, as a task with progress.

Nothing is written until every template has passed. The task then saves all in one transaction, which refuses if a
template or the part is no longer what was checked. A task that is taken over checks from the start.
"""

import time
from dataclasses import asdict

from pydantic import BaseModel
from sqlalchemy import Connection, select

from pipeline.authoring.editing.block_translations import confirm_translation
from pipeline.authoring.publishing.brand_changes import BrandRelease, prepare_brand
from pipeline.authoring.publishing.shared_changes import RepublishEffect, SharedRelease, WouldBreak
from pipeline.base.words import count_of
from pipeline.models.operations import Task
from pipeline.runtime.service import Service
from pipeline.runtime.tasks import TaskRun, start_task
from templates_store.base.errors import Conflict, Invalid, Problem
from templates_store.base.orm import Json, rows
from templates_store.documents.brand import Brand
from templates_store.documents.shared import Shared, SharedChange

CHANGING = "change_part"
MOST_AT_ONCE = 30
"""A change that reaches no more templates than this is checked within the request."""
ROUNDS = 3
MOST_SHOWN = 50


class PartChange(BaseModel):
    change: SharedChange
    based_on: Shared
    confirms: tuple[str, str, str] | None = None
    """The block, locale and source text of a translation that is current once this is saved."""

    def names(self) -> list[str]:
        return self.change.names()

    def release(self, conn: Connection, as_admin: bool) -> SharedRelease:
        release = SharedRelease(conn, self.change, based_on=self.based_on, defer=True)
        release.require_unchanged(conn)
        return release


class BrandChange(BaseModel):
    key: str
    brand: Brand
    based_on: int

    def names(self) -> list[str]:
        return [f"the brand {self.key}"]

    def release(self, conn: Connection, as_admin: bool) -> BrandRelease:
        return prepare_brand(conn, self.key, self.brand, as_admin=as_admin, based_on=self.based_on, defer=True)


def templates_to_check(service: Service, wanted: PartChange | BrandChange) -> int:
    """Also refuses a part that is wrong in itself."""
    with service.db.read() as conn:
        if isinstance(wanted, BrandChange):
            return len(BrandRelease(conn, {wanted.key: wanted.brand}, defer=True).keys)
        return len(SharedRelease(conn, wanted.change, defer=True).keys)


def start_change(
    service: Service, wanted: PartChange | BrandChange, total: int, actor: str, *, as_admin: bool, shown: Json
) -> str:
    """`shown` is kept in the task's state for its page."""
    kind = "brand" if isinstance(wanted, BrandChange) else "parts"
    state = {kind: wanted.model_dump(mode="json", by_alias=True), "names": wanted.names(), "as_admin": as_admin}
    with service.db.write() as conn:
        task_id = start_task(conn, CHANGING, state | shown, actor, total)
    service.wake(CHANGING)
    return task_id


def unsaved_change(conn: Connection, name: str) -> Task | None:
    """The latest change of this part, if it is recent and is being checked or was refused."""
    recent = rows(conn, select(Task).where(Task.kind == CHANGING).order_by(Task.id.desc()).limit(10))
    task = next((each for each in recent if name in each.state["names"]), None)
    return task if task and task.status in ("running", "failed") and "saved" not in task.state else None


def run_change(run: TaskRun) -> None:
    if "saved" in run.state:
        return
    state, as_admin = run.state, run.state["as_admin"]
    wanted = BrandChange.model_validate(state["brand"]) if "brand" in state else PartChange(**state["parts"])
    for rounds_left in reversed(range(ROUNDS)):
        with run.service.db.read() as conn:
            release = wanted.release(conn, as_admin)
        _check(run, release)
        try:
            _save(run, wanted, release)
            return
        except Conflict:
            # Somebody has published meanwhile, which is no reason to make this person start again.
            if not rounds_left:
                raise


def _check(run: TaskRun, release: SharedRelease | BrandRelease) -> None:
    for done, key in enumerate(release.keys):
        with run.step():
            run.progress, run.total = done, len(release.keys)
        renewed = time.monotonic()
        for _ in release.check(run.service, key):
            if time.monotonic() - renewed > 1:
                with run.step():
                    renewed = time.monotonic()
    try:
        release.require_passing()
    except WouldBreak as refusal:
        with run.step():
            run.progress = len(release.keys)
            run.state["broken"] = [plainly(each) for each in refusal.broken[:MOST_SHOWN]]
        more = " Not all are listed below." if refusal.broken[MOST_SHOWN:] else ""
        count = count_of(len({each.key for each in refusal.broken}), "template")
        raise Invalid(f"Nothing was changed, because this would break {count}.{more}") from None


def _save(run: TaskRun, wanted: PartChange | BrandChange, release: SharedRelease | BrandRelease) -> None:
    as_admin = run.state["as_admin"]
    with run.step() as conn:
        release.write(conn, run.actor, as_admin=as_admin)
        if isinstance(wanted, PartChange) and wanted.confirms:
            confirm_translation(conn, *wanted.confirms, run.actor)
        effects = release.effects(as_admin) if isinstance(release, SharedRelease) else []
        run.progress = run.total = len(release.keys)
        run.state["saved"] = {
            "republished": len({each.key for each in effects if each.outcome == "republished"}),
            "waiting": [each.name for each in effects if each.outcome == "needs_admin"],
        }


def plainly(broken: RepublishEffect) -> tuple[str, list[Json]]:
    """A template's name and problems, in a form that can be stored."""
    kept = Problem.__dataclass_fields__
    return broken.name, [{name: each for name, each in asdict(one).items() if name in kept} for one in broken.problems]
