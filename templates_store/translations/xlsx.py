"""Writes and reads Excel workbooks for translators."""

import io
import zipfile
from collections.abc import Iterable

from templates_store.base.errors import Invalid, TooLarge
from templates_store.translations.entries import ENTRIES_LIMIT, ReturnedFile, TranslationEntry
from templates_store.translations.table import Row, read_tables, rows_of

MEDIA_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
UNPACKED_LIMIT = 32 * 2**20
# A workbook with all its rows has about half as many.
ELEMENTS_LIMIT = 1_000_000
COLUMNS_READ = 30
WIDTHS = {"A": 30, "B": 34, "C": 10, "D": 70, "E": 70}


def write(locale: str, entries: Iterable[TranslationEntry]) -> bytes:
    # Slow to import, and seldom needed.
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font

    book = Workbook()
    sheet = book.active
    sheet.title, sheet.freeze_panes = "Translations", "A2"
    for cells in rows_of(locale, entries):
        sheet.append(cells)
    for row in sheet.iter_rows():
        for cell in row:
            # Text stays text: `=1+1` is no formula, and what the translator types becomes no date.
            cell.data_type, cell.number_format = "s", "@"
            cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=cell.row == 1)
    for column, width in WIDTHS.items():
        sheet.column_dimensions[column].width = width
    sheet.column_dimensions["F"].hidden = True
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def read(name: str, content: bytes) -> ReturnedFile:
    return read_tables(name, _sheets(name, content))


def _check_unpacked(name: str, size: int) -> None:
    if size > UNPACKED_LIMIT:
        raise TooLarge(f"{name} unpacks to over the limit of {UNPACKED_LIMIT // 2**20} MB")


def _sheets(name: str, content: bytes) -> list[list[Row]]:
    from openpyxl import load_workbook

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        _check_unpacked(name, sum(part.file_size for part in archive.infolist()))
        if sum(xml.count(b"<") - xml.count(b"</") for xml in map(archive.read, archive.infolist())) > ELEMENTS_LIMIT:
            raise TooLarge(f"{name} has over the limit of {ELEMENTS_LIMIT:,} XML elements. Split it, or save it as CSV")
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        bounds = {"min_row": 1, "max_row": ENTRIES_LIMIT + 2, "max_col": COLUMNS_READ, "values_only": True}
        sheets = [list(sheet.iter_rows(**bounds)) for sheet in book.worksheets[:10]]
        # A text is stored once, however many cells show it.
        _check_unpacked(name, sum(len(cell) for rows in sheets for row in rows for cell in row if type(cell) is str))
        return sheets
    except TooLarge:
        raise
    except Exception:  # openpyxl has no one error for a damaged file.
        raise Invalid(f"{name} cannot be opened. Save it from Excel as .xlsx, without a password") from None
