"""Finds the live e-mails that a change of the brand does not reach."""

from sqlalchemy import Connection, select

from templates_store.base.models import Template, Version
from templates_store.documents.content import Email
from templates_store.documents.document import Document
from templates_store.documents.layouts import DEFAULT
from templates_store.documents.shared import Shared
from templates_store.engine.tags import tags_in


def unbranded(conn: Connection) -> dict[str, str]:
    """For each live, unarchived template with such an e-mail in any language, what gives that e-mail its look."""
    live = (Template.key == Version.template_key) & (Template.live_version == Version.number)
    query = select(Template.key, Version.document, Version.compiled["shared"]).join(Version, live)
    found = {}
    for key, stored, copies in conn.execute(query.where(Template.archived_at.is_(None)).order_by(Template.key)):
        document, shared = Document.model_validate(stored), Shared.model_validate(copies or {})
        emails = (document.completed(part) for *_, part in document.parts() if isinstance(part, Email))
        if look := next(filter(None, (_own_look(email, shared) for email in emails)), None):
            found[key] = look
    return found


def _own_look(email: Email, shared: Shared) -> str | None:
    layout = shared.layouts.get(email.layout or (DEFAULT if email.format == "rich" else ""))
    if any("brand" in tag[0] for source in (email.body, layout.source if layout else "") for tag in tags_in(source)):
        return None
    return f"the layout “{layout.name}”" if layout else f"its own {email.format.upper()}"
