"""Keeps the drafts that were overwritten, so that no text is lost to a colleague, an import or a discard."""

from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any, Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, delete, insert, select

from templates_store.base import clock
from templates_store.base.errors import NotFound
from templates_store.base.models import Template
from templates_store.base.orm import Json, row
from templates_store.store.models import EarlierDraft

Cause = Literal["edit", "conflict", "restore", "import", "replace", "discard"]
"""What took the draft's place. An `edit` is ordinary typing; a `replace` is a whole document, as from the API."""

KEPT = 30
"""For each template: this many from ordinary typing, and as many again from all other causes together."""
NEW_SITTING = timedelta(minutes=30)
LARGE_DELETION = 10
"""In words."""


class Summary(NamedTuple):
    id: int
    cause: Cause
    written_by: str
    replaced_by: str
    replaced_at: datetime


def keep_overwritten(conn: Connection, template: Template, new: Json, author: str, cause: Cause) -> None:
    """Call it before a draft is replaced, with its row locked.

    Typing saves every few keystrokes, so it leaves a copy only when the draft changes hands, after a break, or when
    much is deleted at once.
    """
    if template.draft == new:
        return
    if cause == "edit":
        is_same_sitting = template.edited_by == author and clock.now() - template.edited_at < NEW_SITTING
        if is_same_sitting and _words_lost(template.draft, new) < LARGE_DELETION:
            return
        _drop_outgrown(conn, template)
    keep(conn, template.key, template.draft, cause, template.edited_by, author)


def keep(conn: Connection, key: str, document: Json, cause: Cause, written_by: str, replaced_by: str) -> None:
    people = {"written_by": written_by, "replaced_by": replaced_by, "replaced_at": clock.now()}
    conn.execute(insert(EarlierDraft).values(template_key=key, document=document, cause=cause, **people))
    alike = select(EarlierDraft.id).where(EarlierDraft.template_key == key, _is_typing(cause == "edit"))
    if surplus := conn.scalars(alike.order_by(EarlierDraft.id.desc()).offset(KEPT)).all():
        conn.execute(delete(EarlierDraft).where(EarlierDraft.id.in_(surplus)))


def list_earlier(conn: Connection, key: str) -> list[Summary]:
    """Newest first."""
    return [Summary._make(each) for each in conn.execute(_summaries(key))]


def last_overwritten(conn: Connection, key: str, author: str) -> Summary | None:
    """The newest draft by this author that somebody else overwrote, other than by ordinary typing."""
    theirs = _summaries(key).where(EarlierDraft.written_by == author, EarlierDraft.replaced_by != author)
    found = conn.execute(theirs.where(_is_typing(False)).limit(1)).first()
    return Summary._make(found) if found else None


def get_earlier(conn: Connection, key: str, number: int) -> EarlierDraft:
    if found := row(conn, select(EarlierDraft).where(EarlierDraft.template_key == key, EarlierDraft.id == number)):
        return found
    raise NotFound("This earlier draft is no longer kept.")


def _summaries(key: str) -> Select[Any]:
    columns = [getattr(EarlierDraft, name) for name in Summary._fields]
    return select(*columns).where(EarlierDraft.template_key == key).order_by(EarlierDraft.id.desc())


def _is_typing(wanted: bool) -> ColumnElement[bool]:
    return EarlierDraft.cause == "edit" if wanted else EarlierDraft.cause != "edit"


def _drop_outgrown(conn: Connection, template: Template) -> None:
    """Two people who type at once change hands every second. A copy that the next one holds whole is of no use."""
    newest = select(EarlierDraft).where(EarlierDraft.template_key == template.key).order_by(EarlierDraft.id.desc())
    last = row(conn, newest.limit(1))
    is_recent = last and last.cause == "edit" and clock.now() - last.replaced_at < NEW_SITTING
    if last and is_recent and not _words_lost(last.document, template.draft):
        conn.execute(delete(EarlierDraft).where(EarlierDraft.id == last.id))


def _words_lost(old: Json, new: Json) -> int:
    """A word that has only grown, as one does while it is typed, is not lost."""
    present = sorted(set(_words(new)))

    def is_lost(word: str) -> bool:
        place = bisect_left(present, word)
        return place == len(present) or not present[place].startswith(word)

    return sum(map(is_lost, set(_words(old))))


def _words(value: Any, path: str = "") -> Iterator[str]:
    """Each word, after the path of its field."""
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _words(inner, f"{path}/{name}")
    else:
        yield from (f"{path} {word}" for word in str(value).replace("<", " <").replace(">", "> ").split())
