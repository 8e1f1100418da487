"""Checks and saves the templates, shared parts and brands of a folder of files."""

from dataclasses import dataclass

from sqlalchemy import Connection, update

from pipeline.authoring.publishing.brand_changes import BrandRelease, check_senders, save_brand_draft
from pipeline.authoring.publishing.candidates import Candidate
from pipeline.authoring.publishing.shared_changes import SharedRelease
from pipeline.base import clock
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import BrokenTemplate, Invalid
from templates_store.base.models import DEFAULT_BRAND, Template
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import list_drafts, load_brands
from templates_store.documents.document import Document, parse_document
from templates_store.documents.shared import Shared, load_shared
from templates_store.files.folder import Folder, TemplateFile
from templates_store.rendering.compiling import check_block, check_layout
from templates_store.store.drafts import list_templates, save_draft
from templates_store.store.versions import get_version

NOTE = "Imported from files"


@dataclass(frozen=True)
class Imported:
    drafts: list[str]
    shared: list[str]
    published: list[str]
    ended: list[str]
    """The templates whose experiments it has ended."""
    archived: list[str]
    """Those that it has changed and that stay archived, although their files are not."""


class FolderRelease:
    """A folder with the publishing that follows from it, under an admin's rights. What is unchanged is left alone."""

    def __init__(self, conn: Connection, folder: Folder, *, publish: bool, force: bool) -> None:
        self._folder, self._publish, self._force = folder, publish, force
        before, known = load_shared(conn), {template.key: template for template in list_templates(conn)}
        change = folder.change.without_unchanged(before)
        shared = change.applied_to(before)
        _check_layouts(folder, shared)
        _check_blocks(folder, shared)
        wanted = {key: each.document for key, each in folder.templates.items() if publish and not each.archived}
        wanted = {key: each for key, each in wanted.items() if not _is_old_side(conn, known.get(key), each)}
        self._known, self._new_brands = known, _new_brands(conn, folder, publish)
        self._brands = BrandRelease(conn, self._new_brands if publish else {}, leave_out=wanted)
        brands = self._brands.before.after(self._brands.changes)
        candidates = [
            Candidate(conn, key, known.get(key), "draft", each, shared, brands, wanted) for key, each in wanted.items()
        ]
        # One that stays as it is has still to render in the new brands.
        self._checked = [each for each in candidates if self._brands.changes or not each.is_live_already]
        self._candidates = [each for each in candidates if not each.is_live_already]
        self._shared = SharedRelease(conn, change, leave_out=wanted if publish else known)

    def require_passing(self) -> None:
        for candidate in self._checked:
            if problems := candidate.run().blocking(self._force):
                raise self._folder.templates[candidate.key].refusal(problems[0])
        self._shared.require_passing()
        self._brands.require_passing()

    def write(self, conn: Connection, actor: str) -> Imported:
        known, candidates = self._known, self._candidates
        self._brands.write(conn, actor, as_admin=True)
        for key, brand in self._new_brands.items() if not self._publish else ():
            save_brand_draft(conn, key, brand, actor)
        self._shared.write(conn, actor, as_admin=True)
        revisions = {key: _save(conn, key, each, known.get(key), actor) for key, each in self._folder.templates.items()}
        for candidate in candidates:
            candidate.revision = revisions[candidate.key] or candidate.revision
            candidate.make_live(conn, actor, NOTE, as_admin=True, force=self._force)
        published = sorted({candidate.key for candidate in (*candidates, *self._shared.candidates)})
        ended = [each.key for each in candidates if each.key in known and known[each.key].split]
        names = ["the brand" if key == DEFAULT_BRAND else f"the brand {key}" for key in self._new_brands]
        drafts = [key for key, revision in revisions.items() if revision]
        in_use = {key for key, each in self._folder.templates.items() if not each.archived} & {*drafts, *published}
        archived = sorted(key for key in in_use if key in known and known[key].archived_at)
        return Imported(drafts, [*names, *self._shared.change.names()], published, ended, archived)


def _is_old_side(conn: Connection, template: Template | None, document: Document) -> bool:
    """An export holds the live version. Importing that again leaves an experiment running, even with a new layout."""
    if not (template and template.split and template.live_version):
        return False
    return parse_document(get_version(conn, template.key, template.live_version).document) == document


def _new_brands(conn: Connection, folder: Folder, publish: bool) -> dict[str, Brand]:
    """Those that differ from the live ones, or without `publish`, from the ones saved last."""
    for key, brand in folder.brands.items():
        try:
            check_senders(brand)
        except Invalid as error:
            raise folder.brand_files[key].refusal(list(error.detail), error.message) from None
    known = load_brands(conn).after({} if publish else list_drafts(conn))
    return {key: each for key, each in folder.brands.items() if key not in known.keys or known.worn(key).brand != each}


def _check_layouts(folder: Folder, shared: Shared) -> None:
    for key, file in folder.layout_files.items():
        try:
            check_layout(shared.layouts[key], shared)
        except BrokenTemplate as error:
            raise file.refusal(["source"], error.problems[0].text, error.problems[0].line or 0) from None


def _check_blocks(folder: Folder, shared: Shared) -> None:
    for key, file in folder.block_files.items():
        try:
            check_block(shared.blocks[key], shared)
        except BrokenTemplate as error:
            problem = error.problems[0]
            is_here = problem.field == f"block {key}"
            words, line = (problem.text, problem.line or 0) if is_here else (str(problem), 0)
            raise file.refusal(["content", problem.locale], words, line) from None


def _save(conn: Connection, key: str, imported: TemplateFile, known: Template | None, actor: str) -> int | None:
    """Saves a draft, and returns its revision if it changed. Only a new template is imported as archived."""
    if known and known.draft == imported.document.stored():
        return None
    revision = save_draft(conn, key, imported.document, actor, known.revision if known else 0, cause="import")
    if imported.archived and not known:
        conn.execute(update(Template).where(Template.key == key).values(archived_at=clock.now()))
    audit.record(conn, actor, Action.DRAFT_IMPORTED, key)
    return revision
