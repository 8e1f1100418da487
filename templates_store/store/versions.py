"""Published versions: checked, immutable and self-contained."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from threading import Lock
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select, update

from templates_store.base import clock
from templates_store.base.errors import NotFound
from templates_store.base.models import Template, Version
from templates_store.base.orm import Json, among, row
from templates_store.base.prepared import Prepared
from templates_store.documents.brand_records import BUILT_IN_BRAND, Brands, WornBrand, load_brands
from templates_store.documents.document import Document
from templates_store.documents.shared import Shared
from templates_store.rendering.compiling import Compiled
from templates_store.rendering.renderer import Renderer
from templates_store.store.drafts import get_template
from templates_store.store.experiments import Split, change_experiment, end_experiment, list_experiments

# Of compiled source. Loaded, it takes several times as much.
CACHED_BYTES = 16 * 2**20


class _TemplateState(NamedTuple):
    live_version: int | None
    secret_fields: list[str]
    archived_at: datetime | None
    split: Json | None


_LIVE = Prepared(
    _TemplateState,
    select(Template.live_version, Template.secret_fields, Template.archived_at, Template.split).where(
        Template.key == bindparam("key")
    ),
)


class _PublishedState(NamedTuple):
    key: str
    live_version: int
    secret_fields: list[str]
    archived_at: datetime | None


_SEVERAL_LIVE = Prepared(
    _PublishedState,
    select(Template.key, Template.live_version, Template.secret_fields, Template.archived_at).where(
        among(Template.key, "keys"), Template.live_version.is_not(None)
    ),
)


@dataclass(frozen=True)
class LiveTemplate:
    """A template's live version, ready to render."""

    key: str
    number: int
    renderer: Renderer
    secret_fields: list[str]
    archived: bool
    worn: WornBrand = BUILT_IN_BRAND
    """The brand that `renderer` wears, once `wearing` has chosen one."""
    split: Split | None = None
    """Of the experiment that is running, if any."""
    cohort: str | None = None
    """Once it has been chosen as a side of that experiment."""
    fallback: "LiveTemplate | None" = None
    """On the new side: the version that is really live."""

    def wearing(self, brands: Brands, key: str | None) -> "LiveTemplate":
        """In the brand with this key, or else in its own."""
        worn = brands.worn(key or self.document.brand, has_secrets=bool(self.secret_fields))
        return replace(self, renderer=self.renderer.wearing(worn.brand), worn=worn)

    @property
    def document(self) -> Document:
        return self.renderer.document

    @property
    def category(self) -> str:
        return self.document.category or self.key


class Versions:
    """A cache of renderers by template and version. Compiling one costs as much as fifty renders."""

    def __init__(self) -> None:
        self._renderers: dict[tuple[str, int], Renderer] = {}
        self._sizes: dict[tuple[str, int], int] = {}
        self._lock = Lock()
        self._brands = 0, Brands()

    def brands(self, conn: Connection, stamp: int) -> Brands:
        """The revisions in force, read again only if `BRANDS_STAMP` has changed. Its `keys` may be out of date."""
        known = self._brands
        if known[0] != stamp:
            self._brands = known = stamp, load_brands(conn)
        return known[1]

    def renderer(self, conn: Connection, key: str, number: int) -> Renderer:
        if found := self._renderers.get((key, number)):
            return found
        found = load_renderer(conn, key, number)
        size = len(found.compiled.model_dump_json())
        with self._lock:
            self._renderers[key, number], self._sizes[key, number] = found, size
            excess = sum(self._sizes.values()) - CACHED_BYTES
            while excess > 0 and len(self._sizes) > 1:
                oldest = next(iter(self._sizes))
                excess -= self._sizes.pop(oldest)
                del self._renderers[oldest]
        return found

    def live(self, conn: Connection, key: str) -> LiveTemplate | None:
        found = next(iter(_LIVE.run(conn, {"key": key})), None)
        if found is None or (number := found.live_version) is None:
            return None
        renderer, is_archived = self.renderer(conn, key, number), found.archived_at is not None
        return LiveTemplate(key, number, renderer, found.secret_fields, is_archived, split=Split.read(found.split))

    def live_by_key(self, conn: Connection, keys: Collection[str]) -> dict[str, LiveTemplate]:
        """Those of the templates that are published, in one query."""
        return {
            key: LiveTemplate(key, number, self.renderer(conn, key, number), secret_fields, archived_at is not None)
            for key, number, secret_fields, archived_at in _SEVERAL_LIVE.run(conn, {"keys": keys})
        }


