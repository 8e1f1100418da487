"""The Images screen, and the calls of the image picker."""

from flask import Flask, flash, request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from flask_wtf.csrf import generate_csrf

from dashboard.admin.content.editing.calls import for_editors
from dashboard.admin.content.editing.page import library_urls
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from pipeline.authoring import images
from pipeline.base.search_text import read_search
from templates_store.base.orm import Json
from templates_store.images.library import get_image
from templates_store.images.models import Image
from templates_store.images.opening import BYTES_LIMIT
from templates_store.images.uses import ImageUse, all_uses, present_uses

USES = {
    "live": ("Live template", "templates.edit"),
    "draft": ("Draft", "templates.edit"),
    "earlier": ("Published before", "history.show"),
    "block": ("Block", "blocks.edit"),
    "layout": ("Layout", "layouts.edit"),
    "phrase": ("Phrase", "phrases.edit"),
    "brand": ("Brand", "brands.edit"),
    "earlier brand": ("Brand, before", "brands.edit"),
    "deleted brand": ("Deleted brand", ""),
}
"""What each kind of use is called, and the page that shows it, if any does."""


class ImagesView(Screen):
    title, slug = "Images", "images"

    @expose("/")
    @for_editors
    def index(self) -> str:
        search, archived = read_search(request.args.get("q")), "archived" in request.args
        with service().db.read() as conn:
            page = images.list_images(conn, search, request.args.get("cursor"), archived=archived)
            uses = present_uses(conn)
        uses_of = {image.id: _once_each(uses[image.id]) for image in page.items}
        return self.render("admin/images.html", page=page, uses=uses_of, search=search, archived=archived)

    @expose("/<image_id>")
    @for_editors
    def show(self, image_id: str) -> str:
        with service().db.read() as conn:
            image, uses = get_image(conn, image_id), all_uses(conn, image_id)
        links = [_link(use) for use in _once_each(uses)]
        why_kept, url = images.why_kept(service(), image, uses), service().public_url + image.path
        return self.render("admin/image.html", image=image, url=url, links=links, why_kept=why_kept)

    @expose("/<image_id>/delete", methods=["POST"])
    @for_editors
    def delete(self, image_id: str) -> ResponseReturnValue:
        images.delete_image(service(), image_id, actor())
        flash("Deleted.", "good")
        return self.go()

    @expose("/<image_id>/<any(archive, restore):verb>", methods=["POST"])
    @for_editors
    def shelve(self, image_id: str, verb: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            images.set_archived(conn, image_id, actor(), archived=verb == "archive")
        # An archived image's page says so itself.
        if verb == "restore":
            flash("Restored.", "good")
        return self.go(".show", image_id=image_id)

    @expose("/-/files")
    @for_editors
    def files(self) -> Json:
        with service().db.read() as conn:
            page = images.list_images(conn, read_search(request.args.get("q")), request.args.get("cursor"))
        return {"items": [_described(image) for image in page.items], "next": page.next, "csrf": generate_csrf()}

    @expose("/-/files", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES, BYTES_LIMIT)
    def upload(self) -> Json:
        name = request.args.get("name", "")
        return _described(images.upload(service(), request.get_data(), name, request.mimetype, actor(), by_app=False))


def _link(use: ImageUse) -> tuple[str, str, str]:
    kind, page = USES[use.kind]
    return use.name, kind, page and url_for(page, key=use.key)


def _once_each(uses: list[ImageUse]) -> list[ImageUse]:
    """Leaves out the draft of a template that is live with the image."""
    return [use for use in uses if use.kind != "draft" or use._replace(kind="live") not in uses]


def _described(image: Image) -> Json:
    """`path` is for our own pages, which may be open under another host than the public one."""
    facts = {"name": image.name, "width": image.width, "height": image.height}
    return {"url": service().public_url + image.path, "path": image.path, **facts}


def set_up(app: Flask) -> None:
    app.jinja_env.globals["library_data"] = lambda: {"csrf": generate_csrf(), "urls": library_urls()}
