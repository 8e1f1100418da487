"""The record of each yes that a person has given, read from the history of their preferences."""

from typing import NamedTuple

from sqlalchemy import Connection, select, update

from pipeline.models.recipients import Recipient, RecipientChange
from pipeline.recipients.choices import refuses, yeses
from pipeline.recipients.opt_outs import preferences_in_force
from templates_store.base.orm import Json, rows
from templates_store.documents.channels import CHANNELS

_MERGED_ID = "merged_id"


class Consent(NamedTuple):
    category: str
    channel: str
    change: RecipientChange
    """When it was given, how and by whom."""
    is_in_force: bool
    refused_channels: list[str]
    """Of a yes to every channel that is in force: those that have been turned off all the same."""


def consents_of(conn: Connection, recipient: Recipient) -> list[Consent]:
    """Every yes, newest first, also those that were taken back or given again."""
    preferences = preferences_in_force(conn, recipient)
    standing, found = {each for each in yeses(preferences) if not refuses(preferences, *each)}, []
    for change in _changes(conn, recipient.id):
        for choice in _given(change):
            is_in_force = choice in standing and _MERGED_ID not in change.change
            covered = CHANNELS if is_in_force and choice[1] == "*" else ()
            refused: list[str] = [channel for channel in covered if refuses(preferences, choice[0], channel)]
            found.append(Consent(*choice, change, is_in_force, refused))
            if is_in_force:
                standing.remove(choice)
    return found


def without_new_yeses(conn: Connection, recipient: Recipient, patch: Json) -> Json:
    """For an undo, which may bring back a yes of theirs but never gives the first. It then only lifts the refusal."""
    if not (asked := yeses({"choices": {name: each for name, each in (patch.get("choices") or {}).items() if each}})):
        return patch
    own = (change for change in _changes(conn, recipient.id) if _MERGED_ID not in change.change)
    given = yeses(recipient.preferences).union(*(yeses(change.change["old"]) for change in own))
    choices = dict(patch["choices"])
    for category, channel in asked:
        if given.isdisjoint({(category, channel), (category, "*")}):
            choices[category] = choices[category] | {channel: None}
    return patch | {"choices": choices}


def disown_consents(conn: Connection, merged_id: str) -> None:
    """Marks the yeses of a recipient who is being merged, so that none passes for the remaining recipient's."""
    for change in _changes(conn, merged_id):
        if _given(change):
            marked = {_MERGED_ID: merged_id} | change.change
            conn.execute(update(RecipientChange).where(RecipientChange.id == change.id).values(change=marked))


def _changes(conn: Connection, recipient_id: str) -> list[RecipientChange]:
    theirs = select(RecipientChange).filter_by(recipient_id=recipient_id, field="preferences")
    return rows(conn, theirs.order_by(RecipientChange.id.desc()))


def _given(change: RecipientChange) -> list[tuple[str, str]]:
    return sorted(yeses(change.change["new"]) - yeses(change.change["old"]))
