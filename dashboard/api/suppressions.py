from datetime import datetime

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Listing, Output, Paging, scope
from dashboard.context import actor, service
from pipeline.support import lifting
from pipeline.tracking import suppressions
from pipeline.tracking.suppressions import Reason

api = APIBlueprint("suppressions_api", __name__, tag="Suppressions")


class SuppressionIn(Input):
    reason: Reason = "manual"
    note: str | None = Field(None, max_length=1000)
    address: str | None = Field(None, description="Ignored; the address is the one in the path.")


class SuppressionOut(Output):
    address: str | None = Field(description="Null once the person is erased.")
    reason: str
    note: str
    created_at: datetime


class LiftOut(Output):
    lifted_at_sendgrid: bool | None = Field(description="Null if SendGrid is not in use, or this is a phone number.")
    problem: str | None = Field(description="Why it could not be lifted there.")


class SuppressionList(Listing[SuppressionOut]):
    pass


@api.get("/suppressions")
@scope(api, "read")
@api.input(Paging, location="query", arg_name="paging")
@api.output(SuppressionList)
def read_suppressions(paging: Paging) -> SuppressionList:
    """List suppressed addresses, newest first"""
    with service().db.read() as conn:
        return SuppressionList.model_validate(suppressions.list_suppressions(conn, paging.cursor, paging.limit))


@api.get("/suppressions/<path:address>")
@scope(api, "read")
@api.output(SuppressionOut)
def read_suppression(address: str) -> SuppressionOut:
    """See why an address is suppressed"""
    with service().db.read() as conn:
        return SuppressionOut.model_validate(suppressions.get_suppression(conn, address))


@api.put("/suppressions/<path:address>")
@scope(api, "manage")
@api.input(SuppressionIn, arg_name="body")
@api.output(SuppressionOut)
def write_suppression(address: str, body: SuppressionIn) -> SuppressionOut:
    """Suppress an address

    One that is already suppressed for a stronger reason keeps that reason.
    """
    with service().db.write() as conn:
        added = suppressions.add_suppression(conn, address, body.reason, body.note or "", actor())
    return SuppressionOut.model_validate(added)


@api.delete("/suppressions/<path:address>")
@scope(api, "manage")
@api.output(LiftOut)
def lift_suppression(address: str) -> LiftOut:
    """Lift a suppression, here and at SendGrid

    It is lifted here in any case. While SendGrid still lists the address, it drops mail to it.
    """
    lifted = lifting.lift(service(), address, "", actor(), complaint_too=True)
    return LiftOut(lifted_at_sendgrid=not lifted.problem if lifted.asked_sendgrid else None, problem=lifted.problem)
