"""The columns of a translator's spreadsheet, as a workbook or as CSV."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from templates_store.base.errors import Invalid, TooLarge
from templates_store.documents.locales import language_tag
from templates_store.translations.entries import ENTRIES_LIMIT, Returned, ReturnedFile, TranslationEntry, mark_of

CELL_LIMIT = 32_767
_TRANSLATION = re.compile(r"translation ?\((.+)\)")

Row = Sequence[Any]


def rows_of(locale: str, entries: Iterable[TranslationEntry]) -> Iterator[list[str]]:
    # Slow to import, and seldom needed.
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    yield ["ID", "About", "State", "Source", f"Translation ({language_tag(locale)})", "Exported"]
    for entry in entries:
        cells = [entry.id, entry.about, entry.state, entry.source, entry.translation, mark_of(entry.translation)]
        if any(len(text) > CELL_LIMIT or ILLEGAL_CHARACTERS_RE.search(text) for text in cells):
            raise TooLarge(f"“{entry.about}” does not fit a cell of {CELL_LIMIT:,} printable characters. Export PO.")
        yield cells


def read_tables(name: str, tables: Iterable[Iterable[Row]]) -> ReturnedFile:
    """Reads the first of the tables that has our header."""
    for table in tables:
        numbered = enumerate(table, 1)
        for _, row in numbered:
            header = [" ".join(unicodedata.normalize("NFKC", str(cell)).lower().split()) for cell in row]
            found = [match for cell in header if (match := _TRANSLATION.fullmatch(cell))]
            if len(found) == 1 and {"id", "source"} <= set(header):
                titles = ["translation" if title == found[0][0] else title for title in header]
                return ReturnedFile(name, found[0][1], list(_entries(name, numbered, titles)))
    raise Invalid(f"{name}, row 1: expected the columns ID, Source and one such as Translation (cs)")


def _entries(name: str, rows: Iterable[tuple[int, Row]], titles: list[str]) -> Iterator[Returned]:
    for number, row in rows:
        if number > ENTRIES_LIMIT + 1 and any(row):
            raise TooLarge(f"{name} has over the limit of {ENTRIES_LIMIT:,} rows")
        if any(row[len(titles) :]):
            raise Invalid(f"{name}, row {number}: there are more cells than columns. Look for a missing quote")
        # Of two columns with one title, the first counts.
        cells = dict(reversed(list(zip(titles, row, strict=False))))
        entry_id, source, translation, exported = (
            "" if cells.get(title) is None else cells[title] for title in ("id", "source", "translation", "exported")
        )
        if not isinstance(translation, str):
            raise Invalid(f"{name}, row {number}: Excel made {translation} a number or date. Format the cell as text")
        if translation:
            # Excel writes a carriage return like this.
            source, translation = (str(text).replace("_x000D_", "\r") for text in (source, translation))
            yield Returned(f"row {number}", str(entry_id).strip(), source, translation, str(exported).strip())
