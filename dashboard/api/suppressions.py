"""The routes under `/suppressions`."""

from datetime import datetime

from apiflask import APIBlueprint
from pydantic import BaseModel, Field

from dashboard.api.common import Input, Listing, Output, Paging, scope
from dashboard.web.context import actor, service
from pipeline.models.tracking import Suppression
from pipeline.recipients import suppressions
from pipeline.recipients.suppressions import Reason
from pipeline.support import lifting

api = APIBlueprint("suppressions_api", __name__, tag="Suppressions")


class SuppressionIn(Input):
    reason: Reason = "manual"
    note: str | None = Field(None, max_length=1000)
    address: str | None = Field(None, description="Ignored; the address is the one in the path.")


class EvidenceOut(Output):
    reason: str
    note: str
    created_at: datetime


class SuppressionOut(Output):
    address: str | None = Field(description="Null once the person is erased.")
    reason: str = Field(description="The strongest of `reasons`. `note` and `created_at` are its evidence.")
    note: str
    created_at: datetime
    reasons: list[str] = Field(description="Every reason that holds, the strongest first.")
    evidence: list[EvidenceOut] = Field(description="One item for each of `reasons`, in the same order.")

    @classmethod
    def of(cls, held: list[Suppression]) -> "SuppressionOut":
        evidence = [EvidenceOut.model_validate(each) for each in held]
        reasons = [each.reason for each in held]
        address = next((each.address for each in held if each.address), None)
        return cls(address=address, reasons=reasons, evidence=evidence, **evidence[0].model_dump())


class LiftQuery(BaseModel):
    reason: Reason | None = Field(None, description="Lift this reason alone. Without it, all are lifted.")


class LiftOut(Output):
    lifted_at: dict[str, bool] = Field(description="By provider that keeps lists of its own: whether it worked there.")
    lifted_at_sendgrid: bool | None = Field(description="Null if SendGrid is not in use, or this is a phone number.")
    problem: str | None = Field(description="Why it could not be lifted at the first provider that failed.")
    reasons: list[str] = Field(description="The reasons that still hold.")


class SuppressionList(Listing[SuppressionOut]):
    pass


@api.get("/suppressions")
@scope(api, "read")
@api.input(Paging, location="query", arg_name="paging")
@api.output(SuppressionList)
def read_suppressions(paging: Paging) -> SuppressionList:
    """List suppressed addresses, newest first"""
    with service().db.read() as conn:
        addresses, cursor = suppressions.list_suppressed_addresses(conn, paging.cursor, paging.limit)
    return SuppressionList(items=[SuppressionOut.of(held) for held in addresses], next=cursor)


@api.get("/suppressions/<path:address>")
@scope(api, "read")
@api.output(SuppressionOut)
def read_suppression(address: str) -> SuppressionOut:
    """See why an address is suppressed"""
    with service().db.read() as conn:
        return SuppressionOut.of(suppressions.get_suppressions(conn, address))


@api.put("/suppressions/<path:address>")
@scope(api, "manage")
@api.input(SuppressionIn, arg_name="body")
@api.output(SuppressionOut)
def write_suppression(address: str, body: SuppressionIn) -> SuppressionOut:
    """Suppress an address

    The reason is added to any others that hold. One that holds already keeps its first evidence.
    """
    with service().db.write() as conn:
        suppressions.add_suppression(conn, address, body.reason, body.note or "", actor())
        return SuppressionOut.of(suppressions.get_suppressions(conn, address))


@api.delete("/suppressions/<path:address>")
@scope(api, "manage")
@api.input(LiftQuery, location="query", arg_name="query")
@api.output(LiftOut)
def lift_suppression(address: str, query: LiftQuery) -> LiftOut:
    """Lift a suppression, here and at the provider

    It is lifted here in any case. While a provider still lists the address, it drops mail to it.
    """
    lifted = lifting.lift(service(), address, "", actor(), as_admin=True, reason=query.reason)
    lifted_at = {provider: not problem for provider, problem in lifted.at_providers.items()}
    return LiftOut(
        lifted_at=lifted_at,
        lifted_at_sendgrid=lifted_at.get("sendgrid"),
        problem=lifted.problem,
        reasons=[each.reason for each in lifted.remaining],
    )
