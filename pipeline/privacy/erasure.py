"""Erases a person. Their messages stay as anonymous rows, so that every count still adds up."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, delete, func, or_, select, update

from pipeline.base import clock
from pipeline.base.addresses import address_hash, search_key
from pipeline.base.db import batches
from pipeline.intake.app_keys import hashed_key
from pipeline.intake.narrowing import GOES_TO_SEGMENT
from pipeline.intake.planned import pending_follow_ups_of
from pipeline.messages.attachments import delete_unused
from pipeline.messages.changes import change_some
from pipeline.messages.history import without_details
from pipeline.models.access import AuditEntry
from pipeline.models.attachments import AttachmentUse
from pipeline.models.events import Addressee, Event, EventReference
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient, TopicMember
from pipeline.models.refusals import RefusedAddress, RefusedCall, RefusedRecipient
from pipeline.models.status import UNFINISHED, becomes
from pipeline.models.tracking import ReceiptRow, Suppression
from pipeline.privacy.domains import fold_unused_domains
from pipeline.recipients.aliases import aliases_of, resolve_alias
from pipeline.recipients.erased_addresses import not_in_use, record_erased
from pipeline.recipients.mentions import Mentions, blank_uploaded_rows, redact_free_text
from pipeline.recipients.opt_outs import keep_opt_outs
from pipeline.recipients.profiles import address_keys, get_recipient
from pipeline.recipients.suppressions import Evidence, suppress_all
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import About, Action, codes_about
from pipeline.runtime.service import Service
from pipeline.webhooks.attempts import blank_answers
from templates_store.base.orm import Json

SUPPRESSED_AT_ERASURE = "Suppressed when another recipient with this address was erased."
# Not the empty cursor, which would say that the fan-out has not begun.
_LOWEST_ID = "\x01"
_PERSONAL = ("recipient_id", "address", "address_key", "detail", "variables", "digest", "digest_key")


def erase_person(service: Service, recipient_id: str, actor: str, note: str = "", *, suppress: bool = False) -> None:
    """Erases in one transaction, and then has the database let go of the former rows."""
    with service.db.write() as conn:
        erase(conn, recipient_id, actor, note, suppress=suppress)
    service.db.empty_log()


def erase(conn: Connection, recipient_id: str, actor: str, note: str = "", *, suppress: bool = False) -> None:
    """Devices, inbox, topics and changes go with the recipient's row; tokens and links end with its handle.

    An address that another recipient has now stays. `suppress` stops all sending to the person's present addresses,
    and to those former ones that nobody else has.
    """
    recipient_id = resolve_alias(conn, recipient_id)
    ids = [recipient_id, *aliases_of(conn, recipient_id)]
    named_in = [event_id for each in ids for event_id in _hold_fan_outs(conn, each)]
    keys = known_addresses(conn, get_recipient(conn, recipient_id))
    # Messages before the recipient: the order in which senders lock them.
    events = {*named_in, *_forget_messages(conn, recipient_id)}
    recipient = get_recipient(conn, recipient_id, lock=True)
    keys |= known_addresses(conn, recipient)
    conn.execute(delete(Recipient).where(Recipient.id == recipient_id))
    conn.execute(delete(Addressee).where(Addressee.recipient_id.in_(ids)))
    # A digest or a copy may have been made while the first pass waited for a sender's lock.
    events |= _forget_messages(conn, recipient_id)
    _move_cursors_back(conn, ids)
    keep_opt_outs(conn, keys, recipient.preferences)
    words = {search_key(each) for each in (*ids, recipient.name, recipient.email, *keys) if each}
    unused = not_in_use(conn, keys)
    mentions = Mentions(unused)
    released: set[str] = set()
    for batch in batches(sorted(events)):
        released.update(_forget_in_events(conn, batch, words, mentions))
    delete_unused(conn, released)
    for each in ids:
        _forget_refusals(conn, each)
    _forget_addresses(conn, unused)
    if suppress:
        stopped = unused.union(filter(None, (recipient.email_key, recipient.phone_key)))
        suppress_all(conn, [(key, Evidence("manual", clock.now(), actor, SUPPRESSED_AT_ERASURE)) for key in stopped])
    _forget_in_audit(conn, ids, About.RECIPIENT)
    audit.record(
        conn, actor, Action.RECIPIENT_ERASED_AND_SUPPRESSED if suppress else Action.RECIPIENT_ERASED, note=note
    )
    redact_free_text(conn, mentions)
    blank_uploaded_rows(conn, ids, mentions)
    blank_answers(conn, words)
    fold_unused_domains(conn, unused)


def known_addresses(conn: Connection, recipient: Recipient) -> set[str]:
    """The keys of a person's present and former addresses, and of any other that a message of theirs went to."""
    written = select(Message.address_key).where(Message.recipient_id == recipient.id).distinct()
    return {*address_keys(conn, recipient), *filter(None, conn.scalars(written))}


