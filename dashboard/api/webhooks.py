"""The routes under `/webhooks`."""

from datetime import datetime
from typing import Literal
from urllib.parse import urlsplit

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Listing, Output, scope
from dashboard.web import guards
from dashboard.web.context import actor, service
from pipeline.feed.entries import TYPES, ChangeType
from pipeline.models.feed import Webhook
from pipeline.webhooks import endpoints
from pipeline.webhooks.urls import LONGEST_URL

api = APIBlueprint("webhooks_api", __name__, tag="Webhooks")


class WebhookIn(Input):
    url: str = Field(max_length=LONGEST_URL, examples=["https://shop.example.com/zvonek"])
    types: list[ChangeType] | None = Field(
        None, min_length=1, max_length=len(TYPES), description="Without it, the endpoint gets every type."
    )


class WebhookOut(Output):
    key: str
    url: str = Field(description="Its path and query are left out unless the key has `manage`.")
    types: list[str] | None = Field(description="Null for every type.")
    created_at: datetime
    accepted_at: datetime | None = Field(description="When it last accepted a change.")
    failing_since: datetime | None = Field(description="Null unless its latest request failed.")
    problem: str | None = Field(description="Why that request failed.")
    off_at: datetime | None = Field(description="Null unless it is switched off.")
    off_reason: Literal["gone", "staff"] | None = Field(description="`gone` after it answered 410.")
    missed_at: datetime | None = Field(description="When the feed last dropped a change that it had not accepted.")


class SavedWebhook(WebhookOut):
    secret: str | None = Field(description="Only from the call that creates the webhook. It is not shown again.")
    warnings: list[str] = Field(description="Such as for a host that does not resolve.")


class WebhookList(Listing[WebhookOut]):
    pass


def _shown(webhook: Webhook) -> WebhookOut:
    shown = WebhookOut.model_validate(webhook)
    if not guards.key_has("manage"):
        # The rest of the URL may hold a token.
        parts = urlsplit(shown.url)
        shown.url = f"{parts.scheme}://{parts.netloc}"
    return shown


@api.get("/webhooks")
@scope(api, "read")
@api.output(WebhookList)
def read_webhooks() -> WebhookList:
    """List the webhooks"""
    with service().db.read() as conn:
        return WebhookList(items=[_shown(each) for each in endpoints.list_webhooks(conn)])


@api.get("/webhooks/<key>")
@scope(api, "read")
@api.output(WebhookOut)
def read_webhook(key: str) -> WebhookOut:
    """See a webhook, and how it is doing"""
    with service().db.read() as conn:
        return _shown(endpoints.get_webhook(conn, key))


@api.put("/webhooks/<key>")
@scope(api, "manage")
@api.input(WebhookIn, arg_name="body")
@api.output(SavedWebhook)
def write_webhook(key: str, body: WebhookIn) -> SavedWebhook:
    """Create or change a webhook

    A new one gets the changes from now on. An existing one keeps its secret and its place in the feed, and is switched
    on again if it had answered 410.
    """
    webhook, secret, warnings = endpoints.put_webhook(service(), key, body.url, body.types, actor())
    return SavedWebhook.model_validate(vars(webhook) | {"secret": secret, "warnings": warnings})


@api.delete("/webhooks/<key>")
@scope(api, "manage")
@api.output({}, status_code=204)
def remove_webhook(key: str) -> str:
    """Remove a webhook"""
    with service().db.write() as conn:
        endpoints.remove_webhook(conn, key, actor())
    return ""
