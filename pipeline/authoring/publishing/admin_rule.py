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
    if reason := _follow_up_reason(conn, template.key, live, document):
        return reason
    before = live.brand if live else None
    if document.brand != before:
        brands = load_brands(conn)
        if brands.worn(document.brand).brand.senders != brands.worn(before).brand.senders:
            return "it changes to a brand with another sender"
    return None


def _follow_up_reason(conn: Connection, key: str, live: Document | None, document: Document) -> str | None:
    """Otherwise a timeline would let an editor send mail that ignores opt-outs, quiet hours or the need for a yes."""
    added = {step.template for step in document.follow_ups if not live or step not in live.follow_ups}
    if not added:
        return None
    later = {name: each for name, each in (live_documents(conn) | {key: document}).items() if name in added}
    if any(each.mandatory or each.priority == "critical" for each in later.values()):
        return "it adds a follow-up that is mandatory or critical"
    opt_in, category = get_flags(conn).opt_in, document.category or key
    if category in opt_in and any((each.category or name) not in opt_in for name, each in later.items()):
        return f"it adds a follow-up that needs no yes to a template of the opt-in category {category}"
    return None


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
