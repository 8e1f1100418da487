"""Merges two recipients who are one person."""

from sqlalchemy import Connection, delete, false, func, insert, literal, or_, select, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.feed.entries import record_preferences_changed
from pipeline.inbox.items import move_items
from pipeline.intake.planned import pending_follow_ups_of
from pipeline.messages.changes import change_some
from pipeline.models.events import Addressee, Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, RecipientAlias, RecipientChange, TopicMember
from pipeline.models.refusals import RefusedRecipient
from pipeline.models.status import ON_ITS_WAY, becomes
from pipeline.recipients.aliases import refuse_alias, resolve_alias
from pipeline.recipients.consents import disown_consents
from pipeline.recipients.devices import move_devices, twin_devices
from pipeline.recipients.goals import copy_goals
from pipeline.recipients.opt_outs import Choice, preferences_in_force, refused_choices, with_refusals
from pipeline.recipients.preferences import ANY
from pipeline.recipients.profiles import Origin, get_recipient
from pipeline.recipients.suppressions import active_suppressions
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json, row, rows, upsert
from templates_store.documents.channels import ADDRESS_FIELDS

TWINS_SHOWN = 10
MERGE = "merge"
"""The `field` of the change that records a merge."""


def twins_of(conn: Connection, recipient: Recipient) -> list[Recipient]:
    """Returns the first few other recipients who have the same e-mail address or phone number."""
    keys = ((Recipient.email_key, recipient.email_key), (Recipient.phone_key, recipient.phone_key))
    same = or_(false(), *(column == key for column, key in keys if key))
    twins = rows(conn, select(Recipient).where(same, Recipient.id != recipient.id).limit(TWINS_SHOWN))
    return sorted(twins, key=lambda each: each.id)


def recipient_to_merge(conn: Connection, recipient_id: str, from_id: str) -> Recipient | None:
    """Checks that the two can be merged. Returns the recipient `from_id`, or None if this merge is already done."""
    if recipient_id == from_id:
        raise Invalid("A recipient cannot be merged into itself.", {"from": ["give the id of another recipient"]})
    refuse_alias(conn, recipient_id)
    get_recipient(conn, recipient_id)
    if resolve_alias(conn, from_id) == recipient_id:
        return None
    refuse_alias(conn, from_id)
    return get_recipient(conn, from_id)


def merge_recipients(conn: Connection, recipient_id: str, from_id: str, origin: Origin) -> Recipient:
    """Moves all that belongs to `from_id` to `recipient_id`, and returns that recipient. Safe to repeat.

    The caller checks that the actor may merge. The merge is audited here.
    """
    if recipient_to_merge(conn, recipient_id, from_id) is None:
        return get_recipient(conn, recipient_id)
    # Events, then messages, then recipients: the order in which fan-outs and senders lock them.
    _redirect_pending_events(conn, recipient_id, from_id)
    _redirect_follow_ups(conn, recipient_id, from_id)
    _move_messages(conn, recipient_id, from_id)
    locked = {each: get_recipient(conn, each, lock=True) for each in sorted((recipient_id, from_id))}
    kept, merged = locked[recipient_id], locked[from_id]
    move_items(conn, from_id, recipient_id)
    disown_consents(conn, from_id)
    _move_belongings(conn, recipient_id, from_id)
    _combine_profiles(conn, kept, merged, origin)
    conn.execute(delete(Recipient).where(Recipient.id == from_id))
    conn.execute(insert(RecipientAlias).values(id=from_id, recipient_id=recipient_id, handle=merged.handle))
    # A digest or a copy may have been made while the first pass waited for a sender's lock.
    _move_messages(conn, recipient_id, from_id)
    audit.record(conn, origin.actor, Action.RECIPIENT_MERGED, recipient_id, origin.note, merged_id=from_id)
    return get_recipient(conn, recipient_id)


def _redirect_pending_events(conn: Connection, recipient_id: str, from_id: str) -> None:
    """Makes each event that is still to be fanned out reach the person once, or not at all if it excludes either id."""
    both = (recipient_id, from_id)
    named = select(Addressee.event_id).where(Addressee.recipient_id.in_(both))
    topics = select(TopicMember.topic_key).where(TopicMember.recipient_id.in_(both))
    pending = select(Event).where(Event.fanned_out_at.is_(None), or_(Event.id.in_(named), Event.topic_key.in_(topics)))
    for event in rows(conn, pending.order_by(Event.id).with_for_update(key_share=True)):
        this = {"event_id": event.id, "recipient_id": from_id}
        addressee = row(conn, select(Addressee).filter_by(**this))
        member = row(conn, select(TopicMember).filter_by(topic_key=event.topic_key, recipient_id=from_id))
        excluded, is_passed = bool(addressee and addressee.excluded), recipient_id <= event.cursor
        conn.execute(delete(Addressee).filter_by(**this))
        new = upsert(conn, Addressee).values(event_id=event.id, excluded=excluded, pinned={})
        if excluded:
            key = ["event_id", "recipient_id"]
            conn.execute(
                new.values(recipient_id=recipient_id).on_conflict_do_update(index_elements=key, set_={"excluded": True})
            )
        elif addressee or (member and is_passed):
            # A fan-out goes by id and never looks back, so once it has passed the kept id it must meet the alias.
            conn.execute(new.values(recipient_id=from_id if is_passed else recipient_id).on_conflict_do_nothing())


