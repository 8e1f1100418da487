"""Decides whether a document can be tried beside the live one. The two may differ in content alone."""

from pipeline.authoring.publishing.admin_rule import changes_sender
from templates_store.base.models import Template
from templates_store.documents.document import Document

_CONTENT = {"content", "source_locale", "name", "sample", "format_version"}
_NAMES = {
    "mandatory": "whether it is mandatory",
    "expires_after": "the expiry",
    "on_unknown": "what happens after an unknown outcome",
    "follow_ups": "the follow-ups",
}


def cannot_try(template: Template, live: Document | None, document: Document) -> str | None:
    """The reason why no experiment can start with this document, or None if one can."""
    if live is None:
        return "there is no live version to compare it with"
    if template.archived_at:
        return "the template is archived"
    if template.split:
        return "another experiment is running"
    if changed := _changes_beside_content(live, document):
        return f"the two versions may differ in content alone, and this changes {' and '.join(changed)}"
    return None


def _changes_beside_content(live: Document, new: Document) -> list[str]:
    """A field that a document gains counts as a rule, unless it is listed as content."""
    rules = [name for name in Document.model_fields if name not in _CONTENT]
    changes = {
        _NAMES.get(name, f"the {name.replace('_', ' ')}"): getattr(live, name) != getattr(new, name) for name in rules
    }
    # Where none are listed, the channels follow from the content.
    changes["the channels"] = live.rules != new.rules
    changes["the sender"] = changes_sender(live.senders(), new.senders())
    changes["the reply address"] = changes_sender(live.reply_addresses(), new.reply_addresses())
    return [name for name, differs in changes.items() if differs]
