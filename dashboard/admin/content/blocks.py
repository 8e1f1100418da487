"""The Blocks screen, and the call of the block picker."""

from dataclasses import replace

from flask import Response, flash, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from markupsafe import Markup

from dashboard.admin.content import block_forms
from dashboard.admin.content.block_forms import NewBlockForm, SourceForm, TranslationForm
from dashboard.admin.content.editing import words
from dashboard.admin.content.editing.calls import for_editors
from dashboard.admin.content.editing.page import common_data, library_urls
from dashboard.admin.content.editing.screens import with_mail_images
from dashboard.admin.content.reviewing.comparison import changes
from dashboard.admin.content.reviewing.findings import findings
from dashboard.admin.content.reviewing.pages import render_under
from dashboard.admin.content.reviewing.shared_parts import (
    RemovalForm,
    behind,
    form_context,
    present_parts,
    remove_part,
    save_change,
)
from dashboard.admin.screen import Screen
from dashboard.web.context import service
from dashboard.web.forms import Form
from dashboard.web.headers import sandboxed
from pipeline.authoring.editing.coverage import block_grid
from templates_store.base.errors import BrokenTemplate, Invalid, NotFound, Problem
from templates_store.base.orm import Json
from templates_store.documents.blocks import Block, blocks_made_from, load_blocks
from templates_store.documents.shared import Shared, SharedChange
from templates_store.engine.tags import TAG
from templates_store.rendering.previews import preview_block
from templates_store.store.block_uses import block_uses
from templates_store.store.drafts import usual_source_locale
from templates_store.translations.variables import compare

UNSAVED = "new"
"""The key under which a block is previewed before it has one."""


class BlocksView(Screen):
    title, slug = "Blocks", "blocks"

    @expose("/")
    @for_editors
    def index(self) -> str:
        with service().db.read() as conn:
            context = {"blocks": block_grid(conn), "uses": block_uses(conn), "behind": behind(conn)}
        return render_under(self, self.slug, "blocks", states=words.STATES, **context)

    @expose("/new", methods=["GET", "POST"])
    @expose("/edit/<key>", methods=["GET", "POST"])
    @for_editors
    def edit(self, key: str = "") -> ResponseReturnValue:
        """With `?locale=`, translates the block. `?reader=` opens the text that a reader of that locale gets."""
        shared = present_parts()
        saved = shared.blocks.get(key)
        if saved and "reader" in request.args:
            return self.go(".edit", key=key, locale=saved.locale_for(request.args["reader"]))
        locale = _translated_into(saved)
        if request.method == "POST":
            return _save_translation(key, locale, shared) if locale else _save_source(key, shared)
        form = _form(key, saved, locale)
        if key and not (saved or form.was_sent_back):
            raise NotFound(f"There is no block {key!r}.")
        context = form_context(SharedChange(blocks={key: None}), shared) | _page_values(key, saved, locale)
        context["removal"] = RemovalForm(url_for(".remove", key=key)) if saved else None
        page = render_under(self, self.slug, "block", form=form, key=key, saved=saved, locale=locale, **context)
        return with_mail_images(page)

    @expose("/edit/<key>/remove", methods=["POST"])
    @for_editors
    def remove(self, key: str) -> ResponseReturnValue:
        return remove_part(SharedChange(blocks={key: None}), is_built_in=False, next_url=url_for(".index"))

    @expose("/-/preview", methods=["GET", "POST"])
    @for_editors
    def preview(self) -> Response:
        """Shows a block as it is saved, or on a POST, as the form holds it."""
        shared, key = present_parts(), request.args.get("key") or UNSAVED
        saved = shared.blocks.get(key) if "key" in request.args else None
        locale = _translated_into(saved) or (saved.source_locale if saved else "en")
        try:
            if request.method == "POST":
                body = SourceForm.submitted(check=False).body.data or "<p></p>"
                saved = (saved or Block(key=UNSAVED, name=UNSAVED, content={"en": body})).with_text(locale, body)
            shown = saved or Block(key=UNSAVED, name=UNSAVED, content={"en": "<p></p>"})
            return sandboxed(preview_block(shown.key, locale, SharedChange.of(shown).applied_to(shared)))
        except BrokenTemplate as refusal:
            problems = [replace(each, locale="", channel="") for each in refusal.problems]
        except ValueError:
            problems = [Problem("the block is over the limit of 1 MB, or of 100 languages")]
        return sandboxed(render_template("admin/publishing/no_preview.html", found=findings(problems)))

    @expose("/-/choices")
    @for_editors
    def choices(self) -> Json:
        """`?within=` names the block that is being written, which is not offered."""
        with service().db.read() as conn:
            blocks = [each for key, each in load_blocks(conn).items() if key != request.args.get("within")]
        blocks.sort(key=lambda block: block.name.casefold())
        return {"items": [{"key": each.key, "name": each.name, "excerpt": _excerpt(each)} for each in blocks]}


