"""The routes for `/categories`."""

from apiflask import APIBlueprint
from pydantic import Field
from sqlalchemy import Connection

from dashboard.api.common import Listing, Output, Paging, scope
from dashboard.web.context import actor, service
from pipeline.recipients.categories import list_categories
from pipeline.recipients.category_settings import change_category, load_categories
from templates_store.base.errors import Invalid, NotFound
from templates_store.documents.categories import CategorySettings, CategoryWords
from templates_store.documents.document import Locale

api = APIBlueprint("categories_api", __name__, tag="Preferences")


class CategoryQuery(Paging):
    limit: int = Field(500, ge=1, le=500)
    locale: Locale | None = None
    include_hidden: bool = False


class CategoryOut(Output):
    key: str
    name: str
    description: str
    channels: list[str]
    mandatory: bool
    opt_in: bool = Field(description="It is off until the person's choices hold a `true` for it.")
    hidden: bool
    allows_digest: bool = Field(description="Whether a person's `digests` has any effect on it.")


class Categories(Listing[CategoryOut]):
    pass


class CategorySettingsOut(Output):
    key: str
    texts: dict[str, CategoryWords]
    opt_in: bool
    hidden: bool


def _settings_of(conn: Connection, key: str) -> CategorySettingsOut:
    return CategorySettingsOut(key=key, **dict(load_categories(conn).get(key, CategorySettings())))


@api.get("/categories")
@scope(api, "read")
@api.input(CategoryQuery, location="query", arg_name="query")
@api.output(Categories)
def read_categories(query: CategoryQuery) -> Categories:
    """List the categories, for an app's own preferences screen"""
    with service().db.read() as conn:
        found = [each for each in list_categories(conn, query.locale) if query.include_hidden or not each.hidden]
    keys = [each.key for each in found]
    if query.cursor and query.cursor not in keys:
        raise Invalid.field("cursor", "use the value of `next` from the page before")
    rest = found[keys.index(query.cursor) + 1 :] if query.cursor else found
    items = [CategoryOut.model_validate(each) for each in rest[: query.limit]]
    return Categories(items=items, next=items[-1].key if len(rest) > query.limit else None)


@api.get("/categories/<key>")
@scope(api, "read")
@api.output(CategorySettingsOut)
def read_category(key: str) -> CategorySettingsOut:
    """Read a category's texts and settings"""
    with service().db.read() as conn:
        if key not in load_categories(conn) and all(each.key != key for each in list_categories(conn, None)):
            raise NotFound(f"There is no category {key!r}.")
        return _settings_of(conn, key)


@api.put("/categories/<key>")
@scope(api, "manage")
@api.input(CategorySettings, arg_name="given")
@api.output(CategorySettingsOut)
def put_category(key: str, given: CategorySettings) -> CategorySettingsOut:
    """Set a category's texts, and whether it is opt-in or hidden

    A field that is left out is kept, and `texts` replaces all the texts. It may come before the category's first
    template.
    """
    with service().db.write() as conn:
        change_category(conn, key, given, actor())
        return _settings_of(conn, key)
