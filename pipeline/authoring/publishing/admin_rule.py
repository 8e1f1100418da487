"""Decides which changes only an admin may make live, whether by a publish, rollback, import or shared change."""

from sqlalchemy import Connection

from pipeline.recipients.categories import live_documents
from pipeline.recipients.category_flags import get_flags
from templates_store.base.models import Template
from templates_store.documents.brand_records import load_brands
from templates_store.documents.document import Document, parse_document
from templates_store.store.versions import get_version


def needs_admin(conn: Connection, template: Template, document: Document) -> str | None:
    """The reason why an editor may not make this document live, or None if they may."""
    if template.secret_fields or document.secret_fields:
        return "the template holds secrets"
    number = template.live_version
    live = parse_document(get_version(conn, template.key, number).document) if number else None
    if document.mandatory != (live.mandatory if live else False):
        return "it changes whether the template is mandatory"
    if document.priority != (live.priority if live else "normal"):
        return "it changes the priority" if live else f"its priority is {document.priority}, not normal"
    if changes_sender(live.senders() if live else {}, document.senders()):
        return "it changes the sender"
    if changes_sender(live.reply_addresses() if live else {}, document.reply_addresses()):
        return "it changes the reply address"
    if reason := _category_reason(conn, template.key, live, document):
        return reason
    if _adds_privileged_follow_up(conn, live, document):
        return "it adds a follow-up that is mandatory or critical"
    before = live.brand if live else None
    if document.brand != before:
        brands = load_brands(conn)
        if brands.worn(document.brand).brand.senders != brands.worn(before).brand.senders:
            return "it changes to a brand with another sender"
    return None


def _adds_privileged_follow_up(conn: Connection, live: Document | None, document: Document) -> bool:
    """Otherwise a timeline would let an editor send mail that ignores opt-outs or quiet hours."""
    added = {step.template for step in document.follow_ups if not live or step not in live.follow_ups}
    documents = live_documents(conn) if added else {}
    return any(each.mandatory or each.priority == "critical" for key, each in documents.items() if key in added)


def needs_admin_to_restore(conn: Connection, template: Template) -> str | None:
    """Its category may have been hidden while it was archived."""
    if template.live_version is None:
        return None
    live = parse_document(get_version(conn, template.key, template.live_version).document)
    return _category_reason(conn, template.key, None, live)


def _category_reason(conn: Connection, key: str, live: Document | None, document: Document) -> str | None:
    before, after = (live.category or key) if live else None, document.category or key
    if before == after:
        return None
    flags = get_flags(conn)
    if before in flags.opt_in:
        return f"it moves the template out of the opt-in category {before}"
    if after in flags.hidden and not document.mandatory:
        return f"it puts optional mail into the hidden category {after}"
    return None


def changes_sender(before: dict[str, str | None], after: dict[str, str | None]) -> bool:
    """Whether the sender changes. A new translation may use any sender that the live version uses."""
    allowed = set(before.values()) or {None}
    return any(sender not in ({before[locale]} if locale in before else allowed) for locale, sender in after.items())
