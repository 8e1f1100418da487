"""Saving and publishing templates on somebody's behalf: who may, and the audit entry."""

from sqlalchemy import Connection

from pipeline import audit
from pipeline.service import Service
from templates_store.document import Document, Email, parse_document
from templates_store.drafts import get_template, save_draft
from templates_store.errors import Conflict, Forbidden
from templates_store.models import Template
from templates_store.shared import load_shared
from templates_store.versions import add_version, check_document, get_version


def save(service: Service, key: str, document: Document, actor: str, based_on: int | None = None) -> int:
    with service.db.write() as conn:
        revision = save_draft(conn, key, document, actor, based_on)
        audit.record(conn, actor, "edited the draft of", key)
    return revision


def publish(service: Service, key: str, actor: str, *, as_admin: bool, note: str = "") -> int:
    """Makes the draft live and returns its version."""
    with service.db.read() as conn:
        checked, shared = get_template(conn, key), load_shared(conn)
    document = parse_document(checked.draft)
    # Checked outside the transaction, so that a slow template holds no lock.
    compiled = check_document(document, shared)
    with service.db.write() as conn:
        template = get_template(conn, key, lock=True)
        if template.revision != checked.revision:
            raise Conflict("The draft changed while it was being checked. Look at it and publish again.")
        if not as_admin and (why := needs_admin(conn, template, document)):
            raise Forbidden(f"Only an admin can publish this, because {why}.")
        number = add_version(conn, key, document, compiled, actor, note)
        audit.record(conn, actor, "published", key, f"Version {number}. {note}".strip())
    return number


def needs_admin(conn: Connection, template: Template, document: Document) -> str | None:
    """Why an editor may not make this document live."""
    if template.secret_fields or document.secret_fields:
        return "the template holds secrets"
    number = template.live_version
    live = parse_document(get_version(conn, template.key, number).document) if number else None
    if document.mandatory != (live.mandatory if live else False):
        return "it changes whether the template is mandatory"
    if document.priority != (live.priority if live else "normal"):
        return "it changes the priority"
    if _senders(document) != (_senders(live) if live else set()):
        return "it changes the sender"
    return None


def _senders(document: Document) -> set[str]:
    return {part.sender for _, _, part in document.parts() if isinstance(part, Email) and part.sender}
