"""The Brands screen. With one brand it is only that brand's page."""

from flask import Response, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection, Select, func, select

from dashboard.admin.brand_names import brand_names
from dashboard.admin.content.brand_form import BrandForm, LookForm, NewBrandForm, RevisionForm, changed
from dashboard.admin.content.reviewing.comparison import changes
from dashboard.admin.content.reviewing.pages import render_under
from dashboard.admin.content.reviewing.shared_parts import (
    as_task,
    behind,
    layout_preview,
    listed,
    naming_the_broken,
    present_parts,
    would_break,
)
from dashboard.admin.content.reviewing.words import brand_texts
from dashboard.admin.record_list import ListFilter, RecordList
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from pipeline.authoring.editing.part_changes import BrandChange, unsaved_change
from pipeline.authoring.publishing import brand_changes
from pipeline.base.search_text import SearchText
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.models import DEFAULT_BRAND, BrandRecord
from templates_store.base.orm import Json
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import LISTED, find_record, list_revisions, load_brands
from templates_store.documents.layouts import DEFAULT
from templates_store.documents.shared import fingerprint
from templates_store.store.drafts import template_names
from templates_store.store.unbranded import unbranded

REVISIONS_SHOWN = 10
for_editors, for_admins = guards.staff(Permission.EDIT_TEMPLATES), guards.staff(Permission.ADMINISTER)


class BrandsView(RecordList):
    title, slug = "Brands", "brands"
    model, permission, list_template = BrandRecord, Permission.EDIT_TEMPLATES, "admin/publishing/brands.html"
    column_list = ("name", "key", "sender", "templates", "edited_at")
    column_labels = {"sender": "E-mail comes from", "templates": "Live templates", "edited_at": "Changed"}
    column_searchable_list = ("name", "key")
    column_sortable_list = ("name", "key", "edited_at")
    column_default_sort = ("name", False)
    column_display_actions = False

    def query(self, wanted: ListFilter, search: SearchText) -> Select[BrandRecord]:
        return super().query(wanted, search).where(LISTED)

    def add_details(self, conn: Connection, records: list[BrandRecord]) -> None:
        brands, users = load_brands(conn), brand_changes.templates_by_brand(conn)
        for record in records:
            brand = brands.worn(record.key).brand if record.is_live else Brand.model_validate(record.draft)
            sender = brand.sender or service().settings.email_from
            vars(record).update(colour=brand.colour, sender=sender, templates=len(users.get(record.key, ())))

    @expose("/new", methods=["GET", "POST"])
    @for_admins
    def add(self) -> ResponseReturnValue:
        if request.method == "GET":
            return self._page("", form=NewBrandForm(values=Brand()))
        form = NewBrandForm.submitted()
        if (key := form.key.data) in (DEFAULT_BRAND, *brand_names()):
            raise Invalid.field("key", "There is already a brand with this key. Choose another.")
        if progress := _publish(key, changed(Brand(), form.data), 0, "Added"):
            return progress
        flash(f"Added. Choose it in a template’s rules, or have your app send the brand “{key}” with an event.", "good")
        return self.go()

    @expose("/edit/<key>", methods=["GET", "POST"])
    @for_editors
    def edit(self, key: str) -> ResponseReturnValue:
        form_class = BrandForm if member().is_admin else LookForm
        with service().db.read() as conn:
            record, brands = find_record(conn, key), load_brands(conn, key)
            if not record and key != DEFAULT_BRAND:
                return self._deleted(key, form_class)
            worn = brands.worn(key) if key in brands.keys else None
            context = _context(conn, key, record, worn and worn.brand)
        if request.method == "GET":
            return self._page(key, form=worn and form_class(values=worn.brand), **context)
        # The form that is read last is the one that a refusal sends back.
        seen, form = RevisionForm.submitted().seen.data, form_class.submitted()
        if not worn:
            raise Conflict("This brand is not live. An admin can publish what was imported.")
        if member().is_admin and "approval" in context and seen != str(worn.revision):
            raise Conflict(
                "An editor changed this brand after you opened the page, and saving would approve that. "
                "Look at it above, and save again."
            )
        if progress := _publish(key, changed(worn.brand, form.merged(worn.brand)), worn.revision, "Saved"):
            return progress
        _flash_saved(key, [name for name, _ in context["others"].values()])
        return self.go(".edit", key=key)

    @expose("/edit/<key>/approve", methods=["POST"])
    @for_admins
    def approve(self, key: str) -> ResponseReturnValue:
        with service().db.read() as conn:
            worn = load_brands(conn, key).worn(key)
        if worn.key != key or RevisionForm.submitted().seen.data != str(worn.revision):
            raise Conflict("Somebody changed this brand after you opened the page. Look at it before you approve.")
        if progress := _publish(key, worn.brand, worn.revision, "Approved"):
            return progress
        flash("Approved. Templates with secrets now wear it too.", "good")
        return self.go(".edit", key=key)

    @expose("/edit/<key>/imported", methods=["POST"])
    @for_admins
    def settle_import(self, key: str) -> ResponseReturnValue:
        form = RevisionForm.submitted()
        with service().db.read() as conn:
            record = find_record(conn, key)
        draft = Brand.model_validate(record.draft) if record and record.draft else None
        if not (record and draft) or form.seen.data != f"{record.revision}-{fingerprint(draft)}":
            raise Conflict("Something changed after you opened the page. Look at it before you go on.")
        if form.pressed("drop"):
            with service().db.write() as conn:
                brand_changes.save_brand_draft(conn, key, None, actor())
            flash("The import is dropped. Live mail has not changed.", "good")
            return self.go(".edit", key=key) if record.is_live else self.go()
        if progress := _publish(key, draft, record.revision if record.is_live else 0, "Published"):
            return progress
        flash("Published.", "good")
        return self.go(".edit", key=key)

    @expose("/edit/<key>/remove", methods=["POST"])
    @for_admins
    def remove(self, key: str) -> ResponseReturnValue:
        try:
            with service().db.write() as conn:
                brand_changes.delete_brand(conn, key, actor())
            flash("Deleted. What was sent in this brand still shows as it was.", "good")
        except NotFound:
            flash("Somebody has deleted it already.", "info")
        return self.go() if has_several_brands() else self.go(".edit", key=DEFAULT_BRAND)

    @expose("/preview", methods=["GET", "POST"])
    @for_editors
    def preview(self) -> Response:
        """The default layout in a saved brand, or on a POST, in the look that the form holds."""

        def brand() -> Brand:
            if request.method == "POST":
                return changed(Brand(), LookForm.submitted(check=False).data)
            with service().db.read() as conn:
                record = find_record(conn, key := request.args.get("key", ""))
                if record and record.is_live:
                    return load_brands(conn, key).worn(key).brand
            return Brand.model_validate(record.draft) if record else Brand()

        return layout_preview(DEFAULT, lambda: present_parts().wearing(brand()))

    def _deleted(self, key: str, form_class: type[LookForm]) -> str:
        """Whoever saves a brand that was deleted meanwhile still sees what they typed."""
        if request.method == "POST":
            raise Conflict("Somebody has deleted this brand, so nothing was saved. An admin can add it again.")
        if not (form := form_class(values=Brand())).was_sent_back:
            raise NotFound(f"There is no brand {key!r}.")
        return self._page(key, form=form, record=None, live=Brand(), behind={})

    def _page(self, key: str, **values: object) -> str:
        is_alone = not has_several_brands()
        values |= {
            "key": key,
            "is_alone": is_alone,
            "broken": would_break(),
            "usual_sender": service().settings.email_from,
        }
        return render_under(self, self.slug, "brand", **values)


