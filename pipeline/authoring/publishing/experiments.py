"""Publishes a version as the new side of an experiment: at its start, and again with newer shared parts."""

from typing import Self

from sqlalchemy import Connection

from pipeline.authoring.publishing.candidates import Candidate
from pipeline.authoring.publishing.experiment_rule import cannot_try
from pipeline.base import clock
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid
from templates_store.documents.document import parse_document
from templates_store.documents.shared import Shared, load_shared
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Split, begin_experiment, change_experiment
from templates_store.store.versions import get_version, store_version


def start_experiment(
    conn: Connection, draft: Candidate, share: int, actor: str, note: str, *, as_admin: bool, force: bool
) -> int:
    """Returns the new version. It takes the same checks and approval as publishing."""
    draft.require_passing(force)
    assert draft.compiled
    template = get_template(conn, draft.key, lock=True)
    live = get_version(conn, draft.key, template.live_version) if template.live_version else None
    if why := cannot_try(template, parse_document(live.document) if live else None, draft.document):
        raise (Conflict if template.split else Invalid)(f"This cannot be tried on a share, because {why}.")
    note = draft.approve(conn, template, actor, note, as_admin=as_admin)
    number = store_version(conn, draft.key, draft.document, draft.compiled, actor, note)
    begin_experiment(conn, template, number, share, actor, clock.now())
    audit.record(conn, actor, Action.EXPERIMENT_STARTED, draft.key, note, version=number, share=share)
    return number


def fingerprint_of(conn: Connection, candidate: Candidate, new_side: Candidate | None) -> str:
    """Of all that a review shows, and so of the experiment that publishing would end or refresh."""
    if not (split := Split.read(get_template(conn, candidate.key).split)):
        return candidate.fingerprint
    return f"{candidate.fingerprint}-{new_side.fingerprint if new_side else split.number}"


class NewSide(Candidate):
    """The refresh of an experiment's new version. That version stands in for the live one in the checks."""

    @classmethod
    def find(cls, conn: Connection, key: str, shared: Shared | None = None) -> Self | None:
        template = get_template(conn, key)
        if not (split := Split.read(template.split)):
            return None
        document = parse_document(get_version(conn, key, split.new_version).document)
        as_if_live = template.with_values({"live_version": split.new_version})
        return cls(conn, key, as_if_live, "refresh", document, shared or load_shared(conn))

    @classmethod
    def refreshed_with(cls, conn: Connection, candidate: Candidate) -> Self | None:
        """The new side that publishing this candidate would change too."""
        found = cls.find(conn, candidate.key) if candidate.source == "refresh" else None
        return None if found and found.is_live_already else found

    def make_live(self, conn: Connection, actor: str, note: str, *, as_admin: bool, force: bool = False) -> int:
        self.require_passing(force)
        assert self.compiled
        template = get_template(conn, self.key, lock=True)
        if not (split := Split.read(template.split)):
            raise Conflict(f"The experiment on {self.key} ended during the check. Try again.")
        as_if_live = template.with_values({"live_version": split.new_version})
        note = self.approve(conn, as_if_live, actor, note, as_admin=as_admin)
        number = store_version(conn, self.key, self.document, self.compiled, actor, note)
        change_experiment(conn, self.key, split.number, new_version=number)
        audit.record(conn, actor, Action.EXPERIMENT_REFRESHED, self.key, note, version=number)
        return number
