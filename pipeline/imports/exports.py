"""Exports lists as CSV, a page at a time, so that a download holds neither a connection nor the whole list."""

import csv
import io
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from typing import IO

from sqlalchemy import Connection, select, tuple_

from pipeline.base.db import Database, batches
from pipeline.imports.cells import as_text
from pipeline.models.recipients import Recipient, Topic
from pipeline.models.tracking import Suppression
from pipeline.recipients.membership import members_after
from pipeline.recipients.profiles import find_recipients
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import NotFound
from templates_store.base.orm import rows

PAGE = 1000
RECIPIENT_COLUMNS = ("id", "email", "phone", "name", "locale", "timezone")


def as_csv(table: Iterable[Sequence[str | None]], separator: str = ",") -> Iterator[str]:
    for page in batches(table, PAGE):
        text = io.StringIO()
        csv.writer(text, delimiter=separator).writerows([as_text(cell or "") for cell in cells] for cells in page)
        yield text.getvalue()


def as_workbook(table: Iterable[Sequence[str]]) -> IO[bytes]:
    """Writes an XLSX file in which every cell is text, so that none runs as a formula or loses its zeros."""
    # Workers and commands import this module, and never write a workbook.
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book, file = Workbook(write_only=True), tempfile.TemporaryFile()  # noqa: SIM115
    sheet = book.create_sheet()
    for texts in table:
        cells = [WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", text)) for text in texts]
        for cell in cells:
            cell.data_type, cell.number_format = "s", "@"
        sheet.append(cells)
    book.save(file)
    file.seek(0)
    return file


def export_recipients(db: Database, actor: str, topic: str = "") -> Iterator[Sequence[str | None]]:
    """Returns the rows to export. The export is audited at once, not when the first row is read."""
    with db.write() as conn:
        if topic and conn.scalar(select(Topic.key).where(Topic.key == topic)) is None:
            raise NotFound(f"There is no topic {topic!r}.")
        audit.record(conn, actor, Action.TOPIC_EXPORTED if topic else Action.RECIPIENTS_EXPORTED, topic)
    return _recipients(db, topic)


def export_suppressions(db: Database, actor: str) -> Iterator[Sequence[str | None]]:
    with db.write() as conn:
        audit.record(conn, actor, Action.SUPPRESSIONS_EXPORTED)
    return _suppressions(db)


def _recipients(db: Database, topic: str) -> Iterator[Sequence[str | None]]:
    yield (*RECIPIENT_COLUMNS, "attributes")
    after: str | None = ""
    while after is not None:
        with db.read() as conn:
            page, after = _page(conn, topic, after)
        for each in page:
            attributes = json.dumps(each.attributes, ensure_ascii=False) if each.attributes else ""
            yield (*(getattr(each, name) for name in RECIPIENT_COLUMNS), attributes)


def _page(conn: Connection, topic: str, after: str) -> tuple[list[Recipient], str | None]:
    if topic:
        members = members_after(conn, topic, after, PAGE)
        return list(find_recipients(conn, members.ids).values()), members.until
    page = rows(conn, select(Recipient).where(Recipient.id > after).order_by(Recipient.id).limit(PAGE))
    return page, page[-1].id if page else None


def _suppressions(db: Database) -> Iterator[Sequence[str | None]]:
    """One row for each reason of each address. An erased person's suppression has no address, and is left out."""
    yield ("email", "phone", "reason", "note", "created_at")
    order = (Suppression.address, Suppression.id)
    query, last = select(Suppression).where(Suppression.active).order_by(*order).limit(PAGE), ("", 0)
    while True:
        with db.read() as conn:
            page = rows(conn, query.where(Suppression.address >= last[0], tuple_(*order) > last))
        if not page:
            return
        for each in page:
            key = each.address or ""
            last = key, each.id
            yield (*((key, "") if "@" in key else ("", key)), each.reason, each.note, each.created_at.isoformat())
