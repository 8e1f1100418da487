"""The lists that scripts need: templates, topics and their members, and the recipients who have an address."""

from datetime import datetime

from apiflask import APIBlueprint
from pydantic import Field
from sqlalchemy import or_, select

from dashboard.api.common import Listing, Output, Paging, scope
from dashboard.api.recipients import RecipientOut
from dashboard.api.templates import api as templates_api
from dashboard.web.context import service
from pipeline.base.addresses import parse_address
from pipeline.base.paging import page
from pipeline.models.recipients import Recipient, Topic
from pipeline.recipients.membership import members_after
from pipeline.recipients.topics import get_topic
from templates_store.base.errors import Invalid
from templates_store.base.models import Template
from templates_store.conditions.schema import RecipientCondition

api = APIBlueprint("lists_api", __name__, tag="Recipients")


class TemplateSummary(Output):
    key: str
    name: str | None = Field(description="The draft's.")
    live_version: int | None = Field(description="Null until it is published.")
    created_at: datetime
    edited_at: datetime
    archived_at: datetime | None


class TemplateList(Listing[TemplateSummary]):
    pass


class TopicSummary(Output):
    key: str
    name: str | None
    condition: RecipientCondition | None = Field(alias="where", description="Set for a segment.")
    created_at: datetime


class TopicList(Listing[TopicSummary]):
    pass


class MemberOut(Output):
    id: str


class MemberList(Listing[MemberOut]):
    pass


class AddressQuery(Paging):
    address: str = Field(description="An e-mail address, or a phone number with its + written as %2B.")


class RecipientList(Listing[RecipientOut]):
    pass


@templates_api.get("/templates")
@scope(templates_api, "read")
@templates_api.input(Paging, location="query", arg_name="paging")
@templates_api.output(TemplateList)
def read_templates(paging: Paging) -> TemplateList:
    """List templates, newest first"""
    with service().db.read() as conn:
        found = page(conn, select(Template), [Template.created_at, Template.key], paging.cursor, paging.limit)
    items = [TemplateSummary.model_validate(vars(each) | {"name": each.draft.get("name")}) for each in found.items]
    return TemplateList(items=items, next=found.next)


@api.get("/topics")
@scope(api, "read")
@api.input(Paging, location="query", arg_name="paging")
@api.output(TopicList)
def read_topics(paging: Paging) -> TopicList:
    """List topics and segments, newest first"""
    with service().db.read() as conn:
        found = page(conn, select(Topic), [Topic.created_at, Topic.key], paging.cursor, paging.limit)
    return TopicList.model_validate(found)


@api.get("/topics/<path:key>/members")
@scope(api, "read")
@api.input(Paging, location="query", arg_name="paging")
@api.output(MemberList)
def read_members(key: str, paging: Paging) -> MemberList:
    """List a topic's members, by id

    A segment's are those who fit it now. A page may be short or empty although more follow, so go by `next`.
    """
    with service().db.read() as conn:
        members = members_after(conn, get_topic(conn, key).key, paging.cursor or "", paging.limit)
    return MemberList(items=[MemberOut(id=each) for each in members.ids], next=members.until)


@api.get("/recipients")
@scope(api, "read")
@api.input(AddressQuery, location="query", arg_name="query")
@api.output(RecipientList)
def find_recipients(query: AddressQuery) -> RecipientList:
    """Find the recipients who have an address now"""
    address = parse_address(query.address)
    if address.key is None:
        raise Invalid.field("address", address.problem)
    holders = select(Recipient).where(or_(Recipient.email_key == address.key, Recipient.phone_key == address.key))
    with service().db.read() as conn:
        found = page(conn, holders, [Recipient.created_at, Recipient.id], query.cursor, query.limit)
    return RecipientList.model_validate(found)
