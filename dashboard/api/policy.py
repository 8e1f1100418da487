"""The routes for `/policy`."""

from apiflask import APIBlueprint
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.incidents.cap_settings import CapsPatch, change_caps
from pipeline.rules.caps import Cap, get_caps
from templates_store.documents.channels import CHANNELS

api = APIBlueprint("policy_api", __name__, tag="Policy")


class PolicyPatch(Input):
    caps: CapsPatch | None = Field({}, description="A channel's list replaces its caps, and null removes them.")


class PolicyOut(Output):
    caps: dict[str, list[Cap]]


@api.get("/policy")
@scope(api, "read")
@api.output(PolicyOut)
def read_policy() -> PolicyOut:
    """Read the caps"""
    with service().db.read() as conn:
        return PolicyOut(caps=get_caps(conn))


@api.patch("/policy")
@scope(api, "manage")
@api.input(PolicyPatch, arg_name="patch")
@api.output(PolicyOut)
def patch_policy(patch: PolicyPatch) -> PolicyOut:
    """Change the caps

    A cap is rolling, and counts one person's messages on a channel over all templates. Its `overflow` says what
    becomes of the rest. Mandatory and critical templates are exempt.
    """
    with service().db.write() as conn:
        return PolicyOut(caps=change_caps(conn, dict.fromkeys(CHANNELS) if patch.caps is None else patch.caps, actor()))
