"""The routes for a recipient's preferences."""

from contextlib import suppress

from apiflask import APIBlueprint
from pydantic import Field
from sqlalchemy import Connection

from dashboard.api.common import WithWarnings, scope
from dashboard.api.link_brand import LinkBrand
from dashboard.web.context import actor, service
from pipeline.base.db import UNAVAILABLE
from pipeline.recipients.opt_outs import preferences_in_force
from pipeline.recipients.preference_warnings import preference_warnings
from pipeline.recipients.preferences import Frequency, PreferencesPatch, change_preferences
from pipeline.recipients.profiles import Origin, get_recipient

api = APIBlueprint("preferences_api", __name__, tag="Preferences")


class PreferencesOut(WithWarnings):
    choices: dict[str, dict[str, bool]] = Field({}, description="By category, then channel. Any refusal wins.")
    quiet_hours: dict[str, str] | None = Field(None, description="`from` and `to`, in the recipient's time zone.")
    muted: dict[str, bool] = Field({}, description="The topics whose events they do not get.")
    digests: dict[str, Frequency] = Field({}, description="By category, how often its e-mail is sent as a digest.")
    preferences_url: str = Field(description="The person's own preference centre. Whoever has it can change them.")


def _preferences_of(conn: Connection, recipient_id: str, brand: str) -> PreferencesOut:
    recipient = get_recipient(conn, recipient_id)
    url = service().links.preferences_url(recipient.handle, brand=brand)
    return PreferencesOut(**preferences_in_force(conn, recipient), preferences_url=url)


@api.get("/recipients/<path:recipient_id>/preferences")
@scope(api, "read")
@api.input(LinkBrand, location="query", arg_name="query")
@api.output(PreferencesOut)
def read_preferences(recipient_id: str, query: LinkBrand) -> PreferencesOut:
    """Read a person's preferences

    `choices` is what is in force, so it includes what their address has unsubscribed from under another id.
    """
    brand = query.checked()
    with service().db.read() as conn:
        return _preferences_of(conn, recipient_id, brand)


@api.patch("/recipients/<path:recipient_id>/preferences")
@scope(api, "send")
@api.input(PreferencesPatch, arg_name="patch")
@api.input(LinkBrand, location="query", arg_name="query")
@api.output(PreferencesOut)
def patch_preferences(recipient_id: str, patch: PreferencesPatch, query: LinkBrand) -> PreferencesOut:
    """Change a person's preferences

    They apply to every message not yet sent, also to those that already wait.
    """
    brand = query.checked()
    with service().db.write() as conn:
        given = patch.model_dump(by_alias=True, exclude_unset=True)
        change_preferences(conn, recipient_id, given, Origin(actor(), "api"))
        answer = _preferences_of(conn, recipient_id, brand)
    # The change is stored, so the answer must not fail for want of a warning.
    with suppress(*UNAVAILABLE), service().db.read() as conn:
        answer.warnings = preference_warnings(conn, given)
    return answer
