"""Deletes history past `RETENTION`, in short transactions. It writes no rollup deltas, so chart totals stay.

A pass goes through old events, old digests, stray receipts, finished tasks, resolved alerts, the domains in old
five-minute rollups, unused attachments, spent goals, spent allowances and the feed in turn, and then rests.
"""

from collections import Counter
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, or_, select, tuple_, update
from sqlalchemy.orm import aliased

from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.base.paging import page
from pipeline.feed.positions import expired_through, place_pending, trim
from pipeline.inbox.items import remove_items_of
from pipeline.messages.attachments import IS_UNUSED, delete_unused
from pipeline.models.alerts import Alert, AlertNotice
from pipeline.models.attachments import AttachmentContent, AttachmentUse
from pipeline.models.events import Event
from pipeline.models.goals import ReachedGoal
from pipeline.models.messages import Message
from pipeline.models.operations import RateAllowance, Task
from pipeline.models.status import UNFINISHED
from pipeline.models.tracking import ReceiptRow, Suppression
from pipeline.privacy.bookmarks import get_place, set_place, turns
from pipeline.privacy.domains import fold_old_domains
from pipeline.runtime.service import Service
from pipeline.webhooks.backlog import give_up_through
from templates_store.base.orm import Json

BOOKMARK = "purge"
BATCH = 500
# Each may have 10 MB, which SQLite overwrites while every other writer waits.
ATTACHMENTS_AT_ONCE = 5
LONGEST_REST = timedelta(hours=1)

Stage = Callable[[Service, datetime, Json], Json | None]
"""Deletes one batch. Returns where to go on from, or None when it is through."""

_EVENTS = Event.metadata.tables["events"]
_COUNT_DOWN = (
    update(_EVENTS)
    .where(_EVENTS.c.id == bindparam("event_id"))
    .values(message_count=_EVENTS.c.message_count - bindparam("gone"))
)


def purge(service: Service) -> None:
    now, retention = clock.now(), service.settings.retention
    with service.db.autocommit() as conn:
        saved = get_place(conn, BOOKMARK)
    if "ended_at" in saved and now < datetime.fromisoformat(saved["ended_at"]) + min(retention / 10, LONGEST_REST):
        return
    # A retention of centuries would reach back before the times that ids can hold.
    cutoff = now - min(retention, now - datetime.fromtimestamp(0, now.tzinfo))
    stage, place = saved.get("stage", 0), saved.get("place", {})
    for _ in turns():
        if (place := STAGES[stage](service, cutoff, place)) is None:
            stage, place = stage + 1, {}
        if stage == len(STAGES):
            break
    with service.db.write() as conn:
        ended = stage == len(STAGES)
        set_place(conn, BOOKMARK, {"ended_at": now.isoformat()} if ended else {"stage": stage, "place": place})


def _is_live(message: Any, cutoff: datetime) -> ColumnElement[bool]:
    return or_(message.status.in_(UNFINISHED), message.dated_at >= cutoff)


def _may_go(cutoff: datetime) -> list[ColumnElement[bool]]:
    """Matches messages that may be deleted.

    The evidence of an active suppression is kept, with its digest's members.
    """
    evidence = (
        select(Suppression.message_id).where(Suppression.message_id == column, Suppression.active).exists()
        for column in (Message.id, Message.digest_id)
    )
    return [~_is_live(Message, cutoff), *(~each for each in evidence)]