def _excerpt(block: Block) -> str:
    shown = TAG.sub(lambda tag: "…" if tag[0].startswith("{{") else "", block.source[:2000])
    return Markup(shown.replace("><", "> <")).striptags()[:150]


def _translated_into(saved: Block | None) -> str | None:
    """The locale that the address asks for, unless it is the block's source locale."""
    if not request.args.get("locale"):
        return None
    try:
        locale = block_forms.read_locale(request.args["locale"].strip())
    except ValueError as error:
        raise Invalid(str(error)) from None
    return None if saved and locale == saved.source_locale else locale


def _form(key: str, saved: Block | None, locale: str | None) -> Form:
    if not key:
        with service().db.read() as conn:
            return NewBlockForm(values={"source_locale": usual_source_locale(conn)})
    if locale:
        return TranslationForm(values=saved and {"body": saved.content.get(locale, ""), "source": saved.source})
    return SourceForm(values=saved and {"name": saved.name, "body": saved.source})


def _page_values(key: str, saved: Block | None, locale: str | None) -> Json:
    with service().db.read() as conn:
        states = next((each for block, each in block_grid(conn) if block.key == key), {})
        others = [use for use in block_uses(conn)[key] if use.kind != "live"] if key else []
        made_from = blocks_made_from(conn).get(key, {}).get(locale or "")
        data = common_data(conn, locale or (saved.source_locale if saved else "en"))
    data |= {"block": {"key": key}, "urls": library_urls(), "event_fields": [], "brands": []}
    since = saved and made_from is not None and changes({"Source": made_from}, {"Source": saved.source})
    return {"data": data, "languages": states, "states": words.STATES, "others": others, "since": since}


def _save_source(key: str, shared: Shared) -> ResponseReturnValue:
    if key:
        form = SourceForm.submitted()
        block = block_forms.with_source(form, _existing(key, shared))
    else:
        block = block_forms.new_block(NewBlockForm.submitted())
        if block.key in shared.blocks:
            raise Invalid.field("key", "There is already a block with this key. Choose another.")
    return _save(block, shared)


def _save_translation(key: str, locale: str, shared: Shared) -> ResponseReturnValue:
    form = TranslationForm.submitted()
    block = block_forms.with_translation(form, _existing(key, shared), locale)
    is_theirs = form.body.data and block.content.get(locale) == form.body.data
    answer = _save(block, shared, locale, (key, locale, form.source.data) if is_theirs else None)
    if is_theirs and (lost := compare(block.source, form.body.data).lost):
        flash(f"The translation leaves out {', '.join(lost)}, which the source uses.", "warn")
    return answer


def _existing(key: str, shared: Shared) -> Block:
    if key not in shared.blocks:
        raise Invalid("Somebody has deleted this block. To keep your text, copy it into a new one.")
    return shared.blocks[key]


def _save(
    block: Block, shared: Shared, locale: str | None = None, confirms: tuple[str, str, str] | None = None
) -> ResponseReturnValue:
    try:
        return save_change(
            SharedChange.of(block), shared, url_for(".edit", key=block.key, locale=locale), confirms=confirms
        )
    except BrokenTemplate as refusal:
        problem = refusal.problems[0]
        text = problem.text if problem.field in ("", "body", f"block {block.key}") else str(problem)
        raise Invalid.field("body", text.replace("`", "")) from None
