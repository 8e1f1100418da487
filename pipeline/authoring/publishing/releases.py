"""Saves, publishes and rolls back one template, and handles requests for an admin's approval."""

from pipeline.authoring.publishing.candidates import Candidate, Source
from pipeline.authoring.publishing.experiments import NewSide, fingerprint_of, start_experiment
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Forbidden
from templates_store.checks.fixes import with_fix
from templates_store.documents.document import Document, parse_document
from templates_store.store.approvals import Pending, decline_request, find_request, put_request
from templates_store.store.drafts import get_template, save_draft
from templates_store.store.earlier_drafts import Cause
from templates_store.store.versions import get_version


def save(
    service: Service, key: str, document: Document, actor: str, based_on: int | None = None, cause: Cause = "replace"
) -> int:
    with service.db.write() as conn:
        revision = save_draft(conn, key, document, actor, based_on, cause=cause)
        audit.record(conn, actor, Action.DRAFT_EDITED, key)
    return revision


def publish(
    service: Service,
    key: str,
    actor: str,
    *,
    as_admin: bool,
    note: str = "",
    force: bool = False,
    source: Source = "draft",
    seen: str | None = None,
    share: int | None = None,
) -> int:
    """Checks the source, makes it live and returns its version. `seen` is the fingerprint that a reviewer saw.

    With `share`, it starts an experiment on that per cent of the recipients instead.
    """
    if force and not as_admin:
        raise Forbidden("Only an admin can publish past the checks.")
    with service.db.read() as conn:
        candidate = Candidate.of(conn, key, source)
        new_side = NewSide.refreshed_with(conn, candidate)
        shown = fingerprint_of(conn, candidate, new_side)
    if seen not in (None, shown):
        raise Conflict("Something changed after you opened the review. Look at it again before you publish.")
    if isinstance(source, int):
        note = f"Back to version {source}. {note}".strip()
    candidate.require_passing(force)
    if new_side:
        new_side.require_passing(force)
    with service.db.write() as conn:
        if share:
            return start_experiment(conn, candidate, share, actor, note, as_admin=as_admin, force=force)
        number = candidate.make_live(conn, actor, note, as_admin=as_admin, force=force)
        if new_side:
            new_side.make_live(conn, actor, note, as_admin=as_admin, force=force)
        return number


def rollback(
    service: Service,
    key: str,
    number: int,
    actor: str,
    *,
    as_admin: bool,
    note: str = "",
    force: bool = False,
    replaces: int | None = None,
) -> int:
    """Publishes a version again, with its own layout and phrases. The draft is untouched.

    `replaces` is the version that the caller takes to be live.
    """
    with service.db.read() as conn:
        if (live := get_template(conn, key).live_version) != replaces and replaces is not None:
            raise Conflict(f"Version {live} was published after you opened the page. Look at it before you roll back.")
    return publish(service, key, actor, as_admin=as_admin, note=note, force=force, source=number)


def restore_draft(service: Service, key: str, number: int, actor: str, based_on: int | None) -> None:
    with service.db.read() as conn:
        document = parse_document(get_version(conn, key, number).document)
    save(service, key, document, actor, based_on, "restore")


def fix_draft(service: Service, key: str, fix: str, actor: str) -> None:
    """Applies a fix that the review offered to the draft as it is now."""
    with service.db.read() as conn:
        candidate = Candidate.of(conn, key, "draft")
    save(service, key, with_fix(candidate.document, fix, candidate.fixable()), actor, candidate.revision, "edit")


def ask_admin(service: Service, key: str, source: Pending, actor: str, note: str) -> None:
    with service.db.read() as conn:
        candidate = Candidate.of(conn, key, source)
        if candidate.is_live_already and not NewSide.refreshed_with(conn, candidate):
            raise Conflict("This has been published meanwhile, so there is nothing to ask for.")
    with service.db.write() as conn:
        if (template := get_template(conn, key, lock=True)).archived_at:
            raise Conflict("The template is archived, so no admin would see the request. Restore it first.")
        put_request(conn, template, source, actor, note)
        audit.record(conn, actor, Action.PUBLISHING_REQUESTED, key, note)


def decline(service: Service, key: str, source: Pending, admin: str, answer: str, asked_at: str = "") -> None:
    """`asked_at` is the ISO time of the request that the admin saw."""
    with service.db.write() as conn:
        get_template(conn, key, lock=True)
        if asked_at and (asked := find_request(conn, key, source)) and asked.asked_at.isoformat() != asked_at:
            raise Conflict(f"{asked.asked_by} has asked again since you opened the page. Look at it before you answer.")
        decline_request(conn, key, source, admin, answer)
        audit.record(conn, admin, Action.PUBLISHING_DECLINED, key, answer)
