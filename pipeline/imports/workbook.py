"""Turns one sheet of a workbook into CSV, in a process of its own.

The reader holds a sheet as a full grid, so a tiny file with one far-off cell asks for gigabytes, and a failure
to get them aborts the process. Here it costs only the child.
"""

import csv
import resource
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
UNPACKED_LIMIT = 400 * 2**20
MEMORY_LIMIT = 2**30
SECONDS = 120
# Excel keeps 15 digits of a number, and fills the rest with zeros.
EXACT_BELOW = 1e15
_REFUSED = 3


class BadWorkbook(Exception):
    pass


def convert(workbook: Path, sheet: str, target: Path) -> None:
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError), zipfile.ZipFile(workbook) as archive:
        if sum(member.file_size for member in archive.infolist()) > UNPACKED_LIMIT:
            raise BadWorkbook(f"The workbook unpacks past the limit of {UNPACKED_LIMIT >> 20} MB. Save it as CSV.")
    command = [sys.executable, "-P", "-m", __name__, str(workbook), sheet, str(target)]
    try:
        child = subprocess.run(command, capture_output=True, timeout=SECONDS)
    except subprocess.TimeoutExpired:
        raise BadWorkbook(f"The workbook took over {SECONDS} seconds to read. Save it as CSV.") from None
    if child.returncode == _REFUSED:
        raise BadWorkbook(child.stdout.decode())
    if child.returncode:
        raise BadWorkbook(f"The workbook is damaged, or needs over {MEMORY_LIMIT >> 30} GB to read. Save it as CSV.")


def _text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and abs(value) >= EXACT_BELOW:
        return f"{value:.14E}"
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)


def _holds_addresses(sheet: CalamineSheet) -> bool:
    top = sheet.start[0] if sheet.start else 0
    return any("@" in str(cell) for cells in islice(sheet.iter_rows(), top, top + 50) for cell in cells)


def _chosen(book: CalamineWorkbook, wanted: str) -> CalamineSheet:
    if wanted in book.sheet_names:
        return book.get_sheet_by_name(wanted)
    if wanted:
        raise BadWorkbook(f"The workbook has no sheet {wanted!r}, only: {', '.join(book.sheet_names[:20])}.")
    visible = (each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible)
    filled = [sheet for sheet in map(book.get_sheet_by_name, visible) if sheet.start]
    lists = [sheet for sheet in filled if _holds_addresses(sheet)] or filled
    if len(lists) > 1:
        names = ", ".join(sheet.name for sheet in lists[:20])
        raise BadWorkbook(f"Several sheets could be the list: {names}. Name the sheet to import.")
    if not lists:
        raise BadWorkbook("The workbook is empty.")
    return lists[0]


def _write(workbook: str, wanted: str, target: str) -> None:
    try:
        with open(workbook, "rb") as file:
            sheet = _chosen(CalamineWorkbook.from_filelike(file), wanted)
    except PasswordError:
        raise BadWorkbook("The workbook has a password. Save it without one.") from None
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise BadWorkbook("The sheet has cells too far apart to read. Save it as CSV.") from None
        raise BadWorkbook("This is not a workbook, or it is damaged. If it is a ZIP archive, unpack it.") from None
    with open(target, "w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(_shown_rows(workbook, sheet))


def _shown_rows(workbook: str, sheet: CalamineSheet) -> Iterator[list[str]]:
    # It imports openpyxl, which is slow, and only the child needs it.
    from pipeline.imports.number_formats import shown_numbers

    # The reader gives the empty rows above the first cell, and not the empty columns to its left.
    left = sheet.start[1] if sheet.start else 0
    formatted = shown_numbers(workbook, sheet.name)
    ahead = next(formatted, None)
    for number, values in enumerate(sheet.iter_rows()):
        cells = [_text(value) for value in values]
        while ahead and ahead.row <= number:
            at = ahead.column - left
            if ahead.row == number and 0 <= at < len(values) and _is_exact_number(values[at]):
                cells[at] = ahead.text
            ahead = next(formatted, None)
        yield cells


def _is_exact_number(value: object) -> bool:
    """Dates keep their ISO form, and a number that has lost digits keeps its exponent, which gets it refused."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < EXACT_BELOW


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # One shared string may stand in every cell.
    resource.setrlimit(resource.RLIMIT_FSIZE, (UNPACKED_LIMIT, UNPACKED_LIMIT))
    # macOS has no such limit.
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_LIMIT, MEMORY_LIMIT))
    try:
        _write(*sys.argv[1:])
    except BadWorkbook as refusal:
        sys.stdout.buffer.write(str(refusal).encode(errors="replace"))
        sys.exit(_REFUSED)
