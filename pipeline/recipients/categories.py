"""Categories: the kinds of notification that people can turn off. One exists while a published template names it."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, StringConstraints, ValidationError
from sqlalchemy import Connection, delete, select

from pipeline.models.audience import CategoryText
from pipeline.recipients.category_flags import get_flags
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid
from templates_store.base.models import Template, Version
from templates_store.base.orm import rows, upsert
from templates_store.documents.channels import CHANNELS
from templates_store.documents.document import Document, Locale, check_key
from templates_store.documents.locales import choose_locale, normal_locale
from templates_store.documents.recipient_words import CATALOGUE, STARTER_CATEGORIES

FALLBACK_LOCALE = "en"
_LIVE = (
    select(Version.template_key, Version.document)
    .join(Template, (Template.key == Version.template_key) & (Template.live_version == Version.number))
    .where(Template.archived_at.is_(None))
    .order_by(Version.template_key)
)


@dataclass(frozen=True)
class Category:
    key: str
    name: str
    description: str
    channels: list[str]
    """Those on which it can be refused; if it is mandatory, all that it uses."""
    mandatory: bool
    """True if all its templates are."""
    opt_in: bool
    hidden: bool
    """Never while it has optional mail, which people must be able to turn off."""
    allows_digest: bool
    sent_on: set[str]
    """Every channel of its templates, the mandatory ones too."""


class _Text(BaseModel):
    locale: Locale
    name: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)]
    description: Annotated[str, StringConstraints(strip_whitespace=True, max_length=1000)]


def live_documents(conn: Connection) -> dict[str, Document]:
    """Every template that can be sent, by key."""
    return {key: Document.model_validate(document) for key, document in conn.execute(_LIVE)}


def templates_by_category(conn: Connection) -> dict[str, dict[str, Document]]:
    grouped: dict[str, dict[str, Document]] = defaultdict(dict)
    for key, document in live_documents(conn).items():
        grouped[document.category or key][key] = document
    return dict(sorted(grouped.items()))


def list_categories(conn: Connection, locale: str | None) -> list[Category]:
    """Lists the categories in a locale, falling back to its language and then English. Optional ones come first."""
    texts, flags, categories = texts_by_category(conn), get_flags(conn), []
    for key, documents in templates_by_category(conn).items():
        optional = [document for document in documents.values() if not document.mandatory]
        used = {rule.channel for document in optional or documents.values() for rule in document.rules}
        text = texts[key].get(choose_locale(locale, texts[key], FALLBACK_LOCALE))
        name = text.name if text else (key in documents and documents[key].name) or name_from_key(key)
        starter, is_translated = STARTER_CATEGORIES.get(key), text and text.locale != FALLBACK_LOCALE
        if starter and name == starter.english and not is_translated:
            name = CATALOGUE.say(starter, locale)
        channels: list[str] = [channel for channel in CHANNELS if channel in used]
        categories.append(
            Category(
                key,
                name,
                text.description if text else "",
                channels,
                mandatory=not optional,
                opt_in=key in flags.opt_in,
                hidden=key in flags.hidden and not optional,
                allows_digest=any(map(_may_be_digested, optional)),
                sent_on={rule.channel for document in documents.values() for rule in document.rules},
            )
        )
    return sorted(categories, key=lambda category: category.mandatory)


def _may_be_digested(document: Document) -> bool:
    has_email = any(rule.channel == "email" for rule in document.rules)
    return has_email and document.priority != "critical" and not document.secret_fields


def name_from_key(key: str) -> str:
    return key.replace("-", " ").replace("_", " ").capitalize()


def texts_by_category(conn: Connection) -> defaultdict[str, dict[str, CategoryText]]:
    texts: defaultdict[str, dict[str, CategoryText]] = defaultdict(dict)
    for text in rows(conn, select(CategoryText).order_by(CategoryText.locale)):
        texts[text.category][text.locale] = text
    return texts


def describe_category(conn: Connection, key: str, locale: str, name: str, description: str, actor: str) -> None:
    """Saves a category's name and description in one locale. If both are empty, removes that locale's text."""
    try:
        text = _Text(locale=locale, name=name, description=description)
    except ValidationError as error:
        raise Invalid.of(error) from None
    place = {"category": check_key(key), "locale": normal_locale(text.locale)}
    words = {"name": text.name, "description": text.description}
    if text.name:
        new = upsert(conn, CategoryText).values(**place, **words)
        conn.execute(new.on_conflict_do_update(index_elements=list(place), set_=words))
    elif text.description:
        raise Invalid.field("name", "a description needs a name")
    else:
        conn.execute(delete(CategoryText).filter_by(**place))
    audit.record(conn, actor, Action.CATEGORY_DESCRIBED, key, locale=place["locale"], name=text.name or "removed")
