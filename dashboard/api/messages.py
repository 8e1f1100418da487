"""The routes under `/messages`, and `GET /stats`."""

from collections import Counter
from datetime import datetime

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from dashboard.api.common import Input, Listing, Output, Paging, scope
from dashboard.web import guards
from dashboard.web.context import service
from pipeline.base.clock import Moment
from pipeline.messages.attachments import attachments_of
from pipeline.messages.lookup import MessageFilter, get_message, message_history
from pipeline.messages.rollups import Selection, exact_totals
from pipeline.messages.sifting import sift_messages
from pipeline.models.status import STATUSES, Status
from pipeline.support.reading import readable_content
from templates_store.base.errors import Invalid
from templates_store.documents.channels import Channel
from templates_store.store.versions import get_version

api = APIBlueprint("messages_api", __name__, tag="Messages")


class MessageQuery(Paging):
    event: str | None = None
    recipient: str | None = None
    template: str | None = None
    brand: str | None = None
    status: Status | None = None
    channel: Channel | None = None
    since: Moment | None = Field(None, description="By the message's latest attempt or its end, else its creation.")
    until: Moment | None = Field(None, description="As `since`. A message of that very moment is left out.")


class ContentQuery(BaseModel):
    reveal: bool = Field(False, description="In the testing mode, shows secrets and signed links. Needs `manage`.")


class MessageOut(Output):
    id: str
    event_id: str | None = Field(alias="event")
    template_key: str = Field(alias="template")
    version: int | None
    brand: str
    recipient_id: str | None = Field(alias="recipient")
    channel: str
    address: str | None
    locale: str | None
    provider: str | None
    provider_id: str | None = Field(
        description="The provider's own id for it. Over SMTP, the one in the relay's reply."
    )
    status: Status
    reason: str | None
    detail: str | None
    attempts: int
    created_at: datetime
    due_at: datetime
    sent_at: datetime | None
    digest_id: str | None
    opened_at: datetime | None
    clicked_at: datetime | None
    read_at: datetime | None


class Happening(Output):
    """A change of status, or a receipt."""

    at: datetime
    status: str | None = None
    reason: str | None = None
    receipt: str | None = None
    provider: str | None = None
    detail: str | None = None


class AttachmentOut(Output):
    name: str
    content_type: str
    size: int = Field(description="In bytes.")


class WholeMessage(MessageOut):
    history: list[Happening]
    attachments: list[AttachmentOut]
    content: dict[str, str] | None = Field(description="As sent, with secrets and signed links masked.")


class MessageList(Listing[MessageOut]):
    pass


class StatsQuery(Input):
    template: str | None = None
    brand: str | None = None
    channel: Channel | None = None
    since: Moment | None = None
    version: int | None = Field(None, ge=1, lt=2**31, description="Of `template`. A message has one once it is tried.")


class Tracked(Output):
    """How many of the sent messages could have reported an open, and a click. Rates are of these."""

    opens: int
    clicks: int


class Stats(Output):
    counts: dict[str, int]
    opened: int
    machine_opened: int
    clicked: int
    machine_clicked: int
    complained: int
    converted: int = Field(description="Messages that a reported goal was credited to.")
    tracked: Tracked
    counted_since: datetime | None = Field(
        None, description="For a version older than the counts by version: what it sent before this time is left out."
    )

    @classmethod
    def of(cls, sums: Counter[str], counted_since: datetime | None = None) -> "Stats":
        counts = {status: sums[status] for status in STATUSES}
        marks = {name: sums[name] for name, field in cls.model_fields.items() if field.annotation is int}
        tracked = Tracked(opens=sums["tracks_opens"], clicks=sums["tracks_clicks"])
        return cls(counts=counts, tracked=tracked, counted_since=counted_since, **marks)


@api.get("/messages")
@scope(api, "read")
@api.input(MessageQuery, location="query", arg_name="query")
@api.output(MessageList)
def read_messages(query: MessageQuery) -> MessageList:
    """List messages, newest first

    With `since` or `until` and no `event`, they come in the order of the time that those go by. A page before
    the last may be short or empty, so go by `next`. The first searches ten times as far before it is empty.
    """
    wanted = MessageFilter(**query.model_dump(exclude={"limit", "cursor"}))
    by_date = bool(query.since or query.until)
    with service().db.read() as conn:
        found = sift_messages(conn, wanted, query.cursor, query.limit, by_date=by_date, insist=not query.cursor)
    return MessageList.model_validate(found)


@api.get("/messages/<message_id>")
@scope(api, "read")
@api.input(ContentQuery, location="query", arg_name="query")
@api.output(WholeMessage)
def read_message(message_id: str, query: ContentQuery) -> WholeMessage:
    """Read a message with its history and content"""
    if reveal := query.reveal and service().settings.testing:
        guards.api_key("manage").check()
    with service().db.read() as conn:
        message = get_message(conn, message_id)
        history = [Happening(**entry) for entry in message_history(conn, message)]
        content = readable_content(conn, service(), message, reveal=reveal)
        attachments = [AttachmentOut.model_validate(each) for each in attachments_of(conn, message)]
    brief = MessageOut.model_validate(message).model_dump()
    return WholeMessage(**brief, history=history, attachments=attachments, content=content.fields if content else None)


@api.get("/stats")
@scope(api, "read")
@api.input(StatsQuery, location="query", arg_name="query")
@api.output(Stats)
def read_stats(query: StatsQuery) -> Stats:
    """Count messages by their present status"""
    if query.version and not query.template:
        raise Invalid.field("version", "give `template` too, since each template numbers its own versions")
    with service().db.read() as conn:
        version = get_version(conn, query.template, query.version) if query.template and query.version else None
        return Stats.of(exact_totals(conn, Selection(**query.model_dump())), version.counted_since if version else None)
