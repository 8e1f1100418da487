"""The base of a plain list of records, so that all such lists search, filter, sort, page and export alike."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, ClassVar

from flask import Response, request, stream_with_context
from flask_admin import expose
from flask_admin.model import BaseModelView
from sqlalchemy import Connection, Select, inspect, select

from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.formats import reader_zone, when
from dashboard.web.forms import Form, fields
from pipeline.base.paging import Page, page
from pipeline.base.search_text import LONGEST_SEARCH, SearchText, read_search
from pipeline.imports.exports import PAGE, as_csv
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.orm import Base, Json


class ListFilter(Form):
    """A list's search box. A subclass adds its filters."""

    q = fields.Text("Search", longest=LONGEST_SEARCH, type="search")


class RecordList(Screen, BaseModelView):  # type: ignore[misc]
    """A ModelView that only reads: changes go through views of the subclass's own, and so through audited functions.

    Only the columns in `column_list` and `column_export_list` can show. A sortable one holds no NULL, and on a table
    that grows it needs an index.
    """

    model: type[Base]
    permission: ClassVar[Permission]
    export_permission: ClassVar[Permission] = Permission.ADMINISTER
    filter_form: ClassVar[type[Form]] = ListFilter
    column_default_sort: tuple[str, bool]
    tie_breakers: tuple[str, ...] = ()
    """The further columns of the index by which it sorts, where thousands of rows may share one value."""
    labels_cells = True
    """Whether a value has its column's name before it on a phone, where there are no headings."""

    page_size = 50
    column_sortable_list: Any = ()
    column_searchable_list: Any = ()
    column_type_formatters: Any = {
        type(None): lambda view, value, name: "",
        datetime: lambda view, value, name: when(value),
    }
    column_type_formatters_export: Any = {
        type(None): lambda view, value, name: "",
        bool: lambda view, value, name: "Yes" if value else "No",
        list: lambda view, value, name: ", ".join(value),
        datetime: lambda view, value, name: value.astimezone(reader_zone()).isoformat(" ", "seconds"),
    }
    # Flask-Admin's own routes need an ORM session, page by offset, and would write past the audit log.
    index_view = create_view = edit_view = details_view = delete_view = action_view = ajax_lookup = ajax_update = None
    export: Any = None
    form = Form

    def __init_subclass__(cls) -> None:
        def index(self: RecordList) -> tuple[str, int]:
            return self._show()

        def export(self: RecordList) -> Response:
            return self._export()

        cls.index = expose("/")(guards.staff(cls.permission)(index))
        cls.export = expose("/-/export.csv")(guards.staff(cls.export_permission)(export))

    def __init__(self) -> None:
        BaseModelView.__init__(self, self.model, self.title, endpoint=self.slug)

    def query(self, wanted: Any, search: SearchText) -> Select[Any]:
        """The records that the valid `filter_form` asks for."""
        columns = [getattr(self.model, name) for name in self.column_searchable_list]
        return select(self.model).where(search.within(*columns)) if columns else select(self.model)

    def add_details(self, conn: Connection, records: list[Any]) -> None:
        """Sets attributes on a page of records, for the columns that come from other tables."""

    def page_values(self, conn: Connection, records: list[Any]) -> Json:
        """What else `list_template` needs."""
        return {}

    def _show(self) -> tuple[str, int]:
        wanted, found = self.filter_form.from_query(), Page[Any]([], None)
        if not wanted.errors:
            with wanted.catching():
                query = self._query(wanted)
                with service().db.read() as conn:
                    found = self._read(conn, query, request.args.get("cursor"), self.page_size)
        with service().db.read() as conn:
            values = self.page_values(conn, found.items)
        values |= {"page": found, "wanted": wanted, "columns": self._list_columns, "order": self._order()}
        values["is_filtered"] = any(wanted.data.values()) or bool(wanted.errors)
        return self.render(self.list_template, **values), 422 if wanted.errors or wanted.notice else 200

    def _export(self) -> Response:
        wanted = self.filter_form.from_query()
        wanted.raise_errors()
        query = self._query(wanted)
        with service().db.write() as conn:
            audit.record(conn, actor(), Action.LIST_EXPORTED, self.title)
        headers = {"Content-Disposition": f'attachment; filename="zvonek-{self.slug}.csv"'}

        def text() -> Iterator[str]:
            # Without the byte order mark, Excel misreads accents.
            yield "\ufeff"
            yield from as_csv(self._table(query))

        return Response(stream_with_context(text()), mimetype="text/csv", headers=headers)

    def _table(self, query: Select[Any]) -> Iterator[list[str]]:
        yield [label for _, label in self._export_columns]
        cursor = None
        while True:
            with service().db.read() as conn:
                found = self._read(conn, query, cursor, PAGE)
            for record in found.items:
                yield [str(self.get_export_value(record, name)) for name, _ in self._export_columns]
            if (cursor := found.next) is None:
                return

    def _query(self, wanted: Form) -> Select[Any]:
        return self.query(wanted, read_search(wanted.data.get("q")))

    def _read(self, conn: Connection, query: Select[Any], cursor: str | None, limit: int) -> Page[Any]:
        name, descending = self._order()
        names = dict.fromkeys([name, *self.tie_breakers, *(column.name for column in inspect(self.model).primary_key)])
        found = page(conn, query, [getattr(self.model, each) for each in names], cursor, limit, descending=descending)
        self.add_details(conn, found.items)
        return found

    def _order(self) -> tuple[str, bool]:
        name = request.args.get("sort", "")
        return (name, "desc" in request.args) if name in self.column_sortable_list else self.column_default_sort
