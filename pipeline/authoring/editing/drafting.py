"""Creates, autosaves and archives templates for an editor."""

from datetime import timedelta

from sqlalchemy import Connection, select, update

from pipeline.authoring.timelines.links import require_follow_ups_in_use, require_unused
from pipeline.base import clock
from pipeline.models.access import AuditEntry
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Forbidden
from templates_store.base.models import Template
from templates_store.documents.document import Document, parse_document
from templates_store.store.drafts import get_template, save_draft
from templates_store.store.earlier_drafts import Cause
from templates_store.store.experiments import end_experiment

# Autosave runs every few keystrokes, and the audit log is for people to read.
AUDITED_EVERY = timedelta(minutes=10)


def create(conn: Connection, key: str, document: Document, actor: str, note: str = "") -> None:
    try:
        save_draft(conn, key, document, actor, based_on=0)
    except Conflict:
        raise Conflict(f"There is already a template with the key “{key}”. Choose another key.") from None
    audit.record(conn, actor, Action.TEMPLATE_CREATED, key, note)


def autosave(
    conn: Connection, key: str, document: Document, actor: str, based_on: int, cause: Cause, *, as_admin: bool
) -> None:
    """Saves a draft. Raises Conflict if somebody saved a different one after revision `based_on`."""
    template = get_template(conn, key, lock=True)
    if template.draft == document.stored():
        return
    save_draft(conn, key, document, actor, based_on, cause=cause)
    if not as_admin and (rule := _admin_rule_changed(parse_document(template.draft), document)):
        raise Forbidden(f"Only an admin can change {rule}.")
    if template.edited_by != actor or not _audited_lately(conn, key, actor):
        audit.record(conn, actor, Action.DRAFT_EDITED, key)


def _audited_lately(conn: Connection, key: str, actor: str) -> bool:
    latest = select(AuditEntry.actor, AuditEntry.action, AuditEntry.at).where(AuditEntry.subject == key)
    found = conn.execute(latest.order_by(AuditEntry.id.desc()).limit(1)).first()
    return (
        found is not None and found[:2] == (actor, Action.DRAFT_EDITED.code) and clock.now() - found.at < AUDITED_EVERY
    )


def _admin_rule_changed(old: Document, new: Document) -> str | None:
    before = old.senders()
    # A new language may take a sender that the template has already.
    usual = set(before.values()) or {None}
    changes = {
        "whether a template is mandatory": old.mandatory != new.mandatory,
        "the priority": old.priority != new.priority,
        "the secret fields": set(old.secret_fields) != set(new.secret_fields),
        "the sender": any(
            sender != before[locale] if locale in before else sender not in usual
            for locale, sender in new.senders().items()
        ),
    }
    return next((rule for rule, changed in changes.items() if changed), None)


def set_archived(conn: Connection, key: str, archived: bool, actor: str) -> None:
    end_experiment(conn, get_template(conn, key, lock=True), "archived", actor, clock.now())
    (require_unused if archived else require_follow_ups_in_use)(conn, key)
    conn.execute(update(Template).where(Template.key == key).values(archived_at=clock.now() if archived else None))
    audit.record(conn, actor, Action.TEMPLATE_ARCHIVED if archived else Action.TEMPLATE_RESTORED, key)
