"""The `webhooks` part of the OpenAPI document: the requests that Zvonek makes to an endpoint."""

from datetime import datetime
from typing import Literal, get_args

from pydantic import BaseModel

from dashboard.api.changes import AnyChange
from templates_store.base.orm import Json

_SCHEMAS = "#/components/schemas/"
_HEADERS = {
    "webhook-id": "The body's `id`, the same at every attempt.",
    "webhook-timestamp": "The time of this attempt, in Unix seconds.",
    "webhook-signature": "`v1,` and the signature of Standard Webhooks. After a rotation, two with a space between.",
}
_ANSWERS = {
    "2XX": "Accepted",
    "410": "Switches the webhook off",
    "default": "The change is posted again later. `Retry-After` is honoured, and no redirect is followed",
}


class WebhookTest(BaseModel):
    """An admin sent a test. It is in no feed, and is not retried."""

    id: str
    timestamp: datetime
    type: Literal["webhook.test"]
    data: dict[str, str]


def describe_webhooks(document: Json) -> None:
    """The changes' schemas are in the document already, as the items of `GET /changes`."""
    document["components"]["schemas"][WebhookTest.__name__] = WebhookTest.model_json_schema()
    document["webhooks"] = {
        name: {"post": _operation(name, model)}
        for model in (*get_args(AnyChange), WebhookTest)
        for name in get_args(model.model_fields["type"].annotation)
    }


def _operation(name: str, model: type[BaseModel]) -> Json:
    body = {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}
    return {
        "operationId": f"on_{name.replace('.', '_')}",
        "tags": ["Webhooks"],
        "summary": name,
        "description": model.__doc__,
        "parameters": [
            {"name": header, "in": "header", "required": True, "description": text, "schema": {"type": "string"}}
            for header, text in _HEADERS.items()
        ],
        "requestBody": {"required": True, "content": body},
        "responses": {status: {"description": text} for status, text in _ANSWERS.items()},
    }