def _redirect_follow_ups(conn: Connection, recipient_id: str, from_id: str) -> None:
    """A follow-up finds the person by their moved messages, unless its fan-out has already passed the kept id."""
    pending = select(Event).where(pending_follow_ups_of([from_id])).order_by(Event.id)
    for event in rows(conn, pending.with_for_update(key_share=True)):
        if recipient_id <= event.cursor < from_id:
            alias = upsert(conn, Addressee).values(event_id=event.id, recipient_id=from_id, excluded=False, pinned={})
            conn.execute(alias.on_conflict_do_nothing())


def _move_messages(conn: Connection, recipient_id: str, from_id: str) -> None:
    """What still waits will go to the kept recipient's address, because its links open their preferences."""
    now, twin = clock.now(), aliased(Message)
    theirs = Message.recipient_id == from_id
    for device_id, kept_id in twin_devices(conn, from_id, recipient_id).items():
        while change_some(conn, [theirs, Message.device_id == device_id], {"device_id": kept_id}, now):
            pass
    same_place = [getattr(twin, name) == getattr(Message, name) for name in ("event_id", "channel", "device_id")]
    twins = select(twin.id).where(twin.recipient_id == recipient_id, *same_place)
    is_covered = twins.where(twin.status.in_(("waiting", *ON_ITS_WAY))).exists()
    while change_some(conn, [theirs, Message.status == "waiting", is_covered], becomes("skipped", "duplicate"), now):
        pass
    moved: Json = {"recipient_id": recipient_id, "pinned": False}
    while change_some(conn, [theirs, ~twins.where(twin.copy == Message.copy).exists()], moved, now):
        pass
    # One at a time, since each takes the next free number.
    while change_some(conn, [theirs], lambda each: moved | {"copy": _free_copy(conn, each, recipient_id)}, now, 1):
        pass


def _free_copy(conn: Connection, message: Message, recipient_id: str) -> int:
    place = {"event_id": message.event_id, "channel": message.channel, "recipient_id": recipient_id}
    lowest, highest = conn.execute(select(func.min(Message.copy), func.max(Message.copy)).filter_by(**place)).one()
    return int(highest + 1 if message.copy > 0 else lowest - 1)


def _move_belongings(conn: Connection, recipient_id: str, from_id: str) -> None:
    for model in (RecipientChange, RecipientAlias):
        conn.execute(update(model).where(model.recipient_id == from_id).values(recipient_id=recipient_id))
    move_devices(conn, from_id, recipient_id)
    copy_goals(conn, from_id, recipient_id)
    for shared, other_key in ((TopicMember, TopicMember.topic_key), (RefusedRecipient, RefusedRecipient.call_id)):
        theirs = shared.recipient_id == from_id
        copies = select(other_key, literal(recipient_id)).where(theirs)
        conn.execute(upsert(conn, shared).from_select([other_key.key, "recipient_id"], copies).on_conflict_do_nothing())
        conn.execute(delete(shared).where(theirs))


def refused_by_suppression(conn: Connection, kept: Recipient, merged: Recipient) -> list[Choice]:
    """An opt-out or a complaint at an address that is given up was this person's no to that whole channel."""
    return [
        (ANY, channel)
        for channel, field in ADDRESS_FIELDS.items()
        if (key := getattr(merged, f"{field}_key")) and key != getattr(kept, f"{field}_key")
        if any(each.reason in ("opt_out", "complaint") for each in active_suppressions(conn, key))
    ]


def _combine_profiles(conn: Connection, kept: Recipient, merged: Recipient, origin: Origin) -> None:
    """The kept profile wins, and the other fills its gaps. Any refusal of either stays in force.

    An address is never taken over, since whoever held the merged id could then get the kept recipient's password reset.
    It is recorded as a former address, so that a search and an erasure still cover it.
    """
    # Of the other's choices only the refusals carry over: a merge never makes a yes.
    preferences = {name: value for name, value in merged.preferences.items() if name != "choices"} | kept.preferences
    for name in merged.preferences.keys() & {"muted", "digests"}:
        preferences[name] = merged.preferences[name] | preferences[name]
    refused = refused_choices(preferences_in_force(conn, merged)) + refused_by_suppression(conn, kept, merged)
    values: Json = {
        "preferences": with_refusals(preferences, refused),
        "attributes": merged.attributes | kept.attributes,
        "locale": kept.locale or merged.locale,
        "timezone": kept.timezone or merged.timezone,
        "created_at": min(kept.created_at, merged.created_at),
    }
    if not kept.name:
        values |= {name: getattr(merged, name) for name in ("name", "name_key", "surname_key")}
    conn.execute(update(Recipient).where(Recipient.id == kept.id).values(values))

    changes: list[tuple[str, object, object, str | None]] = [(MERGE, merged.id, kept.id, None)]
    for field in ADDRESS_FIELDS.values():
        key = getattr(merged, f"{field}_key")
        if key and key != getattr(kept, f"{field}_key"):
            changes.append((field, getattr(merged, field), getattr(kept, field), key))
    if values["preferences"] != kept.preferences:
        changes.append(("preferences", kept.preferences, values["preferences"], None))
        record_preferences_changed(conn, [kept.handle])
    common = {"recipient_id": kept.id, "at": clock.now(), **vars(origin), "way": MERGE}
    entries = [
        common | {"field": field, "change": {"old": old, "new": new}, "former_key": key}
        for field, old, new, key in changes
    ]
    conn.execute(insert(RecipientChange), entries)