def has_several_brands() -> bool:
    with service().db.read() as conn:
        return conn.execute(select(func.count()).where(LISTED)).scalar_one() > 1


def _context(conn: Connection, key: str, record: BrandRecord | None, live: Brand | None) -> Json:
    names, texts = template_names(conn), brand_texts(live) if live else {}
    context: Json = {"live": live, "record": record, "behind": behind(conn), "revisions": _revisions(conn, key)}
    context["unsaved"] = unsaved_change(conn, f"the brand {key}")
    context["users"] = users = brand_changes.templates_by_brand(conn).get(key, {})
    context["others"] = {each: (names[each], look) for each, look in unbranded(conn).items() if each in users}
    if record and record.approved_revision < record.revision:
        approved = load_brands(conn, key).worn(key, has_secrets=True).brand
        context["unapproved"] = changes(brand_texts(approved), texts)
        context["approval"] = RevisionForm(url_for(".approve", key=key))
    if record and record.draft:
        draft = Brand.model_validate(record.draft)
        context["imported"], context["seen"] = (
            changes(texts, brand_texts(draft)),
            f"{record.revision}-{fingerprint(draft)}",
        )
        context["settling"] = RevisionForm(url_for(".settle_import", key=key))
    return context


def _revisions(conn: Connection, key: str) -> list[Json]:
    """The latest changes, each with what it altered."""
    found = list_revisions(conn, key, REVISIONS_SHOWN + 1)
    texts = [brand_texts(Brand.model_validate(each.value)) for each in found]
    return [{"of": each, "changes": changes(old, new)} for each, new, old in zip(found, texts, texts[1:], strict=False)]


def _publish(key: str, brand: Brand, based_on: int, done: str) -> ResponseReturnValue | None:
    """Publishes it now, or leads to the page of the task that will."""
    if progress := as_task(BrandChange(key=key, brand=brand, based_on=based_on), done, url_for(".edit", key=key)):
        return progress
    with naming_the_broken():
        brand_changes.publish_brand(service(), key, brand, actor(), as_admin=member().is_admin, based_on=based_on)
    return None


def _flash_saved(key: str, not_following: list[str]) -> None:
    with service().db.read() as conn:
        record = find_record(conn, key)
    flash("Saved. Messages wear it from now on.", "good")
    if record and record.approved_revision < record.revision:
        flash("Templates with secrets change once an admin approves. The admins now see this under Approvals.", "info")
    if not_following:
        flash(f"Some e-mails do not use the brand, and look as before: {listed(not_following)}.", "warn")
