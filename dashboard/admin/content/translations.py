"""The Translations screen: what needs work, translating side by side, and files for translators."""

import io

from flask import flash, request, send_file, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.content.editing import words
from dashboard.admin.content.editing.screens import editing_page
from dashboard.admin.content.reviewing.readable import readable
from dashboard.admin.content.reviewing.shared_parts import flash_effects
from dashboard.admin.content.translation_files import FORMATS, ImportForm, UploadForm, keep_upload, kept_upload
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from pipeline.authoring.editing import coverage
from pipeline.authoring.editing.translating import import_file
from pipeline.base.words import count_of
from templates_store.base.errors import Invalid, TooLarge
from templates_store.base.orm import Json
from templates_store.documents.locales import checked_locale, normal_locale
from templates_store.store.drafts import get_template
from templates_store.store.units import source_locale
from templates_store.translations.entries import ReturnedFile, entries_for
from templates_store.translations.plan import TranslationPlan, plan_import


class TranslationsView(Screen):
    title, slug = "Translations", "translations"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        with service().db.read() as conn:
            locales, lines = coverage.grid(conn)
            blocks = coverage.block_grid(conn, locales)
        context: Json = {"languages": words.language_names(locales), "states": words.STATES, "sample": coverage.SAMPLE}
        context |= {"blocks": blocks}
        return self.render(
            "admin/translations.html", locales=locales, lines=lines, upload=UploadForm(url_for(".upload")), **context
        )

    @expose("/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def translate(self, key: str) -> ResponseReturnValue:
        with service().db.read() as conn:
            draft = get_template(conn, key).draft
        if _locale() == source_locale(draft):
            return self.go("templates.edit", key=key)
        return editing_page(self, key, _locale())

    @expose("/-/export")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def export(self) -> ResponseReturnValue:
        locale, suffix = _locale(), asked if (asked := request.args.get("format", "")) in FORMATS else "xlsx"
        with service().db.read() as conn:
            entries = [each for each in entries_for(conn, locale) if "all" in request.args or each.state != "current"]
        try:
            content = io.BytesIO(FORMATS[suffix].write(locale, entries))
        except TooLarge as refusal:
            flash(refusal.message, "bad")
            return self.go()
        return send_file(content, FORMATS[suffix].MEDIA_TYPE, True, f"zvonek-{locale}.{suffix}")

    @expose("/-/preview", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def upload(self) -> ResponseReturnValue:
        return self.go(".preview", file=keep_upload(UploadForm.submitted().file.data))

    @expose("/-/import", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def preview(self) -> ResponseReturnValue:
        is_sent, ticket = request.method == "POST", request.args.get("file", "")
        form = ImportForm.submitted() if is_sent else ImportForm(values={"previewed": ticket})
        if not (file := kept_upload(ticket or form.previewed.data)):
            flash("That upload is no longer kept. Import the file again.", "warn")
            return self.go()
        if is_sent:
            chosen = form.chosen() or _without_conflict(_plan(file))
            imported = import_file(service(), file, chosen, actor(), as_admin=member().is_admin)
            if imported.into_drafts:
                flash(
                    f"Imported {count_of(imported.into_drafts, 'text')} into drafts. Publish each when it is ready.",
                    "good",
                )
            if imported.into_shared:
                done = f"Imported {count_of(imported.into_shared, 'text')} into phrases and blocks"
                flash_effects(done, imported.effects)
            return self.go()
        plan = _plan(file)
        ticked = set(form.rows.data) if form.was_sent_back else _without_conflict(plan)
        return self.render(
            "admin/translation_import.html", file=file, plan=plan, form=form, ticked=ticked, readable=readable
        )


def _plan(file: ReturnedFile) -> TranslationPlan:
    with service().db.read() as conn:
        return plan_import(conn, file)


def _without_conflict(plan: TranslationPlan) -> set[str]:
    return {edit.mark for edit in plan.edits if not edit.conflict}


def _locale() -> str:
    try:
        return normal_locale(checked_locale(request.args.get("locale", "")))
    except ValueError as error:
        raise Invalid.field("locale", str(error)) from None
