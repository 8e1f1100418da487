"""The `templates` commands."""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dashboard.cli.opening import open_service
from pipeline.runtime.audit import COMMAND_LINE

if TYPE_CHECKING:
    from pipeline.authoring.promotion.report import ImportReport
    from templates_store.files.images import Files

_EXPORTED_PATH = re.compile(r"((templates|layouts|blocks|brands|images)/)?\w[\w.-]*\.(toml|png|jpg|gif)", re.ASCII)
_url = click.option("--url", help="Use the API of the Zvonek at this address, and not the database.")
_key = click.option("--key", envvar="ZVONEK_KEY", help="The API key for --url. Better set as ZVONEK_KEY.")


@click.group()
def templates() -> None:
    """Templates, and all that they need, as files."""


@templates.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--live", is_flag=True, help="What is published, in place of the drafts.")
@_url
@_key
def export(folder: Path, live: bool, url: str | None, key: str | None) -> None:
    """Write the templates, layouts, blocks, phrases, brands, categories and images into FOLDER."""
    if url is not None:
        files = _fetch(url, key, live)
    else:
        from pipeline.authoring.promotion.transfer import export_all

        with open_service().db.read() as conn:
            files = export_all(conn, live=live)
    contents = {**{name: text.encode() for name, text in files.texts.items()}, **files.images}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in contents.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}") from None
    click.echo(f"Wrote {len(contents)} {'file' if len(contents) == 1 else 'files'} to {folder}.")


def _fetch(url: str, key: str | None, live: bool) -> "Files":
    from dashboard.cli.remote import call
    from templates_store.files.folder import BODY_LIMIT
    from templates_store.files.images import Files

    answer = call(url, key, f"/template-files?live={str(live).lower()}", None, 2 * BODY_LIMIT)
    try:
        texts = {name: text.encode().decode() for name, text in answer["files"].items()}
        files = Files(texts, {name: b64decode(content) for name, content in answer["images"].items()})
    except (KeyError, AttributeError, TypeError, ValueError):
        raise click.ClickException("The answer is not an export. Check --url.") from None
    for name in (*files.texts, *files.images):
        if not _EXPORTED_PATH.fullmatch(name):
            raise click.ClickException(f"The answer names the file {name!r}, which is no part of an export.")
    return files


@templates.command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--publish", is_flag=True, help="Also check the templates and make them live.")
@click.option("--force", is_flag=True, help="With --publish: even if real events would fail.")
@click.option("--dry-run", is_flag=True, help="Run every check and show what would change, but change nothing.")
@click.option("--keep-edits", is_flag=True, help="Leave dashboard edits alone, and stop if their files changed too.")
@click.option("--replace", multiple=True, metavar="KIND/KEY", help="With --keep-edits: take this one from its file.")
@_url
@_key
def import_(folder: Path, url: str | None, key: str | None, **given: Any) -> None:
    """Save the files in FOLDER as drafts. If any is bad, nothing changes."""
    from pydantic import ValidationError

    from dashboard.cli.remote import call
    from pipeline.authoring.promotion.report import ImportOptions, ImportReport
    from templates_store.files.folder import BODY_LIMIT, read_files
    from templates_store.files.images import referenced_paths

    options = ImportOptions(**given)
    if options.force and not options.publish:
        raise click.UsageError("--force needs --publish.")
    if options.replace and not options.keep_edits:
        raise click.UsageError("--replace needs --keep-edits.")
    files = read_files(folder)
    if url is not None:
        images = {name: b64encode(content).decode() for name, content in files.images.items()}
        body = options.model_dump() | {"files": files.texts, "images": images}
        try:
            report = ImportReport.model_validate(call(url, key, "/template-files", body, BODY_LIMIT))
        except ValidationError:
            raise click.ClickException("The answer is not the report of an import. Check --url.") from None
    else:
        from pipeline.authoring.promotion.transfer import import_files

        service = open_service()
        if not service.settings.public_url and referenced_paths(files.texts):
            raise click.ClickException(
                "Set ZVONEK_PUBLIC_URL as the server has it. The images' addresses start with it."
            )
        report = import_files(service, files, options, COMMAND_LINE)
    lines = [*(_planned(report) if options.dry_run else _done(report))]
    lines += [f"{key} is archived here. Its events are refused until it is restored." for key in report.archived]
    click.echo("\n".join(lines) or ("Nothing would change." if options.dry_run else "Nothing has changed."))
    if report.conflicts:
        raise click.ClickException(
            "The import would stop at the conflicts above, and change nothing. To keep an edit, export it and commit "
            f"that file. To drop it, add `--replace {report.conflicts[0].name}`."
        )


def _done(report: "ImportReport") -> Iterator[str]:
    yield from (f"Saved {name}." for name in report.saved)
    yield from (f"Saved the draft of {key}." for key in report.drafts)
    yield from (f"Published {key}." for key in report.published)
    yield from (f"That ended the experiment on {key}." for key in report.ended_experiments)
    for item in report.items:
        if item.outcome == "needs_publish":
            yield f"Left out {item.name}, which needs --publish."
        elif item.edits:
            yield f"{'Kept' if item.outcome == 'kept' else 'Replaced'} an edit of {item.name}: {'; '.join(item.edits)}."


def _planned(report: "ImportReport") -> Iterator[str]:
    headings = {
        "added": ("Would add {}.", ""),
        "changed": ("Would change {}.", "This replaces an edit"),
        "kept": ("Would keep {}, whose file has nothing new.", "Edited here"),
        "conflict": ("Conflict in {}, whose file is not the one last imported.", "Edited here"),
        "needs_publish": ("Would leave out {}, which needs --publish.", "Edited here"),
    }
    for item in report.items:
        heading, about_edits = headings[item.outcome]
        yield heading.format(item.name)
        yield from (f"  {about_edits}: {edit}" for edit in item.edits)
        yield from (f"  {line}" for line in item.difference)
    yield from (f"Would save {name}." for name in report.saved if name.startswith("the image "))
    yield from (f"Would publish {key}." for key in report.published)
    yield from (f"Would end the experiment on {key}." for key in report.ended_experiments)