def _hold_fan_outs(conn: Connection, recipient_id: str) -> Sequence[str]:
    """Waits for fan-out chunks that may still add a message for the person. Returns the events that name them."""
    named = select(Addressee.event_id).where(Addressee.recipient_id == recipient_id)
    topics = select(TopicMember.topic_key).where(TopicMember.recipient_id == recipient_id)
    theirs = select(Event.id).where(
        Event.fanned_out_at.is_(None), or_(Event.id.in_(named), Event.topic_key.in_(topics), GOES_TO_SEGMENT)
    )
    conn.execute(theirs.order_by(Event.id).with_for_update(key_share=True))
    following = select(Event.id).where(pending_follow_ups_of([recipient_id]))
    conn.execute(following.order_by(Event.id).with_for_update(key_share=True))
    return conn.scalars(named.where(~Addressee.excluded)).all()


def _move_cursors_back(conn: Connection, ids: Collection[str]) -> None:
    """A fan-out that stands at one of these ids goes on from the recipient before it, and reaches nobody twice."""
    before = select(func.max(Recipient.id)).where(Recipient.id < Event.cursor).scalar_subquery()
    standing = update(Event).where(Event.fanned_out_at.is_(None), Event.cursor.in_(ids))
    conn.execute(standing.values(cursor=func.coalesce(before, _LOWEST_ID)))


def _forget_messages(conn: Connection, recipient_id: str) -> set[str]:
    """Cancels the person's waiting messages, anonymises all of them, and returns their events' ids."""
    theirs, now, events = Message.recipient_id == recipient_id, clock.now(), set[str]()
    while change_some(conn, [theirs, Message.status == "waiting"], becomes("skipped", "cancelled"), now):
        pass
    while changed := change_some(conn, [theirs], _bare, now):
        ids = [message.id for message in changed]
        conn.execute(update(ReceiptRow).where(ReceiptRow.message_id.in_(ids)).values(detail=""))
        events.update(message.event_id for message in changed if message.event_id)
    return events


def _bare(message: Message) -> Json:
    history = without_details(message.created_at, message.history)
    return {**dict.fromkeys(_PERSONAL), "history": history, "device_id": "", "resends_left": 0}


def _forget_in_events(
    conn: Connection, event_ids: list[str], words: Collection[str], mentions: Mentions
) -> Sequence[str]:
    """An event that was theirs alone is emptied. One shared with others loses what names them.

    Returns the hashes of the attachments that the emptied events have let go of.
    """
    others = select(Message.id).where(Message.event_id == Event.id, Message.recipient_id.is_not(None))
    awaited = select(Addressee.event_id).where(Addressee.event_id == Event.id, ~Addressee.excluded)
    settled = or_(Event.fanned_out_at.is_not(None), Event.topic_key.is_(None) & Event.parent_id.is_(None))
    alone = select(Event.id).where(Event.id.in_(event_ids), ~Event.broadcast, settled, ~others.exists())
    emptied = list(conn.scalars(alone.where(~awaited.exists())))
    emptied += conn.scalars(select(Event.id).where(Event.parent_id.in_(emptied)))
    empty: Json = {"data": {}, "earlier_data": [], "attachments": None, "cancel_key": None, "condition": None}
    conn.execute(update(Event).where(Event.id.in_(emptied)).values(cancelled_at=clock.now(), **empty))
    theirs = EventReference.event_id.in_(event_ids)
    references = conn.execute(select(EventReference.search_key, EventReference.text).where(theirs))
    quoting = {key for key, text in references if mentions.are_in(text)}
    naming = or_(EventReference.event_id.in_(emptied), EventReference.search_key.in_({*words, *quoting}))
    conn.execute(delete(EventReference).where(theirs, naming))
    _hash_keys(conn, event_ids)
    _redact_data(conn, event_ids, mentions)
    uses = delete(AttachmentUse).where(AttachmentUse.event_id.in_(emptied))
    return conn.scalars(uses.returning(AttachmentUse.sha256)).all()


