"""The Categories screen: the names and descriptions that recipients read, and who gets each category."""

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from sqlalchemy import Connection

from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, service
from dashboard.web.forms import Form, fields
from dashboard.web.wording import Words
from pipeline.base.links import NOBODY
from pipeline.recipients.categories import (
    FALLBACK_LOCALE,
    Category,
    describe_category,
    list_categories,
    templates_by_category,
    texts_by_category,
)
from pipeline.recipients.category_flags import get_flags, lock_flags
from pipeline.recipients.category_settings import change_category
from templates_store.base.errors import Invalid, NotFound
from templates_store.documents.categories import CategorySettings
from templates_store.documents.locales import languages, normal_locale
from templates_store.documents.recipient_words import STARTER_CATEGORIES

ANOTHER = "another"
KINDS = {
    "usual": Words(
        "Everybody, until they turn it off", "Also those who never said yes. It is listed on their preferences page."
    ),
    "opt_in": Words(
        "Only those who say yes",
        "Everybody else is skipped from now on, also for what already waits. Mandatory templates still go.",
    ),
    "hidden": Words("Everybody, and it is hidden", "For internal mail. All its templates must be mandatory."),
}


class TextsForm(Form):
    """A name and a description for each language of the templates, and for one more."""

    @classmethod
    def for_locales(cls, locales: list[str]) -> type["TextsForm"]:
        others = {code: name for code, name in languages().items() if code not in locales}
        texts: dict[str, fields.Field] = {"locale": fields.Select("Language", others, blank="Choose…")}
        for locale in (*locales, ANOTHER):
            texts[f"name-{locale}"] = fields.Text("Name", longest=200)
            texts[f"description-{locale}"] = fields.Text("Description", longest=1000)
        return cls.with_fields(texts)


class KindForm(Form):
    aliases = {"hidden": "kind"}

    kind = fields.Radios("Who gets it", KINDS, required=True)


class CategoriesView(Screen):
    title, slug = "Categories", "categories"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        with service().db.read() as conn:
            return self.render(
                "admin/categories.html",
                categories=list_categories(conn, None),
                templates=templates_by_category(conn),
                texts=texts_by_category(conn),
                starters=STARTER_CATEGORIES,
                sample_url=service().links.preferences_url(NOBODY),
            )

    @expose("/<key>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def show(self, key: str) -> str:
        with service().db.read() as conn:
            category, (locales, stored) = _category(conn, key), _texts(conn, key)
            kind = _kind(conn, key)
        return self.render(
            "admin/category.html",
            category=category,
            locales=locales,
            another=ANOTHER,
            form=TextsForm.for_locales(locales)(values=stored),
            kind=kind,
            kind_words=KINDS[kind],
            kind_form=KindForm(url_for(".set_kind", key=key), {"kind": kind}),
        )

    @expose("/<key>/kind", methods=["POST"])
    @guards.staff(Permission.ADMINISTER)
    def set_kind(self, key: str) -> ResponseReturnValue:
        form = KindForm.submitted()
        with service().db.write() as conn:
            lock_flags(conn)
            kind = form.merged({"kind": _kind(conn, key)})["kind"]
            change_category(conn, key, CategorySettings(opt_in=kind == "opt_in", hidden=kind == "hidden"), actor())
        flash("Saved. It applies to every message that has not gone yet.", "good")
        return self.go(".show", key=key)

    @expose("/<key>", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def save(self, key: str) -> ResponseReturnValue:
        with service().db.write() as conn:
            locales, stored = _texts(conn, key)
            form = TextsForm.for_locales(locales).submitted()
            # A language that was added after the page opened is not in its form.
            values = form.merged(stored) | {name: text for name, text in stored.items() if not form.pressed(name)}
            for place in (*locales, ANOTHER):
                names = f"name-{place}", f"description-{place}"
                if any(values[name] != stored.get(name, "") for name in names):
                    locale = form["locale"].data if place == ANOTHER else place
                    if not locale:
                        raise Invalid.field("locale", "choose the language of this text")
                    if not values[names[0]] and values[names[1]]:
                        raise Invalid.field(names[0], "a description needs a name")
                    describe_category(conn, key, locale, values[names[0]], values[names[1]], actor())
        flash("Saved. Recipients see it from now on.", "good")
        return self.go()


def _category(conn: Connection, key: str) -> Category:
    if category := next((each for each in list_categories(conn, None) if each.key == key), None):
        return category
    raise NotFound(f"No published template is in a category {key!r}.")


def _kind(conn: Connection, key: str) -> str:
    flags = get_flags(conn)
    return "opt_in" if key in flags.opt_in else "hidden" if key in flags.hidden else "usual"


def _texts(conn: Connection, key: str) -> tuple[list[str], dict[str, str]]:
    """The languages to offer, and the form's values."""
    documents, texts = templates_by_category(conn).get(key, {}), texts_by_category(conn)[key]
    written = {normal_locale(locale) for document in documents.values() for locale in document.content}
    locales = list(dict.fromkeys([FALLBACK_LOCALE, *sorted({*written, *texts})]))
    pairs = ((part, locale) for locale in locales for part in ("name", "description"))
    return locales, {f"{part}-{locale}": getattr(texts.get(locale), part, "") for part, locale in pairs}
