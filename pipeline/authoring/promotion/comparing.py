"""Compares each thing in a folder with what is here, and with what the last import brought."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, NamedTuple

from pydantic import BaseModel
from sqlalchemy import Connection, select

from pipeline.authoring.publishing.importing import NOTE
from pipeline.recipients.category_settings import load_categories
from pipeline.runtime.audit import COMMAND_LINE
from templates_store.base.models import BrandRevision, SharedPart, Template, Version
from templates_store.base.orm import Json, row, rows
from templates_store.documents.blocks import Block
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import list_drafts, list_revisions, load_brands
from templates_store.documents.categories import CategorySettings
from templates_store.documents.document import parse_document
from templates_store.documents.layouts import Layout
from templates_store.documents.shared import BUILT_INS, load_shared
from templates_store.documents.shared_parts import read_parts, write_part
from templates_store.files.folder import Folder
from templates_store.files.images import portable
from templates_store.store.drafts import list_templates
from templates_store.store.versions import get_version

Kind = Literal["template", "layout", "block", "phrase", "brand", "category"]


class ImportMark(BaseModel):
    """The hashes of the file that was last imported, and of the one last imported with `publish`."""

    saved: str | None = None
    published: str | None = None


class Present(NamedTuple):
    """Something here that the import would replace."""

    label: str
    value: Json | None
    """None if there is none, which is an edit only if an import had brought it."""
    edit: str
    """What to call it if it is an edit."""
    is_built_in: bool = False
    since: datetime | None = None


@dataclass(frozen=True)
class Comparison:
    kind: Kind
    key: str
    file: Json
    present: list[Present]
    mark: ImportMark
    experiment: list[str] = field(default_factory=list)
    """Names the experiment that a change would end."""
    awaits_publishing: bool = False
    """An import without `publish` left the file here as a draft, which has not had its turn."""

    @property
    def name(self) -> str:
        return f"{self.kind}/{self.key}"

    @property
    def differing(self) -> list[Present]:
        return [each for each in self.present if each.value != self.file]

    @property
    def edits(self) -> list[str]:
        """What the import would replace that no import brought."""
        imported = {self.mark.saved, self.mark.published} - {None}
        untouched = {*imported, _hash(self.file)}
        return self.experiment + [
            each.edit
            for each in self.present
            if each.edit and (imported or not (each.value is None or each.is_built_in))
            if _hash(each.value) not in untouched
        ]

    @property
    def is_file_changed(self) -> bool:
        return _hash(self.file) != (self.mark.published if self.awaits_publishing else self.mark.saved)

    @property
    def is_live(self) -> bool:
        """Then the file has nothing to bring, however far its draft has moved on."""
        return self.present[0].value == self.file


def compare(conn: Connection, folder: Folder, *, publish: bool) -> list[Comparison]:
    marks = {name: ImportMark.model_validate(value) for name, value in read_parts(conn, "import mark").items()}
    return [
        *_brands(conn, folder, marks, publish),
        *_parts(conn, folder, marks),
        *_templates(conn, folder, marks, publish),
        *_categories(conn, folder, marks),
    ]


def save_marks(conn: Connection, imported: list[Comparison], actor: str, *, publish: bool) -> None:
    stored = read_parts(conn, "import mark")
    for each in imported:
        # A layout, a block or a phrase has no draft, so an earlier import of it is simply gone.
        is_final = publish or each.kind not in ("template", "brand")
        mark = ImportMark(saved=_hash(each.file), published=_hash(each.file) if is_final else each.mark.published)
        if mark.model_dump() != stored.get(each.name):
            write_part(conn, "import mark", each.name, mark, actor)


def _templates(
    conn: Connection, folder: Folder, marks: Mapping[str, ImportMark], publish: bool
) -> Iterator[Comparison]:
    known = {template.key: template for template in list_templates(conn)}
    for key, given in folder.templates.items():
        file, mark = _plain(given.document), marks.get(f"template/{key}")
        if (template := known.get(key)) is None:
            yield Comparison("template", key, file, [Present("", None, "")], ImportMark())
            continue
        draft = _plain(parse_document(template.draft))
        present = [Present("the draft", draft, f"the draft, saved {_by(template.edited_by, template.edited_at)}")]
        experiment, awaits = [], False
        if publish and not given.archived:
            present.insert(0, live := _live(conn, template, file))
            experiment = ["its running experiment"] if template.split and live.value != file else []
            awaits = draft == file and not experiment and bool(live.since and live.since < template.edited_at)
        mark = mark or _inferred_mark(conn, template, draft)
        yield Comparison("template", key, file, present, mark, experiment, awaits)


def _live(conn: Connection, template: Template, file: Json) -> Present:
    if template.live_version is None:
        return Present("", None, "")
    live = get_version(conn, template.key, template.live_version)
    if (value := _plain(parse_document(live.document))) == file:
        return Present("the live version", value, "")
    # A change of its layout publishes the same text again, in the name of somebody who did not write it.
    first = live
    while (
        first.number > 1
        and (earlier := get_version(conn, live.template_key, first.number - 1)).document == live.document
    ):
        first = earlier
    edit = f"version {first.number}, published {_by(first.published_by, first.published_at)}"
    return Present("the live version", value, edit, since=first.published_at)


def _inferred_mark(conn: Connection, template: Template, draft: Json) -> ImportMark:
    """Imports by earlier releases left no mark, but signed their drafts and versions."""
    imported = select(Version).filter_by(template_key=template.key, published_by=COMMAND_LINE)
    last = row(conn, imported.where(Version.note.startswith(NOTE)).order_by(Version.number.desc()).limit(1))
    published = _hash(_plain(parse_document(last.document))) if last else None
    return ImportMark(saved=_hash(draft) if template.edited_by == COMMAND_LINE else published, published=published)


def _parts(conn: Connection, folder: Folder, marks: Mapping[str, ImportMark]) -> Iterator[Comparison]:
    shared, stored = load_shared(conn), {(each.kind, each.key): each for each in rows(conn, select(SharedPart))}
    for part in folder.parts:
        kind: Kind = "layout" if isinstance(part, Layout) else "block" if isinstance(part, Block) else "phrase"
        here, saved = getattr(shared, f"{kind}s").get(part.key), stored.get((kind, part.key))
        value, mark = here and _plain(here), marks.get(f"{kind}/{part.key}")
        edit = f"saved {_by(saved.edited_by, saved.edited_at)}" if saved else "its reset" if here else "its deletion"
        if mark is None:
            mark = ImportMark(saved=_hash(value) if saved and saved.edited_by == COMMAND_LINE else None)
        is_built_in = here == getattr(BUILT_INS, f"{kind}s").get(part.key)
        yield Comparison(kind, part.key, _plain(part), [Present("", value, edit, is_built_in)], mark)


def _brands(conn: Connection, folder: Folder, marks: Mapping[str, ImportMark], publish: bool) -> Iterator[Comparison]:
    live, drafts = load_brands(conn), list_drafts(conn)
    for key, brand in folder.brands.items():
        if not publish:
            # Only an import writes a brand's draft, so there is no edit to lose.
            here = drafts.get(key) or (live.worn(key).brand if key in live.keys else None)
            present = Present("", _plain(here) if here else None, "")
        elif key in live.keys:
            edit = "".join(
                f"revision {each.number}, published {_by(each.published_by, each.published_at)}"
                for each in list_revisions(conn, key, 1)
            )
            present = Present("", _plain(live.worn(key).brand), edit, live.worn(key).brand == BUILT_INS.brand)
        else:
            present = Present("", None, "" if key in drafts else "its deletion")
        mark, awaits = marks.get(f"brand/{key}") or _brand_mark(conn, key), publish and drafts.get(key) == brand
        yield Comparison("brand", key, _plain(brand), [present], mark, awaits_publishing=awaits)


def _brand_mark(conn: Connection, key: str) -> ImportMark:
    imported = select(BrandRevision.value).filter_by(brand_key=key, published_by=COMMAND_LINE)
    value = conn.scalar(imported.order_by(BrandRevision.number.desc()).limit(1))
    published = _hash(_plain(Brand.model_validate(value))) if value else None
    return ImportMark(saved=published, published=published)


def _categories(conn: Connection, folder: Folder, marks: Mapping[str, ImportMark]) -> Iterator[Comparison]:
    known = load_categories(conn) if folder.categories else {}
    for key, given in folder.categories.items():
        # What the file leaves out is kept, and so is no difference.
        here = _plain(known.get(key, CategorySettings()))
        value = {name: each for name, each in here.items() if name in given.model_fields_set}
        present = Present("", value, "what was set for it here", is_built_in=not value)
        yield Comparison("category", key, _plain(given), [present], marks.get(f"category/{key}", ImportMark()))


def _plain(model: BaseModel) -> Json:
    """Without its defaults, so that neither spelling one out nor a later release's new field is a change."""
    return model.model_dump(mode="json", by_alias=True, exclude_defaults=True, exclude={"key"})


def _hash(value: Json | None) -> str:
    return hashlib.sha256(portable(json.dumps(value, sort_keys=True)).encode()).hexdigest()[:32]


def _by(actor: str, at: datetime) -> str:
    return f"by {actor} at {at:%Y-%m-%d %H:%M} UTC"
