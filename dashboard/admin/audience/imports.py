"""The import screen: uploading, matching columns, previewing and importing; and the exports."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from flask import Response, flash, request, send_file, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, select

from dashboard.admin.audience import import_words
from dashboard.admin.audience.import_forms import ConfirmationForm, MatchingForm, UploadForm
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form
from pipeline.base.db import storable
from pipeline.imports import background, exports, uploads
from pipeline.imports.batches import read_batch
from pipeline.imports.job import OTHER_VALUES, ImportJob
from pipeline.imports.sheets import BYTES_LIMIT, open_sheet
from pipeline.imports.standing import VALUES_SHOWN, consent_values
from pipeline.models.imports import Import
from pipeline.models.recipients import Topic
from pipeline.recipients.topics import find_topic, key_for, refuse_segment
from templates_store.base.errors import Conflict, NotFound

ROWS_SHOWN = 8
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
# The form's other fields travel with the file.
UPLOAD_LIMIT = BYTES_LIMIT + 2**16
importer = guards.staff(Permission.IMPORT_LISTS)


class ImportsView(Screen):
    title, slug = "Import and export", "imports"

    @expose("/")
    @importer
    def index(self) -> str:
        with service().db.read() as conn:
            found = uploads.recent_imports(conn, _owner())
            recent = [(each, background.state_of(each, background.task_of(conn, each))) for each in found]
            form = UploadForm(url_for(".upload"), {"topic": request.args.get("topic", "")})
            return self._page(conn, "admin/imports.html", recent=recent, form=form)

    @expose("/upload", methods=["POST"])
    @guards.staff(Permission.IMPORT_LISTS, UPLOAD_LIMIT)
    def upload(self) -> ResponseReturnValue:
        form = UploadForm.submitted()
        file, kind = form.file.data, form.kind.data
        topic = _topic_key(form.topic.data) if kind == "recipients" else ""
        with open_sheet(file.stream, encoding=form.encoding.data or "", sheet=form.sheet.data) as sheet:
            name, separator = storable(file.filename or "", 200), None if sheet.is_workbook else sheet.separator
            job = ImportJob(kind, name, sheet.header, sheet.guess_fields(kind), actor(), topic, separator=separator)
            return self.go(".show", import_id=uploads.store_upload(service().db, sheet, job))

    @expose("/<import_id>")
    @importer
    def show(self, import_id: str) -> str:
        found = _opened(import_id)
        job = ImportJob(**found.job)
        with service().db.read() as conn:
            task = background.task_of(conn, found)
            state = background.state_of(found, task)
            if state == "matching" or (state == "previewed" and "match" in request.args):
                return self._matching(conn, found, job)
            topic = find_topic(conn, job.topic)
            first = uploads.chunk_rows(conn, import_id, 0)[:ROWS_SHOWN] if state == "previewed" else []
            shown = {"first": read_batch(job, first).preview(conn), "task": task, "state": state, "topic": topic}
            shown["twins"] = background.previewed_twins(conn, found) if state == "previewed" else []
            refused = uploads.first_refused(service().db, import_id, ROWS_SHOWN) if found.counts.get("refused") else []
            return self._page(conn, "admin/import.html", found=found, job=job, refused=refused, **shown)

    @expose("/<import_id>/preview", methods=["POST"])
    @importer
    def preview(self, import_id: str) -> ResponseReturnValue:
        found = _opened(import_id)
        form = MatchingForm.of_job(ImportJob(**found.job), Form.submitted().typed or ()).submitted()
        job = replace(
            form.applied_to(ImportJob(**found.job)),
            topic=_topic_key(form.topic.data),
            actor=actor(),
            replaces_addresses=member().is_admin,
        )
        job.check()
        if form.has_unseen_consent(job) and found.stage != "import" and not found.cleared_at:
            flash("Check what the values of each consent column mean, then preview.", "info")
            return form.show_again()
        background.start_preview(service(), import_id, job)
        return self.go(".show", import_id=import_id)

    @expose("/<import_id>/confirm", methods=["POST"])
    @importer
    def confirm(self, import_id: str) -> ResponseReturnValue:
        form = ConfirmationForm.submitted()
        background.start_import(
            service(),
            _opened(import_id).id,
            form.preview.data,
            actor(),
            is_admin=member().is_admin,
            merges_twins_without_id=form.merges_without_id.data,
            merged_rows=form.merged_rows.data,
        )
        return self.go(".show", import_id=import_id)

    @expose("/<import_id>/stop", methods=["POST"])
    @importer
    def stop(self, import_id: str) -> ResponseReturnValue:
        background.stop(service(), _opened(import_id).id, actor())
        return self.go(".show", import_id=import_id)

    @expose("/<import_id>/refused")
    @importer
    def refused(self, import_id: str) -> Response:
        found = _opened(import_id)
        if found.cleared_at:
            raise Conflict(background.GONE)
        # It starts as the upload's name did, which may be all that marks its rows as unsubscribed.
        name, table = f"{PurePath(found.job['file_name']).stem}-refused", uploads.refused_table(service().db, found)
        if separator := ImportJob(**found.job).separator:
            return _download(f"{name}.csv", table, separator)
        return send_file(exports.as_workbook(table), XLSX, as_attachment=True, download_name=f"{name}.xlsx")

    @expose("/export")
    @guards.staff(Permission.ADMINISTER)
    def export(self) -> Response:
        kind, topic = request.args.get("kind"), request.args.get("topic", "")
        separator = ";" if request.args.get("separator") == ";" else ","
        if kind == "recipients":
            return _download("recipients.csv", exports.export_recipients(service().db, actor(), topic), separator)
        if kind == "suppressions":
            return _download("suppressions.csv", exports.export_suppressions(service().db, actor()), separator)
        raise NotFound("Export either recipients or suppressions.")

    def _matching(self, conn: Connection, found: Import, job: ImportJob) -> str:
        posts_to = url_for(".preview", import_id=found.id)
        form = MatchingForm.of_job(job, Form(posts_to).typed or ())(posts_to, MatchingForm.values_of(job))
        if form.was_sent_back:
            job = form.applied_to(job)
        sample = [row.cells for row in uploads.chunk_rows(conn, found.id, 0) if not row.problem]
        examples = [
            [*dict.fromkeys(filter(None, (cells[index] for cells in sample)))][:3] for index in range(len(job.header))
        ]
        rows, counted = uploads.rows_to_count(conn, found)
        consent = {"values": consent_values(job, rows), "rows": counted, "shown": VALUES_SHOWN, "other": OTHER_VALUES}
        shown = {"form": form, "examples": examples, "consent": consent}
        return self._page(conn, "admin/import_columns.html", found=found, job=job, **shown)

    def _page(self, conn: Connection, page: str, **values: Any) -> str:
        newest = conn.execute(
            select(Topic.key, Topic.name).where(Topic.condition.is_(None)).order_by(Topic.created_at.desc()).limit(200)
        )
        return self.render(page, words=import_words, topics={key: name or key for key, name in newest}, **values)


def _owner() -> str | None:
    """Whose uploads the reader may see. An upload holds people, so only admins see other people's."""
    return None if member().is_admin else actor()


def _topic_key(typed: str) -> str:
    with service().db.read() as conn:
        refuse_segment(conn, key := key_for(conn, typed))
    return key


def _opened(import_id: str) -> Import:
    with service().db.read() as conn:
        return uploads.get_import(conn, import_id, _owner())


def _download(name: str, table: Iterable[Sequence[str | None]], separator: str) -> Response:
    # Without the byte-order mark, Excel takes the file for the system's code page.
    text = chain(["\ufeff"], exports.as_csv(table, separator))
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(text, mimetype="text/csv", headers={"Content-Disposition": disposition})