def _hash_keys(conn: Connection, event_ids: list[str]) -> None:
    """As hashes, the keys still give a repeated call its first answer, and still cancel what waits for others."""
    for column in (Event.idempotency_key, Event.cancel_key):
        keyed = select(Event.id, column).where(Event.id.in_(event_ids), column.is_not(None)).order_by(Event.id)
        for event_id, key in conn.execute(keyed).all():
            conn.execute(update(Event).where(Event.id == event_id).values({column: hashed_key(key or "")}))


def _redact_data(conn: Connection, event_ids: list[str], mentions: Mentions) -> None:
    """Spares an event that is still going out, since others must get what the app wrote.

    A follow-up is never spared: it may wait for months, and would then give the address to others anew.
    """
    going_out = select(Message.id).where(Message.event_id == Event.id, Message.status.in_(UNFINISHED)).exists()
    suspects = select(Event.id, Event.data, Event.earlier_data, Event.attachments, Event.condition).where(
        or_(Event.id.in_(event_ids), Event.parent_id.in_(event_ids)),
        or_(Event.parent_id.is_not(None), Event.fanned_out_at.is_not(None) & ~going_out),
        or_(*map(mentions.may_be_in, (Event.data, Event.earlier_data, Event.attachments, Event.condition))),
    )
    for event_id, data, earlier, files, where in conn.execute(
        suspects.order_by(Event.id).with_for_update(key_share=True)
    ).all():
        renamed = files and [each | {"name": mentions.redacted(each["name"])} for each in files]
        clean = {"data": mentions.redacted(data), "earlier_data": mentions.redacted(earlier), "attachments": renamed}
        clean["condition"] = mentions.redacted(where)
        conn.execute(update(Event).where(Event.id == event_id).values(clean))


def _forget_refusals(conn: Connection, recipient_id: str) -> None:
    """Removes the person from refused calls. The calls stay, since they show a fault in the app."""
    theirs = RefusedRecipient.recipient_id == recipient_id
    calls = update(RefusedCall).where(RefusedCall.id.in_(select(RefusedRecipient.call_id).where(theirs)))
    conn.execute(calls.values(error="The reason was removed when a person in the call was erased."))
    conn.execute(delete(RefusedRecipient).where(theirs))


def _forget_addresses(conn: Connection, keys: Collection[str]) -> None:
    record_erased(conn, keys)
    hashes = [address_hash(key) for key in keys]
    conn.execute(delete(RefusedAddress).where(RefusedAddress.address_hash.in_(hashes)))
    conn.execute(update(Suppression).where(Suppression.address_hash.in_(hashes)).values(address=None, note=""))
    conn.execute(delete(EventReference).where(EventReference.search_key.in_([search_key(key) for key in keys])))
    _forget_in_audit(conn, [*keys, *hashes], About.ADDRESS)


def _forget_in_audit(conn: Connection, subjects: Collection[str], about: About) -> None:
    about_them = update(AuditEntry).where(AuditEntry.subject.in_(subjects), AuditEntry.action.in_(codes_about(about)))
    conn.execute(about_them.values(subject="", note="", details=None))
