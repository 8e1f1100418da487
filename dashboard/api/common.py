"""The base models and the scope guard of the API's routes."""

from collections.abc import Callable
from typing import Generic, TypeVar

from apiflask import APIBlueprint
from pydantic import BaseModel, ConfigDict, Field

from dashboard.web import guards
from dashboard.web.guards import View
from pipeline.runtime.api_keys import Scope
from templates_store.base.few_errors import FewUnknownFields
from templates_store.base.orm import Json

Item = TypeVar("Item")
ERRORS = {
    400: "The body is not JSON",
    401: "No valid key",
    403: "The key lacks the scope",
    404: "Not found",
    409: "Conflict",
    413: "Too large",
    422: "A field is wrong",
    503: "The database is not answering",
}


class Input(FewUnknownFields):
    """A body or query in which an unknown field is an error, since it is most likely a misspelt one."""

    model_config = ConfigDict(extra="forbid", populate_by_name=True)


class Output(BaseModel):
    model_config = ConfigDict(from_attributes=True, populate_by_name=True)


class WithWarnings(Output):
    warnings: list[str] = Field(
        [],
        exclude_if=lambda warnings: not warnings,
        description="What was accepted, but will hardly do what was meant. Left out if there is nothing to say.",
    )


class Paging(Input):
    limit: int = Field(50, ge=1, le=500)
    cursor: str | None = None


class Listing(Output, Generic[Item]):
    """Subclass it for each kind of item, so that the schema has a plain name."""

    items: list[Item]
    next: str | None = None


class Error(BaseModel):
    code: str
    message: str
    detail: Json


def scope(
    api: APIBlueprint,
    needed: Scope,
    max_bytes: int | None = None,
    also: dict[int, str] | None = None,
    *,
    takes_file: bool = False,
) -> Callable[[View], View]:
    """Guards a route, and says so in the OpenAPI document. `also` describes errors that are its own.

    The view's name becomes the operation's id, and so a function's name in generated clients. Never change it.
    """
    body = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
    errors: dict[int | str, Json] = {
        status: {"description": text, "content": body} for status, text in (ERRORS | (also or {})).items()
    }
    file = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
    more: Json = {"x-scope": needed, "requestBody": file} if takes_file else {"x-scope": needed}

    def guarded(view: View) -> View:
        described = api.doc(security="key", responses=errors, operation_id=view.__name__, extensions=more)
        return guards.api_key(needed, max_bytes)(described(view))

    return guarded
