"""`GET /changes`, and the shapes of its items, which webhooks post too."""

from datetime import datetime
from typing import Any, Literal

from apiflask import APIBlueprint
from pydantic import ConfigDict, Field, field_validator

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import service
from pipeline.feed.entries import TYPES, DeviceReason, MessageChangeType
from pipeline.feed.pages import read_page
from pipeline.recipients.suppressions import Reason

api = APIBlueprint("changes_api", __name__, tag="Changes")

_RECIPIENT = "The person's present id. Null once they are erased"


def _example(name: str, **data: str | int | None) -> ConfigDict:
    item: Any = {"id": "chg_5f1c0e9a7b3d48e2a6c40000", "type": name, "timestamp": "2027-01-04T09:30:00.250000Z"}
    return ConfigDict(json_schema_extra={"examples": [item | {"data": data}]})


class MessageChangeData(Output):
    message: str
    event: str | None = Field(description="Null for a digest.")
    template: str
    recipient: str | None = Field(description=f"{_RECIPIENT}, or the message is past the retention period.")
    channel: str
    reason: str | None = Field(description="Why it bounced, failed, was skipped or is unknown.")


class SuppressionChangeData(Output):
    address: str | None = Field(description="Null once the person is erased.")
    reason: Reason


class PreferencesChangeData(Output):
    recipient: str | None = Field(description=f"{_RECIPIENT}.")


class DeviceChangeData(Output):
    recipient: str | None = Field(description=f"{_RECIPIENT}.")
    device: str | None
    reason: DeviceReason


class TemplateChangeData(Output):
    template: str
    version: int


class _Change(Output):
    id: str = Field(description="The same whenever this change is read or posted.")
    timestamp: datetime = Field(description="When Zvonek recorded it.")


class MessageChange(_Change):
    """A message has an outcome, or was opened, clicked, reported as spam or read."""

    model_config = _example(
        "message.bounced",
        message="msg_0p2k7d1c9vq4h8n3t6b5m0r2e7a1s9fj",
        event="evt_0p2k7d1b3ul8c5g0o4i7q2d9k6n1h3ts",
        template="receipt",
        recipient="42",
        channel="email",
        reason="hard_bounce",
    )
    type: MessageChangeType
    data: MessageChangeData


class SuppressionChange(_Change):
    """One reason not to send to an address began or ended. Others may still hold."""

    model_config = _example("suppression.added", address="eva@example.com", reason="hard_bounce")
    type: Literal["suppression.added", "suppression.lifted"]
    data: SuppressionChangeData


class PreferencesChange(_Change):
    """A person's preferences changed, as by an unsubscribe. `GET /recipients/{id}/preferences` has the new ones."""

    model_config = _example("preferences.changed", recipient="42")
    type: Literal["preferences.changed"]
    data: PreferencesChangeData


class DeviceChange(_Change):
    """A device gets this person's messages no longer."""

    model_config = _example(
        "device.removed", recipient="42", device="dev_0p2k6v8e1s5j9a3m7c0g4r8l2p6d1u5b", reason="dead_device"
    )
    type: Literal["device.removed"]
    data: DeviceChangeData


class TemplateChange(_Change):
    """A version became the live one, also by a rollback or an import."""

    model_config = _example("template.published", template="receipt", version=7)
    type: Literal["template.published"]
    data: TemplateChangeData


AnyChange = MessageChange | SuppressionChange | PreferencesChange | DeviceChange | TemplateChange


class ChangeList(Output):
    items: list[AnyChange]
    next: str = Field(description="Always given. Store it, and pass it as `cursor`.")


class ChangeQuery(Input):
    cursor: str | None = Field(None, description="Without it, the page starts at the oldest change that is kept.")
    limit: int = Field(50, ge=1, le=500)
    types: str | None = Field(None, description="Separated by commas, such as `message.bounced,suppression.added`.")

    @field_validator("types")
    @classmethod
    def _known(cls, text: str | None) -> str | None:
        for name in _names(text):
            if name not in TYPES:
                raise ValueError(f"{name[:60]!r} is not a type of change; use {', '.join(TYPES)}")
        return text


def _names(text: str | None) -> list[str]:
    return [name.strip() for name in (text or "").split(",") if name.strip()]


@api.get("/changes")
@scope(api, "read", also={410: "The feed no longer reaches back to the cursor"})
@api.input(ChangeQuery, location="query", arg_name="query")
@api.output(ChangeList)
def read_changes(query: ChangeQuery) -> ChangeList:
    """List changes, oldest first

    Reading on from `next` misses nothing and repeats nothing. A page with fewer items than `limit` is the last for now.
    """
    page = read_page(service().db, query.cursor, _names(query.types), query.limit)
    return ChangeList.model_validate({"items": [each.item() for each in page.changes], "next": page.next})