def _events(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Deletes old events. Small ones go many at a time; a large one is checked once, then deleted in batches."""
    if "large" in place:
        return _part_of_large_event(service, cutoff, place)
    with service.db.read() as conn:
        if not (group := _next_events(conn, cutoff, place.get("after", ""))):
            return None
        ripe = conn.scalars(select(Event.id).where(Event.id.in_(group), *_is_ripe(cutoff))).all()
    if ripe and sum(group.values()) > BATCH:
        return {"large": ripe[0], "after": ""}
    if ripe:
        with service.db.write() as conn:
            _delete_messages(conn, Message.event_id.in_(ripe), *_may_go(cutoff))
            _delete_if_empty(conn, Event.id.in_(ripe), cutoff)
    return {"after": max(group)}


def _next_events(conn: Connection, cutoff: datetime, after: str) -> dict[str, int]:
    """The next old events with their sizes: as many as make one batch, or a single larger one."""
    old = select(Event.id, Event.message_count).where(Event.id > after, Event.id < new_id("evt", cutoff))
    group, total = dict[str, int](), 0
    for event_id, size in conn.execute(old.order_by(Event.id).limit(BATCH)).all():
        total += size
        if group and total > BATCH:
            break
        group[event_id] = size
    return group


def _is_ripe(cutoff: datetime) -> list[ColumnElement[bool]]:
    own, digest = select(Message.id).where(Message.event_id == Event.id), aliased(Message)
    carried = own.join(digest, digest.id == Message.digest_id).where(_is_live(digest, cutoff))
    later = aliased(Event)
    # A follow-up reads its parent's messages for its audience, and again when each of its own is judged.
    judges = select(Message.id).where(Message.event_id == later.id, Message.status.concat("").in_(UNFINISHED)).exists()
    awaited = select(later.id).where(
        later.parent_id == Event.id, or_(func.coalesce(later.fanned_out_at, None).is_(None), judges)
    )
    return [
        Event.fanned_out_at < cutoff,
        ~awaited.exists(),
        ~own.where(_is_live(Message, cutoff)).exists(),
        ~carried.exists(),
    ]


def _part_of_large_event(service: Service, cutoff: datetime, place: Json) -> Json:
    with service.db.write() as conn:
        ids = _next_messages(conn, Message.event_id == place["large"], Message.id > place["after"])
        if not ids:
            _delete_if_empty(conn, Event.id == place["large"], cutoff)
            return {"after": place["large"]}
        _delete_messages(conn, Message.id.in_(ids), *_may_go(cutoff))
    return place | {"after": ids[-1]}


def _digests(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Deletes old digests that no member points to any more."""
    with service.db.read() as conn:
        old = Message.id > place.get("after", ""), Message.id < new_id("msg", cutoff)
        if not (ids := _next_messages(conn, Message.event_id.is_(None), *old)):
            return None
    member = aliased(Message)
    has_members = select(member.id).where(member.digest_id == Message.id).exists()
    with service.db.write() as conn:
        _delete_messages(conn, Message.id.in_(ids), ~has_members, *_may_go(cutoff))
    return {"after": ids[-1]}


def _stray_receipts(service: Service, cutoff: datetime, place: Json) -> Json | None:
    # The record of a texted reply names nobody, and keeps a repeated START from undoing a later STOP.
    stray = ReceiptRow.message_id.is_(None), ReceiptRow.kind.not_in(("stop", "start"))
    return _delete_some(service, ReceiptRow, *stray, ReceiptRow.received_at < cutoff)


def _tasks(service: Service, cutoff: datetime, place: Json) -> Json | None:
    return _delete_some(service, Task, Task.finished_at < cutoff)


def _alerts(service: Service, cutoff: datetime, place: Json) -> Json | None:
    owed = select(AlertNotice.id).where(AlertNotice.alert_id == Alert.id, AlertNotice.due_at.is_not(None)).exists()
    return _delete_some(service, Alert, Alert.resolved_at < cutoff, ~owed)


def _domains(service: Service, cutoff: datetime, place: Json) -> Json | None:
    return {} if fold_old_domains(service, cutoff, BATCH) else None


def _attachments(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Deletes the bytes that no event uses any more."""
    following = select(AttachmentContent.sha256, IS_UNUSED).where(AttachmentContent.sha256 > place.get("after", ""))
    with service.db.read() as conn:
        if not (found := conn.execute(following.order_by(AttachmentContent.sha256).limit(BATCH)).all()):
            return None
    if unused := [sha256 for sha256, is_unused in found if is_unused][:ATTACHMENTS_AT_ONCE]:
        with service.db.write() as conn:
            delete_unused(conn, unused)
    return {"after": unused[-1] if len(unused) == ATTACHMENTS_AT_ONCE else found[-1].sha256}


def _goals(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Deletes old reports of goals, once no event that they stop is left."""
    key = (ReachedGoal.recipient_id, ReachedGoal.goal)
    with service.db.read() as conn:
        some = page(conn, select(ReachedGoal), key, place.get("after"), BATCH)
        old = [(each.recipient_id, each.goal) for each in some.items if each.reached_at < cutoff]
        unmade = select(func.min(Event.created_at)).where(Event.fanned_out_at.is_(None), Event.parent_id.is_(None))
        before = place.get("before") or (conn.scalar(unmade) or cutoff).isoformat() if old else place.get("before")
    if old and before:
        theirs = select(Message.id).where(Message.recipient_id == ReachedGoal.recipient_id)
        stopped = theirs.join(Event, Event.id == Message.event_id).where(Event.created_at <= ReachedGoal.reached_at)
        is_spent = ReachedGoal.reached_at < min(cutoff, datetime.fromisoformat(before)), ~stopped.exists()
        with service.db.write() as conn:
            conn.execute(delete(ReachedGoal).where(tuple_(*key).in_(old), *is_spent))
    return {"after": some.next, "before": before} if some.next else None


def _allowances(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Every chat hook that was ever written to has some."""
    is_old = RateAllowance.spent_until < clock.now() - timedelta(days=1)
    with service.db.read() as conn:
        if not (names := conn.scalars(select(RateAllowance.provider).where(is_old).limit(BATCH)).all()):
            return None
    free = select(RateAllowance.provider).where(RateAllowance.provider.in_(names), is_old)
    with service.db.write() as conn:
        conn.execute(delete(RateAllowance).where(RateAllowance.provider.in_(free.with_for_update(skip_locked=True))))
    return {}


def _feed(service: Service, cutoff: datetime, place: Json) -> Json | None:
    """Packs the changes that no reader has, and drops those past the feed's own reach."""
    if place_pending(service.db):
        return {}
    with service.db.read() as conn:
        if (through := expired_through(conn)) is None:
            return None
    with service.db.write() as conn:
        give_up_through(conn, through)
        trim(conn, through)
    return {}


def _delete_some(
    service: Service, model: type[ReceiptRow | Task | Alert], *conditions: ColumnElement[bool]
) -> Json | None:
    with service.db.read() as conn:
        if not (ids := conn.scalars(select(model.id).where(*conditions).limit(BATCH)).all()):
            return None
    with service.db.write() as conn:
        conn.execute(delete(model).where(model.id.in_(ids)))
    return {}


def _next_messages(conn: Connection, *conditions: ColumnElement[bool]) -> list[str]:
    query = select(Message.id).where(*conditions).order_by(Message.event_id, Message.id)
    return list(conn.scalars(query.limit(BATCH)))


def _delete_messages(conn: Connection, *conditions: ColumnElement[bool]) -> None:
    locked = select(Message.id, Message.event_id, Message.copy).where(*conditions)
    # Whatever somebody is changing just now is not history yet.
    found = conn.execute(locked.with_for_update(of=Message, skip_locked=True)).all()
    ids = [each.id for each in found]
    remove_items_of(conn, ids)
    conn.execute(delete(ReceiptRow).where(ReceiptRow.message_id.in_(ids)))
    conn.execute(delete(Message).where(Message.id.in_(ids)))
    # An event that stays for its evidence must still agree with its rows.
    if gone := Counter(each.event_id for each in found if each.event_id and each.copy <= 0):
        conn.execute(_COUNT_DOWN, [{"event_id": each, "gone": gone[each]} for each in sorted(gone)])


def _delete_if_empty(conn: Connection, these: ColumnElement[bool], cutoff: datetime) -> None:
    """An event that stays for its evidence still lets go of its attachments."""
    conn.execute(delete(Event).where(these, ~select(Message.id).where(Message.event_id == Event.id).exists()))
    kept = select(Event.id).where(these, Event.attachments.is_not(None), *_is_ripe(cutoff))
    conn.execute(delete(AttachmentUse).where(AttachmentUse.event_id.in_(kept)))


STAGES: tuple[Stage, ...] = (
    _events,
    _digests,
    _stray_receipts,
    _tasks,
    _alerts,
    _domains,
    _attachments,
    _goals,
    _allowances,
    _feed,
)
