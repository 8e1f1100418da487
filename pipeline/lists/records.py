"""The rows of a CSV text, numbered as a spreadsheet shows them. A broken row never takes its neighbours with it."""

import csv
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pipeline.lists.cells import plain

# As much as the csv module allows one cell.
ROW_LIMIT = 128 * 1024
UNCLOSED = "a quotation mark is never closed"
TOO_LONG = f"is over the limit of {ROW_LIMIT // 1024} KB for a row"


class Row(NamedTuple):
    number: int
    cells: list[str]
    problem: str = ""


def read_rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    """Leaves out empty rows."""
    for number, (cells, problem) in enumerate(_records(iter(lines), separator), 1):
        cells = [plain(cell) for cell in cells]
        text = "".join(cells)
        if "\0" in text:
            yield Row(number, [cell.replace("\0", "") for cell in cells], "holds a NUL character")
        elif text or problem:
            yield Row(number, cells, problem)


def _records(lines: Iterator[str], separator: str) -> Iterator[tuple[list[str], str]]:
    taken: list[str] = []

    def feed() -> Iterator[str]:
        size = 0
        for line in lines:
            size = (size if taken else 0) + len(line)
            taken.append(line)
            if size > ROW_LIMIT:
                raise csv.Error(TOO_LONG)
            yield line

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=separator, strict=True, skipinitialspace=True):
                taken.clear()
                yield cells, ""
            return
        except csv.Error:
            # A stray quotation mark has swallowed these lines, so each is read by itself.
            yield from (_alone(line, separator) for line in taken)
            taken.clear()


def _alone(line: str, separator: str) -> tuple[list[str], str]:
    if len(line) > ROW_LIMIT:
        return [line[:100]], TOO_LONG
    if line.count('"') % 2:
        return line.split(separator), UNCLOSED
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True)), ""
