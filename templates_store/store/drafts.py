"""Reads and saves drafts. Nothing here affects live mail."""

from statistics import mode
from typing import NamedTuple

from sqlalchemy import Connection, func, select, true, update

from templates_store.base import clock
from templates_store.base.errors import Conflict, NotFound
from templates_store.base.models import Template
from templates_store.base.orm import row, rows, upsert
from templates_store.documents.document import Document, check_key
from templates_store.documents.locales import normal_locale
from templates_store.store.earlier_drafts import Cause, keep_overwritten
from templates_store.store.staleness import note_edit


def get_template(conn: Connection, key: str, *, lock: bool = False) -> Template:
    query = select(Template).where(Template.key == key)
    if template := row(conn, query.with_for_update() if lock else query):
        return template
    raise NotFound(f"There is no template {key!r}.")


def find_template(conn: Connection, key: str) -> Template | None:
    return row(conn, select(Template).where(Template.key == key))


def list_templates(conn: Connection) -> list[Template]:
    return rows(conn, select(Template).order_by(Template.key))


class TemplateEntry(NamedTuple):
    key: str
    name: str | None
    is_archived: bool
    is_published: bool
    has_held_secrets: bool


def list_template_entries(conn: Connection) -> list[TemplateEntry]:
    """What a search or a choice needs of each template, without its content."""
    name = Template.draft["name"].as_string()
    query = select(Template.key, name, Template.archived_at, Template.live_version, Template.secret_fields)
    return [
        TemplateEntry(key, name, *map(bool, facts)) for key, name, *facts in conn.execute(query.order_by(Template.key))
    ]


def template_names(conn: Connection) -> dict[str, str]:
    """Each template's display name, by key."""
    named = conn.execute(select(Template.key, Template.draft["name"].as_string()).order_by(Template.key))
    return {key: name or key for key, name in named}


def written_locales(conn: Connection) -> list[str]:
    """Every locale that a template in use is written in."""
    locales = func.json_each(Template.draft["content"]).table_valued("key")
    query = select(locales.c.key).select_from(Template).join(locales, true()).where(Template.archived_at.is_(None))
    return sorted({normal_locale(locale) for locale in conn.scalars(query.distinct())})


def usual_source_locale(conn: Connection) -> str:
    """The locale that most templates are written in first."""
    written = conn.scalars(select(Template.draft["source_locale"].as_string()).order_by(Template.key))
    return mode([normal_locale(each or "en") for each in written] or ["en"])


def save_draft(
    conn: Connection,
    key: str,
    document: Document,
    author: str,
    based_on: int | None = None,
    *,
    cause: Cause = "replace",
) -> int:
    """Saves a draft, even with broken Jinja, and returns its revision.

    With `based_on`, refuses to overwrite a newer one. What it does overwrite stays among the earlier drafts.
    """
    now = clock.now()
    edit = {"draft": document.stored(), "edited_at": now, "edited_by": author}
    new = upsert(conn, Template).values(key=check_key(key), revision=0, secret_fields=[], created_at=now, **edit)
    conn.execute(new.on_conflict_do_nothing())
    template = get_template(conn, key, lock=True)
    if based_on is not None and based_on != template.revision:
        raise Conflict(f"{template.edited_by} has changed this draft in the meantime.")
    keep_overwritten(conn, template, document.stored(), author, cause)
    note_edit(conn, key, template.draft, document.stored())
    conn.execute(update(Template).where(Template.key == key).values(revision=template.revision + 1, **edit))
    return template.revision + 1
