"""Published versions: checked, immutable and self-contained."""

from dataclasses import dataclass
from datetime import UTC, datetime
from threading import Lock

from sqlalchemy import Connection, bindparam, insert, select, update

from templates_store.compiling import Compiled, compile_document
from templates_store.document import Document
from templates_store.drafts import get_template
from templates_store.errors import BrokenTemplate, NotFound, Problem
from templates_store.models import Template, Version
from templates_store.orm import Json, row, rows
from templates_store.rendering import Renderer, digest_variable, sample_variables
from templates_store.shared import BUILT_INS, Shared

CACHED_VERSIONS = 256
_LIVE = select(Template.live_version, Template.secret_fields, Template.archived_at).where(
    Template.key == bindparam("key")
)


@dataclass(frozen=True)
class Live:
    """A template as it sends right now."""

    key: str
    number: int
    renderer: Renderer
    secret_fields: list[str]
    archived: bool

    @property
    def document(self) -> Document:
        return self.renderer.document

    @property
    def category(self) -> str:
        return self.document.category or self.key


class Versions:
    """Renderers by template and version, cached because compiling costs fifty renders."""

    def __init__(self) -> None:
        self._renderers: dict[tuple[str, int], Renderer] = {}
        self._lock = Lock()

    def renderer(self, conn: Connection, key: str, number: int) -> Renderer:
        if found := self._renderers.get((key, number)):
            return found
        version = get_version(conn, key, number)
        found = Renderer(Document.model_validate(version.document), Compiled.model_validate(version.compiled))
        with self._lock:
            if len(self._renderers) >= CACHED_VERSIONS:
                del self._renderers[next(iter(self._renderers))]
            self._renderers[key, number] = found
        return found

    def live(self, conn: Connection, key: str) -> Live | None:
        number, secret_fields, archived_at = conn.execute(_LIVE, {"key": key}).first() or (None, [], None)
        if number is None:
            return None
        return Live(key, number, self.renderer(conn, key, number), secret_fields, archived_at is not None)


def get_version(conn: Connection, key: str, number: int) -> Version:
    if version := row(conn, select(Version).where(Version.template_key == key, Version.number == number)):
        return version
    raise NotFound(f"The template {key!r} has no version {number}.")


def list_versions(conn: Connection, key: str) -> list[Version]:
    return rows(conn, select(Version).where(Version.template_key == key).order_by(Version.number.desc()))


def check_document(document: Document, shared: Shared = BUILT_INS) -> Compiled:
    """Compiles the document and renders every locale and channel with its sample."""
    renderer = Renderer(document, compile_document(document, shared))
    problems: list[Problem] = []
    for locale, channel, part in document.parts():
        variables = sample_variables(document.sample, locale)
        trials: list[Json] = [variables]
        if part.digest:
            event = {"data": document.sample, "created_at": datetime.now(UTC).isoformat()}
            trials.append(variables | {"digest": digest_variable([event, event], 2)})
        for trial in trials:
            try:
                if renderer.render(channel, locale, trial).fields.get("subject") == "":
                    problems.append(Problem("the subject is empty", None, locale, channel, "subject"))
            except BrokenTemplate as error:
                problems += error.problems
    if problems:
        raise BrokenTemplate(*problems)
    return renderer.compiled


def add_version(conn: Connection, key: str, document: Document, compiled: Compiled, author: str, note: str) -> int:
    """Makes a checked document live and returns its number."""
    template = get_template(conn, key, lock=True)
    number = (template.live_version or 0) + 1
    conn.execute(
        insert(Version).values(
            template_key=key,
            number=number,
            document=document.stored(),
            compiled=compiled.model_dump(mode="json", exclude_none=True),
            published_at=datetime.now(UTC),
            published_by=author,
            note=note,
        )
    )
    secret_fields = sorted({*template.secret_fields, *document.secret_fields})
    conn.execute(update(Template).where(Template.key == key).values(live_version=number, secret_fields=secret_fields))
    return number
