"""`POST /bounce-mail`."""

from apiflask import APIBlueprint
from flask import request
from pydantic import Field

from dashboard.api.common import Listing, Output, scope
from dashboard.web.context import service
from pipeline.tracking.bounce_mail.effects import apply_reading
from pipeline.tracking.bounce_mail.findings import MAIL_LIMIT, Kind, read_mail

api = APIBlueprint("bounce_mail_api", __name__, tag="Suppressions")


class FindingOut(Output):
    address: str | None
    kind: Kind
    detail: str = Field(description="The server's words.")
    message: str | None = Field(description="The message that it was applied to. Null if it changed nothing.")


class FindingList(Listing[FindingOut]):
    pass


@api.post("/bounce-mail")
@scope(api, "manage", MAIL_LIMIT, takes_file=True)
@api.output(FindingList)
def read_bounce_mail() -> FindingList:
    """Read a bounce or a spam complaint

    The body is one raw mail of up to 25 MB. It takes effect only if it quotes one of our Message-IDs.
    """
    effects = apply_reading(service(), read_mail(request.get_data()))
    return FindingList(items=[FindingOut(**vars(finding), message=message_id) for finding, message_id in effects])
