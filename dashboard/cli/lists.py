"""The `recipients` and `suppressions` commands. Spreadsheet libraries are imported late, for a quick start."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from dashboard.cli.opening import open_service
from pipeline.base.db import storable
from pipeline.base.words import count_of
from pipeline.imports import exports
from pipeline.imports.columns import CONSENT, CONSENT_FIELDS, IGNORED, Kind, column_index, title, with_choices
from pipeline.recipients.suppressions import REASONS
from pipeline.runtime.audit import COMMAND_LINE

if TYPE_CHECKING:
    from pipeline.imports.job import ImportJob
    from pipeline.imports.records import Row

TWINS_NAMED = DOUBTS_NAMED = 20
_FILE_OPTIONS = (
    click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path)),
    click.option("--column", "columns", multiple=True, metavar="NAME=FIELD", help="Say what a column holds."),
    click.option("--encoding", default="", help="Such as windows-1250, if it is guessed wrongly."),
    click.option("--sheet", default="", help="Which sheet of a workbook, if several hold lists."),
    click.option("--country", default="", help="Such as CZ, for phone numbers without a country code."),
    click.option("--dry-run", is_flag=True, help="Count and check the rows, and change nothing."),
)


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_FILE_OPTIONS):
        command = option(command)
    return command


@click.group()
def recipients() -> None:
    """Import and export recipients and topic members."""


@recipients.command("import")
@file_options
@click.option("--topic", default="", help="Also add them to this topic.")
@click.option("--keep-out", multiple=True, metavar="COLUMN=VALUE", help="This value means no. * is any unclear one.")
@click.option("--let-in", multiple=True, metavar="COLUMN=VALUE", help="This value is no objection.")
@click.option("--merge-twins", is_flag=True, help="Merge those once imported without an id into their row's id.")
def import_recipients(**options: Any) -> None:
    """Create and update recipients from CSV or XLSX. Exits 1 if a row was refused; the others still go in."""
    _import("recipients", **options)


@recipients.command("export")
@click.option("--topic", default="", help="Only the members of this topic.")
def export_recipients(topic: str) -> None:
    """Write recipients as CSV to standard output."""
    _print(exports.export_recipients(open_service().db, COMMAND_LINE, topic))


@click.group()
def suppressions() -> None:
    """Import, export and pull the addresses that we must not send to."""


@suppressions.command("import")
@file_options
@click.option("--reason", type=click.Choice(REASONS), help="For rows that name none.")
def import_suppressions(**options: Any) -> None:
    """Suppress the addresses in a CSV or XLSX file. Exits 1 if a row was refused; the others still go in."""
    _import("suppressions", **options)


@suppressions.command("export")
def export_suppressions() -> None:
    """Write suppressions as CSV to standard output."""
    _print(exports.export_suppressions(open_service().db, COMMAND_LINE))


@suppressions.command()
def sync() -> None:
    """Pull the bounces, spam reports and unsubscribes that your e-mail providers keep lists of."""
    from pipeline.imports import provider_sync

    for name, listed, news in provider_sync.sync(open_service(), COMMAND_LINE):
        click.echo(f"{name}: {listed:,} listed, {news:,} newly suppressed")


def _print(table: Iterable[Sequence[str | None]]) -> None:
    # As bytes, so that the file is UTF-8 whatever the locale.
    sys.stdout.buffer.writelines(text.encode() for text in exports.as_csv(table))


def _matched(header: list[str], guessed: list[str], columns: Sequence[str]) -> list[str]:
    if unclear := [each for each in columns if "=" not in each]:
        raise click.BadParameter(f"write NAME=FIELD, not {unclear[0]!r}", param_hint="--column")
    if not any(header) and not columns and IGNORED in guessed and len(header) > 1:
        raise click.ClickException(
            f"The file has no header row, so what {title(header, guessed.index(IGNORED))} holds is unclear. "
            "Add one, or name the columns by letter: --column A=id --column B=email"
        )
    return with_choices(header, guessed, {name: field for name, _, field in (each.rpartition("=") for each in columns)})


def _with_answers(job: "ImportJob", keep_out: Sequence[str], let_in: Sequence[str]) -> "ImportJob":
    """Each column that an answer names becomes a consent column."""
    from pipeline.imports.consent_words import value_key
    from pipeline.imports.job import OTHER_VALUES, ConsentAnswer

    fields, answers = list(job.fields), dict[str, dict[str, ConsentAnswer]]()
    given: dict[ConsentAnswer, Sequence[str]] = {"keep_out": keep_out, "let_in": let_in}
    for answer, options in given.items():
        for option in options:
            name, equals, value = option.partition("=")
            if not equals:
                raise click.UsageError(f"Write COLUMN=VALUE, not {option!r}.")
            index, key = column_index(job.header, name), OTHER_VALUES if value == "*" else value_key(value.strip())
            if answers.setdefault(str(index), {}).setdefault(key, answer) != answer:
                raise click.UsageError(f"{option!r} is given to both --keep-out and --let-in.")
            if fields[index] not in CONSENT_FIELDS:
                fields[index] = job.consent_columns[index].field if index in job.consent_columns else CONSENT
    return replace(job, fields=fields, answers=answers)


def _with_silence_let_in(job: "ImportJob", rows: Iterable["Row"], columns: Sequence[str]) -> "ImportJob":
    """A nightly job has nobody to ask, and must not lose rows over a column that it never called consent."""
    from pipeline.imports.standing import VALUES_SHOWN, silent_values

    stated = {*map(int, job.answers), *(column_index(job.header, each.rpartition("=")[0]) for each in columns)}
    answers = dict(job.answers)
    for index, values in silent_values(job, rows, stated).items():
        answers[str(index)] = {each.key: "let_in" for each in values}
        shown = ", ".join(f"{each.label} ({each.rows:,})" for each in values[:VALUES_SHOWN])
        click.echo(
            f"Warning: under {title(job.header, index)}, these say neither yes nor no, and are let in: {shown}. "
            "To say what they mean, give --keep-out COLUMN=VALUE or --let-in COLUMN=VALUE.",
            err=True,
        )
    return replace(job, answers=answers)


def _report_consent(job: "ImportJob", rows: Iterable["Row"]) -> None:
    from pipeline.imports.standing import VALUES_SHOWN, consent_values

    verdicts = {"no_objection": "let in", "unclear": "unclear"}
    for index, values in consent_values(job, rows).items():
        shown = [
            f"{each.label} {verdicts.get(each.meaning, 'kept out')} ({each.rows:,})" for each in values[:VALUES_SHOWN]
        ]
        more = ", and other values" if len(values) > VALUES_SHOWN else ""
        click.echo(f"Consent under {title(job.header, index)}: {', '.join(shown)}{more}.")


def _import(
    kind: Kind, file: Path, columns: Sequence[str], encoding: str, sheet: str, country: str, dry_run: bool, **more: Any
) -> None:
    from rich.console import Console
    from rich.progress import Progress

    from pipeline.imports.batches import ImportCounts, record_import
    from pipeline.imports.job import ImportJob
    from pipeline.imports.read_ahead import ReadAhead
    from pipeline.imports.sheets import open_sheet
    from pipeline.imports.twins import merge_twin, twins_to_merge

    db = open_service().db
    bar = Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with open(file, "rb") as source, open_sheet(source, encoding=encoding, sheet=sheet) as table, bar:
        fields = _matched(table.header, table.guess_fields(kind), columns)
        keep_out, let_in = more.pop("keep_out", ()), more.pop("let_in", ())
        more |= {"merges_twins_without_id": more.pop("merge_twins", False), "keeps_unclear_locales": True}
        job = ImportJob(
            kind, storable(file.name, 200), table.header, fields, COMMAND_LINE, country=country.upper(), **more
        )
        job = _with_answers(job, keep_out, let_in)
        job.check()
        job = _with_silence_let_in(job, table.rows(), columns)
        if not encoding and not table.encoding.lower().startswith("utf"):
            click.echo(f"Reading the file as {table.encoding}. If that is wrong, give --encoding.", err=True)
        tally, progress = ImportCounts(job, previewing=dry_run), bar.add_task("Importing", total=table.size)
        twin_rows: list[int] = []
        doubts = Counter[str]()
        if not dry_run:
            with db.write() as conn:
                record_import(conn, job, table.size)
        with closing(ReadAhead(job, table.batches())) as ahead:
            for rows, batch in ahead:
                for twin in () if dry_run else twins_to_merge(db, job, rows):
                    with db.write() as conn:
                        tally.counts["merged"] += merge_twin(conn, job, twin)
                with db.read() if dry_run else db.write() as conn:
                    results = batch.preview(conn) if dry_run else batch.apply(conn, ahead.start)
                twin_rows = (twin_rows + tally.add(results))[:TWINS_NAMED]
                doubts.update(each.doubt for each in results if each.doubt)
                bar.advance(progress, len(rows))
                for refused in (each for each in results if each.outcome == "refused"):
                    print(f"row {refused.row.number}: {refused.words}", file=sys.stderr)
        bar.stop()
        for doubt, count in doubts.most_common(DOUBTS_NAMED):
            click.echo(f"Warning: the language of {count_of(count, 'row')} is taken as written. {doubt}.", err=True)
        click.echo(f"{tally}." + (" Nothing was changed." if dry_run else ""))
        _report_consent(job, table.rows())
    _report_notices(tally.counts, twin_rows)
    sys.exit(1 if tally.counts["refused"] else 0)


def _report_notices(counts: Counter[str], twin_rows: list[int]) -> None:
    if merged := counts["merged"]:
        click.echo(f"Merged {count_of(merged, 'recipient')} who had been imported without an id.")
    if twins := counts["twin"]:
        named = ", ".join(map(str, twin_rows)) + (", …" if twins > len(twin_rows) else "")
        click.echo(f"Another recipient has the e-mail address of {count_of(twins, 'row')}: {named}.")
    if without_id := counts["twin_without_id"]:
        click.echo(f"For {without_id:,} of them, the other was imported without an id. --merge-twins merges those.")
    if stopped := counts["suppressed"]:
        click.echo(
            f"The file marks {stopped:,} as unsubscribed, without consent or bounced. An import suppresses them."
        )
    if counts["unclear"]:
        click.echo(
            "Say what each unclear value means with --keep-out COLUMN=VALUE or --let-in COLUMN=VALUE. "
            "If the column is not about consent, give --column COLUMN=attribute."
        )
