"""Keeps a page that was left open, or sent again, from turning on what has been refused since it was shown."""

from datetime import datetime

from sqlalchemy import Connection, select

from pipeline.base.addresses import address_hash
from pipeline.models.privacy import AddressOptOut
from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.choices import yeses
from pipeline.recipients.opt_outs import Choice, preferences_in_force, refused_choices, with_refusals
from pipeline.recipients.preferences import changed_choices, merged, patch_between
from templates_store.base.orm import Json


def sparing_later_refusals(conn: Connection, recipient: Recipient, patch: Json, shown_at: datetime) -> Json:
    """The patch, less whatever would take back a refusal, a mute or the withdrawal of a yes made after `shown_at`."""
    present = preferences_in_force(conn, recipient)
    asked = merged(present, patch)
    wanted = _sparing_withdrawals(conn, recipient, present, asked, shown_at)
    turned_on = set(refused_choices(present)) - set(refused_choices(wanted))
    spared = _refused_since(conn, recipient, turned_on, shown_at) if turned_on else set()
    return patch_between(present, with_refusals(wanted, sorted(spared))) if spared or wanted != asked else patch


def _sparing_withdrawals(conn: Connection, recipient: Recipient, present: Json, asked: Json, moment: datetime) -> Json:
    said_yes = yeses(asked) - yeses(present)
    unmuted = {topic for topic in present.get("muted", ()) if not asked.get("muted", {}).get(topic)}
    if not (said_yes or unmuted):
        return asked
    later = select(RecipientChange.change).filter_by(recipient_id=recipient.id, field="preferences")
    for change in conn.scalars(later.where(RecipientChange.at > moment)):
        old, new = change["old"], change["new"]
        for category, channel in said_yes & (yeses(old) - yeses(new)):
            as_now = present.get("choices", {}).get(category, {}).get(channel)
            asked = merged(asked, {"choices": {category: {channel: as_now}}})
        muted = unmuted & (new.get("muted", {}).keys() - old.get("muted", {}).keys())
        asked = merged(asked, {"muted": dict.fromkeys(muted, True)})
    return asked


def _refused_since(conn: Connection, recipient: Recipient, choices: set[Choice], moment: datetime) -> set[Choice]:
    # Unsubscribing from what is already off changes no preference, but it renews the address's opt-out.
    hashes = [address_hash(key) for key in (recipient.email_key, recipient.phone_key) if key]
    opt_outs = select(AddressOptOut.category, AddressOptOut.channel).where(
        AddressOptOut.address_hash.in_(hashes), AddressOptOut.at > moment
    )
    refused = {(category, channel) for category, channel in conn.execute(opt_outs)}
    changes = select(RecipientChange.field, RecipientChange.change).where(
        RecipientChange.recipient_id == recipient.id, RecipientChange.at > moment
    )
    for field, change in conn.execute(changes):
        if field == "merge":
            # It brought the other recipient's refusals, which the page knew nothing of.
            return choices
        if field == "preferences":
            refused |= {
                (name, channel) for name, channel, on in changed_choices(change["old"], change["new"]) if not on
            }
    return choices & refused
