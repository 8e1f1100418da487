"""Changes a layout, a block or a phrase, and republishes the live templates that use it."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection

from pipeline.authoring.publishing.candidates import Candidate
from pipeline.authoring.publishing.experiments import NewSide
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Invalid, Problem
from templates_store.documents.blocks import load_blocks
from templates_store.documents.shared import Shared, SharedChange, load_shared
from templates_store.documents.wording import check_override
from templates_store.rendering.blocks import check_cycles
from templates_store.rendering.compiling import check_block, check_layout
from templates_store.store.approvals import put_request
from templates_store.store.block_uses import block_uses
from templates_store.store.drafts import get_template
from templates_store.store.versions import live_copies, tried_copies


@dataclass(frozen=True)
class RepublishEffect:
    key: str
    name: str
    outcome: Literal["republished", "needs_admin", "broken"]
    problems: list[Problem]


class WouldBreak(Invalid):
    def __init__(self, broken: list[RepublishEffect]) -> None:
        causes = "; ".join(f"{effect.name} ({effect.problems[0]})" for effect in broken[:5])
        super().__init__(f"Nothing was saved, because this would break {causes}")
        self.broken = broken


class SharedRelease:
    """A change with the republishing that follows from it. Only published content is republished, never a draft.

    With `defer`, it reads no template until `check` is called for each of its `keys`.
    """

    def __init__(
        self,
        conn: Connection,
        change: SharedChange,
        leave_out: Collection[str] = (),
        based_on: Shared | None = None,
        *,
        defer: bool = False,
    ) -> None:
        present = load_shared(conn)
        self.change, self._before = change, based_on or present
        self.shared = change.applied_to(present)
        for layout in filter(None, change.layouts.values()):
            check_layout(layout, self.shared)
        _require_unused(conn, change)
        for block in filter(None, change.blocks.values()):
            check_block(block, self.shared)
        for phrase in filter(None, change.phrases.values()):
            check_override(phrase)
        self._leave_out = leave_out
        self._wanted = self._outdated(conn)
        self.keys = sorted({key for key, _ in self._wanted})
        self.candidates = [] if defer else [each for key in self.keys for each in self._read(conn, key)]

    def _outdated(self, conn: Connection) -> set[tuple[str, bool]]:
        """The key of each version to republish, and whether that is the new side of an experiment."""
        return {
            (key, is_tried)
            for is_tried, copies in ((False, live_copies(conn)), (True, tried_copies(conn)))
            for key, each in copies.items()
            if key not in self._leave_out and self.change.touches(each) and not each.is_within(self.shared)
        }

    def _read(self, conn: Connection, key: str) -> list[Candidate]:
        live = Candidate.of(conn, key, "refresh", self.shared) if (key, False) in self._wanted else None
        tried = NewSide.find(conn, key, self.shared) if (key, True) in self._wanted else None
        return [each for each in (live, tried) if each]

    def check(self, service: Service, key: str) -> Iterator[int]:
        """Reads and checks one template, yielding as it goes."""
        with service.db.read() as conn:
            found = self._read(conn, key)
        for candidate in found:
            yield from candidate.steps()
            candidate.forget_events()
        self.candidates += found

    def effects(self, as_admin: bool) -> list[RepublishEffect]:
        return [_effect(candidate, as_admin) for candidate in self.candidates]

    def require_passing(self) -> None:
        if broken := [effect for effect in self.effects(True) if effect.problems]:
            raise WouldBreak(broken)

    def require_unchanged(self, conn: Connection) -> None:
        if self.change.before(load_shared(conn)) != self.change.before(self._before):
            raise Conflict("Somebody else changed this while it was being checked. Try again.")

    def write(self, conn: Connection, actor: str, as_admin: bool) -> None:
        self.require_unchanged(conn)
        checked = {(each.key, isinstance(each, NewSide)) for each in self.candidates}
        if unchecked := self._outdated(conn) - checked:
            raise Conflict(f"Somebody published {min(unchecked)[0]} during the check. Try again.")
        # Again, since somebody may have changed another block or a draft during the check.
        _require_unused(conn, self.change)
        existed = self.change.before(load_shared(conn)).present_names()
        self.change.write(conn, actor)
        exist = self.change.before(load_shared(conn)).present_names()
        for block in filter(None, self.change.blocks.values()):
            check_cycles(block.key, load_blocks(conn))
        names = self.change.names()
        for name in names:
            action = Action.SHARED_CHANGED if name in existed else Action.SHARED_ADDED
            audit.record(conn, actor, action if name in exist else Action.SHARED_DELETED, name)
        note = f"Changed {', '.join(names[:3])}{' and more' if names[3:] else ''}"
        for candidate in self.candidates:
            if as_admin or not candidate.admin_reason:
                candidate.make_live(conn, actor, note, as_admin=as_admin)
            else:
                # One request covers both sides of an experiment.
                put_request(conn, get_template(conn, candidate.key), "refresh", actor, note)


def _require_unused(conn: Connection, change: SharedChange) -> None:
    for key, block in change.blocks.items():
        if block is None and (names := [use.name for use in block_uses(conn)[key]]):
            users = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if names[5:] else "")
            raise Conflict(f"The block cannot be deleted while it is in use. Take it out of {users} first.")


def _effect(candidate: Candidate, as_admin: bool) -> RepublishEffect:
    name = candidate.document.name or candidate.key
    if isinstance(candidate, NewSide):
        name += ", the new version of its experiment"
    if problems := candidate.run().blocking():
        return RepublishEffect(candidate.key, name, "broken", problems)
    return RepublishEffect(
        candidate.key, name, "needs_admin" if candidate.admin_reason and not as_admin else "republished", []
    )


def plan_shared(service: Service, change: SharedChange, *, as_admin: bool) -> list[RepublishEffect]:
    """What `change_shared` would do."""
    with service.db.read() as conn:
        release = SharedRelease(conn, change)
    return release.effects(as_admin)


def change_shared(
    service: Service, change: SharedChange, actor: str, *, as_admin: bool, based_on: Shared | None = None
) -> list[RepublishEffect]:
    """Applies a change, all or nothing. A template that needs an admin keeps its version, and an admin is asked.

    With `based_on`, refuses to replace a part that is no longer as it is there.
    """
    with service.db.read() as conn:
        release = SharedRelease(conn, change, based_on=based_on)
    release.require_passing()
    with service.db.write() as conn:
        release.write(conn, actor, as_admin)
    return release.effects(as_admin)