def get_version(conn: Connection, key: str, number: int) -> Version:
    if version := row(conn, select(Version).where(Version.template_key == key, Version.number == number)):
        return version
    raise NotFound(f"The template {key!r} has no version {number}.")


class VersionSummary(NamedTuple):
    number: int
    published_at: datetime
    published_by: str
    note: str
    counted_since: datetime | None


def list_publications(conn: Connection, key: str, numbers: range) -> list[VersionSummary]:
    """Who published each of these versions, when and why, newest first."""
    facts = select(Version.number, Version.published_at, Version.published_by, Version.note, Version.counted_since)
    chosen = facts.where(Version.template_key == key, Version.number >= numbers.start, Version.number < numbers.stop)
    return [VersionSummary(*each) for each in conn.execute(chosen.order_by(Version.number.desc()))]


def load_renderer(conn: Connection, key: str, number: int) -> Renderer:
    version = get_version(conn, key, number)
    return Renderer(Document.model_validate(version.document), Compiled.model_validate(version.compiled))


def live_copies(conn: Connection) -> dict[str, Shared]:
    """The shared parts that each live, unarchived template has copied in, by key."""
    live = (Template.key == Version.template_key) & (Template.live_version == Version.number)
    query = select(Template.key, Version.compiled["shared"].as_string()).join(Version, live)
    query = query.where(Template.archived_at.is_(None)).order_by(Template.key)
    # Most templates hold the same copies, so each different text is parsed once.
    parsed = cache(Shared.model_validate_json)
    return {key: parsed(copies or "{}") for key, copies in conn.execute(query)}


def tried_copies(conn: Connection) -> dict[str, Shared]:
    """The same for the new version of each running experiment."""
    tried = (Template.key == Version.template_key) & (Template.split["new_version"].as_integer() == Version.number)
    query = select(Template.key, Version.compiled["shared"]).join(Version, tried).order_by(Template.key)
    return {key: Shared.model_validate(copies or {}) for key, copies in conn.execute(query)}


def latest_version(conn: Connection, key: str) -> int:
    """It is not the live one if an experiment has tried it and not kept it."""
    return conn.scalar(select(func.max(Version.number)).where(Version.template_key == key)) or 0


def was_only_tried(conn: Connection, key: str, number: int) -> bool:
    """Whether it is, or is a refresh of, the new side of an experiment that has not kept it."""
    return any(
        get_version(conn, key, each.number).document == get_version(conn, key, number).document
        for each in list_experiments(conn, key)
        if each.number <= number <= each.new_version and each.outcome != "kept_new"
    )


def store_version(conn: Connection, key: str, document: Document, compiled: Compiled, author: str, note: str) -> int:
    """Gives a checked document the next number, without making it live. The template's row must be locked."""
    number = latest_version(conn, key) + 1
    conn.execute(
        insert(Version).values(
            template_key=key,
            number=number,
            document=document.stored(),
            compiled=compiled.model_dump(mode="json", exclude_none=True),
            published_at=clock.now(),
            published_by=author,
            note=note,
        )
    )
    return number


def add_version(
    conn: Connection,
    key: str,
    document: Document,
    compiled: Compiled,
    author: str,
    note: str,
    *,
    is_refresh: bool = False,
) -> int:
    """Makes a checked document live and returns its number.

    That ends a running experiment, unless it is a refresh: the live content with newer shared parts.
    """
    template = get_template(conn, key, lock=True)
    number = store_version(conn, key, document, compiled, author, note)
    if not is_refresh:
        end_experiment(conn, template, "replaced", author, clock.now())
    elif split := Split.read(template.split):
        change_experiment(conn, key, split.number, old_version=number)
    secret_fields = sorted({*template.secret_fields, *document.secret_fields})
    changes = {"live_version": number, "secret_fields": secret_fields, "upgrade_problem": None}
    conn.execute(update(Template).where(Template.key == key).values(changes))
    return number
