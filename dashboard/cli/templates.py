"""The `templates` commands."""

from pathlib import Path

import click

from dashboard.cli.opening import open_service
from pipeline.runtime.audit import COMMAND_LINE


@click.group()
def templates() -> None:
    """Templates, layouts, blocks, phrases and brands as TOML files."""


@templates.command("export")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--live", is_flag=True, help="What is published, in place of the drafts.")
def export(folder: Path, live: bool) -> None:
    """Write one file for each template, layout and block into FOLDER."""
    from templates_store.files.folder import export_files

    with open_service().db.read() as conn:
        files = export_files(conn, live=live)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise click.ClickException(f"{error.filename}: {error.strerror}") from None
    click.echo(f"Wrote {len(files)} {'file' if len(files) == 1 else 'files'} to {folder}.")


@templates.command("import")
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--publish", is_flag=True, help="Also check the templates and make them live.")
@click.option("--force", is_flag=True, help="With --publish: even if real events would fail.")
def import_(folder: Path, publish: bool, force: bool) -> None:
    """Save the files in FOLDER as drafts. If any is bad, nothing changes."""
    from pipeline.authoring.publishing.importing import import_folder
    from templates_store.files.folder import read_folder

    if force and not publish:
        raise click.UsageError("--force needs --publish.")
    done = import_folder(open_service(), read_folder(folder), COMMAND_LINE, publish=publish, force=force)
    lines = [
        *(f"Saved {name}." for name in done.shared),
        *(f"Saved the draft of {key}." for key in done.drafts),
        *(f"Published {key}." for key in done.published),
        *(f"That ended the experiment on {key}." for key in done.ended),
    ]
    click.echo("\n".join(lines) or "Nothing has changed.")
