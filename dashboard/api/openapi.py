"""Finishes APIFlask's OpenAPI document, so that generators make a good client of it."""

from typing import Any, get_args

from dashboard.api.common import Error
from dashboard.api.examples import EXAMPLES
from dashboard.api.webhook_bodies import describe_webhooks
from pipeline.models.status import Status
from templates_store.base.orm import Json
from templates_store.documents.channels import Channel

SCHEMAS = "#/components/schemas/"
_ANY_OBJECT = {"type": "object", "additionalProperties": True}
_HOLD_ONE = ("items", "additionalProperties", "propertyNames")
_HOLD_A_LIST = ("anyOf", "oneOf", "allOf", "prefixItems")
_HOLD_BY_NAME = ("properties", "patternProperties")
_APIFLASK_ERRORS = ("HTTPError", "ValidationError")
_SHARED_ENUMS = {"Channel": list(get_args(Channel)), "MessageStatus": list(get_args(Status))}


def finish(document: Json) -> Json:
    """Operations under `webhooks` are finished like those under `paths`."""
    describe_webhooks(document)
    given = {name: each for name, each in document["components"]["schemas"].items() if name not in _APIFLASK_ERRORS}
    components = _Components()
    for name, schema in (given | {"Error": Error.model_json_schema()}).items():
        components.add(_plain_name(name), schema)
    for operations in (*document["paths"].values(), *document["webhooks"].values()):
        for operation in operations.values():
            _finish_operation(operation, components)
    for name in EXAMPLES.keys() & components.schemas.keys():
        components.schemas[name]["examples"] = EXAMPLES[name]
    document["components"]["schemas"] = dict(sorted(components.schemas.items()))
    document["tags"] = [{"name": name} for name in sorted({tag["name"] for tag in document["tags"]})]
    return document


def _plain_name(name: str) -> str:
    """APIFlask copies a nested model for each model that holds it, as `MessageList.MessageOut`."""
    return name.removeprefix(SCHEMAS).rpartition(".")[2]


class _Components:
    def __init__(self) -> None:
        self.schemas: dict[str, Json] = {"JsonObject": _ANY_OBJECT | {"description": "Any JSON object."}}

    def add(self, name: str, schema: Json) -> Json:
        """Returns a reference to the schema."""
        tidied = self._tidy_parts(schema)
        if self.schemas.setdefault(name, tidied) != tidied:
            raise TypeError(f"two different models of the API are called {name}; rename one")
        return {"$ref": SCHEMAS + name}

    def tidy(self, schema: Any) -> Any:
        """A generator makes up a class name for each object that is described in place, so objects are named here."""
        if not isinstance(schema, dict):
            return schema
        if "properties" in schema and "title" in schema:
            return self.add(schema["title"], schema)
        tidied = self._tidy_parts(schema)
        for name, values in _SHARED_ENUMS.items():
            if tidied.get("enum") == values:
                rest = {key: tidied[key] for key in ("default", "description") if key in tidied}
                return self.add(name, {"type": "string", "enum": values}) | rest
        if tidied.items() >= _ANY_OBJECT.items() and not tidied.keys() - {*_ANY_OBJECT, "description"}:
            return {"$ref": f"{SCHEMAS}JsonObject"} | {key: tidied[key] for key in tidied.keys() & {"description"}}
        return tidied

    def _tidy_parts(self, schema: Json) -> Json:
        tidied = {key: value for key, value in schema.items() if key != "title"}
        # A client that sent a default of null would clear a field. One that is an object stops some generators.
        if not isinstance(tidied.get("default", ""), str | int | float):
            del tidied["default"]
        for key, value in tidied.items():
            if key == "$ref":
                tidied[key] = SCHEMAS + _plain_name(value)
            elif key in _HOLD_ONE:
                tidied[key] = self.tidy(value)
            elif key in _HOLD_A_LIST:
                tidied[key] = [self.tidy(each) for each in value]
            elif key in _HOLD_BY_NAME:
                tidied[key] = {name: self.tidy(each) for name, each in value.items()}
        if isinstance(tidied.get("const"), int):
            tidied["enum"] = [tidied.pop("const")]
        # Generators ignore `patternProperties`, and would leave the values of such a map untyped.
        if len(tidied.get("patternProperties", ())) == 1:
            ((pattern, values),) = tidied.pop("patternProperties").items()
            tidied["propertyNames"] = tidied.get("propertyNames", {}) | {"pattern": pattern}
            tidied["additionalProperties"] = values
        return tidied


def _finish_operation(operation: Json, components: _Components) -> None:
    for parameter in operation.get("parameters", ()):
        schema = _without_null(components.tidy(parameter["schema"]))
        parameter |= {"description": schema.pop("description")} if "description" in schema else {}
        parameter["schema"] = schema
    for status, response in operation["responses"].items():
        if status.isdecimal() and int(status) >= 400 and "content" in response:
            response["content"] = {"application/json": {"schema": {"$ref": f"{SCHEMAS}Error"}}}
    if "requestBody" in operation:
        operation["requestBody"]["required"] = True
    for body in (operation.get("requestBody", {}), *operation["responses"].values()):
        for media in body.get("content", {}).values():
            media["schema"] = components.tidy(media["schema"])


def _without_null(schema: Json) -> Json:
    """A query or a header leaves a value out; it has no null."""
    options = [each for each in schema.get("anyOf", ()) if each != {"type": "null"}]
    rest = {key: value for key, value in schema.items() if key != "anyOf"}
    return rest | (options[0] if len(options) == 1 else {"anyOf": options} if options else {})
