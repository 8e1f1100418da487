"""Exports an install's files, and imports another's: all of them, or nothing."""

from dataclasses import replace

from sqlalchemy import Connection

from pipeline.authoring.promotion.comparing import Comparison, compare, save_marks
from pipeline.authoring.promotion.differences import difference
from pipeline.authoring.promotion.report import ImportedItem, ImportOptions, ImportReport, Outcome
from pipeline.authoring.publishing.importing import FolderRelease
from pipeline.base import clock
from pipeline.recipients.category_settings import change_category, load_categories
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Invalid
from templates_store.base.spelling import did_you_mean
from templates_store.files.folder import FOLDER_LIMIT, Folder, export_files, parse_files
from templates_store.files.images import Files, NewImage, new_images, with_images
from templates_store.images.library import store_image

_LEFT_ALONE = ("kept", "needs_publish")
_CONFLICTS_NAMED = 20


def export_all(conn: Connection, *, live: bool, most_bytes: int = FOLDER_LIMIT) -> Files:
    return with_images(conn, export_files(conn, live=live, categories=load_categories(conn)), most_bytes)


def import_files(service: Service, files: Files, options: ImportOptions, actor: str) -> ImportReport:
    """Imports with an admin's rights. A dry run does the same in a transaction that it rolls back."""
    if options.force and not options.publish:
        raise Invalid.field("force", "needs publish")
    folder = parse_files(files, service.public_url)
    with service.db.read() as conn:
        images, compared = new_images(conn, files, folder.image_names), compare(conn, folder, publish=options.publish)
        _check_names(compared, options)
        outcomes = {each.name: outcome for each in compared if (outcome := _outcome(each, options))}
        report = ImportReport(
            items=[_item(each, outcomes[each.name], options) for each in compared if each.name in outcomes]
        )
        if report.conflicts:
            if options.dry_run:
                return report
            raise _refusal(report)
        taken = [each for each in compared if outcomes.get(each.name) not in _LEFT_ALONE]
        folder = _only(folder, taken)
        release = FolderRelease(conn, folder, publish=options.publish, force=options.force)
    release.require_passing()
    with service.db.write() as conn:
        if compare(conn, folder, publish=options.publish) != taken:
            raise Conflict("Somebody changed a template or a part of one while the files were checked. Try again.")
        _store(conn, images, actor)
        done = release.write(conn, actor)
        categories = [each.key for each in taken if each.kind == "category" and each.differing]
        _save_categories(conn, folder, categories, actor)
        # An edit that was exported into its file counts as imported, or the next edit would pass for a conflict.
        adopted = [each for each in compared if outcomes.get(each.name) == "kept" and each.is_live]
        save_marks(conn, taken + adopted, actor, publish=options.publish)
        if options.dry_run:
            conn.rollback()
    report.saved = [*(f"the image {each.name}" for each in images), *done.shared]
    report.saved += [f"the category {key}" for key in categories]
    report.drafts, report.published, report.ended_experiments = done.drafts, done.published, done.ended
    report.archived = done.archived
    return report


def _outcome(compared: Comparison, options: ImportOptions) -> Outcome | None:
    """None if the file is as things are here."""
    if not compared.differing:
        return None
    if compared.kind == "category" and not options.publish:
        return "needs_publish"
    if compared.edits and options.keep_edits and compared.name not in options.replace:
        return "conflict" if compared.is_file_changed and not compared.is_live else "kept"
    is_new = not compared.edits and all(each.value is None for each in compared.present)
    return "added" if is_new else "changed"


def _item(compared: Comparison, outcome: Outcome, options: ImportOptions) -> ImportedItem:
    lines: list[str] = []
    shown = [each for each in compared.differing if each.value is not None]
    if options.dry_run and outcome != "kept":
        if len(shown) == 2 and shown[0].value == shown[1].value:
            shown = [shown[0]._replace(label="")]
        for each in shown:
            found = difference(each.value or {}, compared.file)
            lines += [f"Against {each.label}:", *(f"  {line}" for line in found)] if each.label else found
    return ImportedItem(name=compared.name, outcome=outcome, edits=compared.edits, difference=lines)


def _check_names(compared: list[Comparison], options: ImportOptions) -> None:
    names = [each.name for each in compared]
    for name in sorted(set(options.replace).difference(names)):
        hint = did_you_mean(name, names) or "; write it like template/welcome"
        raise Invalid.field("replace", f"the files hold no {name!r}{hint}")


def _refusal(report: ImportReport) -> Conflict:
    lines = [f"  {each.name}: {'; '.join(each.edits)}" for each in report.conflicts[:_CONFLICTS_NAMED]]
    if more := len(report.conflicts[_CONFLICTS_NAMED:]):
        lines.append(f"  and {more:,} more")
    return Conflict(
        "\n".join(
            [
                "Nothing was imported. These were edited here, and their files are not the ones last imported:",
                *lines,
                "A dry run shows the differences. To keep an edit, export it into its file. To drop it, "
                f"add `--replace {report.conflicts[0].name}`.",
            ]
        ),
        {"conflicts": {each.name: each.edits for each in report.conflicts}},
    )


def _only(folder: Folder, taken: list[Comparison]) -> Folder:
    names = {(each.kind, each.key) for each in taken}
    return replace(
        folder,
        templates={key: each for key, each in folder.templates.items() if ("template", key) in names},
        brands={key: each for key, each in folder.brands.items() if ("brand", key) in names},
        layout_files={key: each for key, each in folder.layout_files.items() if ("layout", key) in names},
        block_files={key: each for key, each in folder.block_files.items() if ("block", key) in names},
        categories={key: each for key, each in folder.categories.items() if ("category", key) in names},
        parts=[each for each in folder.parts if (type(each).__name__.lower(), each.key) in names],
    )


def _store(conn: Connection, images: list[NewImage], actor: str) -> None:
    for image in images:
        store_image(conn, image.prepared, image.name, actor, clock.now(), by_app=False)
        audit.record(conn, actor, Action.IMAGE_UPLOADED, image.name)


def _save_categories(conn: Connection, folder: Folder, keys: list[str], actor: str) -> None:
    """After the templates, since whether a category can be hidden depends on them."""
    for key in keys:
        try:
            change_category(conn, key, folder.categories[key], actor)
        except Invalid as error:
            assert folder.category_file
            raise folder.category_file.refusal(["categories", key, *error.detail], error.message) from None
