"""The routes for recipients and topic members."""

from datetime import datetime

from apiflask import APIBlueprint, EmptySchema
from flask import Response
from pydantic import BaseModel, Field

from dashboard.api.common import Input, Output, WithWarnings, scope
from dashboard.web.context import actor, service
from pipeline.intake.call_warnings import unusable_addresses
from pipeline.privacy.erasure import erase_person
from pipeline.privacy.export import export_person
from pipeline.recipients import topics
from pipeline.recipients.profiles import Origin, Person, Profile, RecipientId, checked_id, get_recipient, put_recipient
from pipeline.support.merging import merge_recipients
from templates_store.base.orm import Json

api = APIBlueprint("recipients_api", __name__, tag="Recipients")


class RecipientOut(Output):
    id: str
    email: str | None
    phone: str | None
    name: str | None
    locale: str | None
    timezone: str | None
    attributes: Json
    created_at: datetime


class PersonalData(Output):
    """The schema of a person's export. The export itself is streamed, and does not pass through it."""

    exported_at: datetime
    recipient: Json
    changes: list[Json]
    merged_ids: list[Json]
    address_opt_outs: list[Json]
    topics: list[Json]
    devices: list[Json]
    inbox: list[Json]
    refused_calls: list[Json]
    planned_events: list[Json]
    suppressions: list[Json]
    messages: list[Json]


class Merge(Input):
    from_id: RecipientId = Field(alias="from", description="The recipient who is merged into this one.")


class ErasureQuery(BaseModel):
    suppress: bool = Field(False, description="Also suppress their addresses, so that no later event reaches them.")


class Members(Input):
    recipients: topics.People


class Joined(WithWarnings):
    topic: str
    recipients: int


@api.put("/recipients/<path:recipient_id>")
@scope(api, "send")
@api.input(Profile, arg_name="profile")
@api.output(RecipientOut)
def write_recipient(recipient_id: str, profile: Profile) -> RecipientOut:
    """Create or update a recipient"""
    person = Person(id=checked_id("id", recipient_id), **profile.model_dump(exclude_unset=True))
    with service().db.write() as conn:
        return RecipientOut.model_validate(put_recipient(conn, person, Origin(actor(), "api")))


@api.get("/recipients/<path:recipient_id>")
@scope(api, "read")
@api.output(RecipientOut)
def read_recipient(recipient_id: str) -> RecipientOut:
    """Read a recipient"""
    with service().db.read() as conn:
        return RecipientOut.model_validate(get_recipient(conn, recipient_id))


@api.post("/recipients/<path:recipient_id>/merge")
@scope(api, "send")
@api.input(Merge, arg_name="merge")
@api.output(RecipientOut)
def merge_recipient(recipient_id: str, merge: Merge) -> RecipientOut:
    """Merge another recipient into this one

    Their history, topics, devices, inbox and waiting messages move here, and any refusal of either stays in force.
    `from` remains another name of this recipient in events. Safe to repeat, and cannot be undone.
    """
    with service().db.write() as conn:
        return RecipientOut.model_validate(merge_recipients(conn, recipient_id, merge.from_id, Origin(actor(), "api")))


@api.get("/recipients/<path:recipient_id>/export")
@scope(api, "read")
@api.output(PersonalData)
def export_recipient(recipient_id: str) -> Response:
    """Export all that is held on a person

    It names nobody else. Secrets and signed links are masked.
    """
    return Response(export_person(service(), recipient_id, actor()), mimetype="application/json")


@api.delete("/recipients/<path:recipient_id>")
@scope(api, "manage")
@api.input(ErasureQuery, location="query", arg_name="query")
@api.output(EmptySchema, 204)
def erase_recipient(recipient_id: str, query: ErasureQuery) -> str:
    """Erase a person

    Cancels what waits for them and removes them everywhere. Suppressions and opt-outs stay, as hashes of the address.
    """
    erase_person(service(), recipient_id, actor(), suppress=query.suppress)
    return ""


@api.post("/topics/<path:key>/members")
@scope(api, "send")
@api.input(Members, arg_name="members")
@api.output(Joined)
def add_members(key: str, members: Members) -> Joined:
    """Add people to a topic

    The topic and unknown recipients are created on the way.
    """
    with service().db.write() as conn:
        topics.add_members(conn, checked_id("key", key), members.recipients, Origin(actor(), "api"))
    warnings = unusable_addresses("recipients", members.recipients)
    return Joined(topic=key, recipients=len(members.recipients), warnings=warnings)


@api.delete("/topics/<path:key>/members/<path:recipient_id>")
@scope(api, "send")
@api.output(EmptySchema, 204)
def remove_member(key: str, recipient_id: str) -> str:
    """Take a person out of a topic"""
    with service().db.write() as conn:
        topics.remove_member(conn, key, recipient_id)
    return ""
