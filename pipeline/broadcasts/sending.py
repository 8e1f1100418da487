"""Starts, reschedules, corrects and cancels broadcasts."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, insert, select, update
from sqlalchemy.exc import IntegrityError

from pipeline.base import clock
from pipeline.broadcasts import first_part
from pipeline.intake.cancelling import Cancellation, cancel
from pipeline.intake.events import FAN_OUT, EventRequest, IdempotencyKey, check_data, store_event
from pipeline.intake.local_time import LocalTime
from pipeline.messages.pauses import Scope, end_pause, find_pause, hold
from pipeline.messages.timelines import PlannedStep, follow_ups_of
from pipeline.models.audience import Broadcast
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.status import UNFINISHED
from pipeline.recipients.categories import live_documents
from pipeline.recipients.topics import NAME_LIMIT, get_topic
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Conflict, Invalid, NotFound, Problem, UserError
from templates_store.base.models import Template
from templates_store.base.orm import Json, row
from templates_store.checks.warnings import sample_warnings
from templates_store.documents.brand_records import load_brands
from templates_store.documents.document import Document
from templates_store.rendering.renderer import Renderer, sample_variables
from templates_store.store.versions import LiveTemplate


@dataclass(frozen=True)
class BroadcastRequest:
    """A broadcast as an editor has filled it in."""

    name: str
    template: str
    topic: str
    data: Json
    timezone: str
    send_at: datetime | None = None
    brand: str | None = None
    """None leaves it to the template."""
    except_topic: str | None = None
    is_local: bool = False
    """Each person gets it when their own clock shows what `send_at` is in `timezone`."""
    wait: str | None = None
    """Both versions of the template's experiment go to a first part, and after this long the better to the rest."""

    @property
    def local_time(self) -> LocalTime | None:
        return LocalTime.like(self.send_at, self.timezone) if self.send_at and self.is_local else None


def offered_templates(conn: Connection) -> dict[str, Document]:
    secrets = dict(conn.execute(select(Template.key, Template.secret_fields)).all())
    return {key: document for key, document in live_documents(conn).items() if not _unfit(document, secrets[key])}


def is_offered(conn: Connection, service: Service, template: Template) -> bool:
    live = None if template.archived_at else service.versions.live(conn, template.key)
    return live is not None and not _unfit(live.document, template.secret_fields)


def offered_brands(conn: Connection, document: Document, *, as_admin: bool) -> list[str]:
    """The keys of those that may replace the template's own. Changing a message's sender takes an admin."""
    brands = load_brands(conn)
    own = brands.worn(document.brand)
    others = (key for key in brands.keys if key != own.key)
    return [key for key in others if as_admin or brands.worn(key).brand.senders == own.brand.senders]


def broadcast_template(conn: Connection, service: Service, key: str, brand: str | None = None) -> LiveTemplate:
    live = service.versions.live(conn, key)
    if live is None or live.archived:
        raise Invalid.field("template", f"no template {key[:100]!r} is published")
    if why := _unfit(live.document, live.secret_fields):
        raise Invalid.field("template", f"{key!r} cannot be broadcast, because it {why}")
    return live.wearing(load_brands(conn), brand)


def moment_in(local_time: str, zone_name: str) -> datetime:
    """Parses a future local time in a zone.

    Of a time that occurs twice, when the clocks go back, it takes the first.
    """
    zone = clock.zone(checked_timezone(zone_name))
    try:
        local = datetime.strptime(local_time[:16], "%Y-%m-%dT%H:%M").replace(tzinfo=zone)
    except ValueError:
        raise Invalid.field("time", "give a date and a time of day") from None
    if local.year not in clock.YEARS or local <= clock.now():
        raise Invalid.field("time", f"{local:%d %B %Y, %H:%M} in {zone.key} is past, or too far off")
    if local.astimezone(UTC).astimezone(zone) != local:
        raise Invalid.field("time", f"the clocks in {zone.key} skip {local:%H:%M} on that day")
    return local.astimezone(UTC)


def checked_timezone(name: str) -> str:
    try:
        return clock.checked_zone(name)
    except ValueError as error:
        raise Invalid.field("time zone", str(error)) from None


def check_request(conn: Connection, service: Service, order: BroadcastRequest) -> LiveTemplate:
    if not 0 < len(order.name) <= NAME_LIMIT:
        raise Invalid.field("name", f"use 1 to {NAME_LIMIT} characters")
    live = broadcast_template(conn, service, order.template, order.brand)
    try:
        for key in filter(None, (order.topic, order.except_topic)):
            get_topic(conn, key)
    except NotFound as missing:
        raise Invalid(missing.message) from None
    if order.except_topic == order.topic:
        raise Invalid.field("except_topic", "that would leave out everybody it goes to. Choose another, or nobody")
    _try_data(live, order.data)
    if order.wait:
        first_part.check_wait(conn, live, order.wait, is_local=order.is_local)
    if order.wait and live.split:
        new = service.versions.renderer(conn, live.key, live.split.new_version).wearing(live.worn.brand)
        try:
            _try_data(replace(live, renderer=new), order.data)
        except Invalid as error:
            raise Invalid.field("wait", f"the new version does not work with this content ({error.message})") from None
    for step in live.document.follow_ups:
        _try_data(broadcast_template(conn, service, step.template, order.brand or live.document.brand), order.data)
    return live


def content_warnings(live: LiveTemplate, data: Json) -> list[Problem]:
    """What this data spoils, such as a link. The template's own warnings were seen when it was published."""
    known = set(sample_warnings(live.renderer))
    filled_in = Renderer(live.document.model_copy(update={"sample": data}), live.renderer.compiled)
    return [each for each in sample_warnings(filled_in) if each not in known]


def start(service: Service, order: BroadcastRequest, actor: str, idempotency_key: IdempotencyKey) -> str:
    """Starts a broadcast and returns its event's id. A repeated confirmation returns the first one's id."""
    with service.db.read() as conn:
        live = check_request(conn, service, order)
    call = EventRequest.model_validate(
        {name: getattr(order, name) for name in ("template", "topic", "data", "send_at", "brand")}
    )
    try:
        with service.db.write() as conn:
            # Locked against a deletion, after which those to be left out would get it.
            for key in sorted(filter(None, (order.topic, order.except_topic))):
                get_topic(conn, key, lock=True)
            event_id = store_event(conn, service, call, actor, idempotency_key, broadcast=True)
            conn.execute(insert(Broadcast).values(event_id=event_id, name=order.name, timezone=order.timezone))
            conn.execute(update(Event).where(Event.id == event_id).values(except_topic_key=order.except_topic))
            if local := order.local_time:
                _set_time(conn, get_broadcast_event(conn, event_id), local)
            if order.wait:
                first_part.let_decide(conn, live, event_id, order.wait)
            audit.record(conn, actor, Action.BROADCAST_CONFIRMED, event_id, topic=order.topic)
    except (IntegrityError, UserError):
        if earlier := idempotency_key.earlier(service):
            return earlier
        raise
    service.wake(FAN_OUT)
    return event_id


def get_broadcast_event(conn: Connection, event_id: str, *, lock: bool = False) -> Event:
    """Finds a broadcast's event. It never returns an app's event, whose data an editor may not see or change."""
    query = select(Event).where(Event.id == event_id, Event.id.in_(select(Broadcast.event_id)))
    if event := row(conn, query.with_for_update(key_share=True) if lock else query):
        return event
    raise NotFound("There is no such broadcast.")


def has_begun(event: Event) -> bool:
    return bool(event.cursor or event.fanned_out_at)


def pause_scope(event_id: str) -> str:
    return f"event:{event_id}"


def reschedule(
    conn: Connection, event_id: str, send_at: datetime, timezone: str, actor: str, *, is_local: bool = False
) -> None:
    event = get_broadcast_event(conn, event_id, lock=True)
    if event.cancelled_at or has_begun(event):
        raise Conflict("This broadcast has begun or is cancelled, so its time can no longer change.")
    if is_local and (experiment := first_part.decided_by(conn, event)) and not experiment.outcome:
        raise Invalid.field("when", first_part.NOT_AT_LOCAL_TIME)
    _set_time(conn, event, LocalTime.like(send_at, timezone) if is_local else send_at)
    conn.execute(update(Broadcast).where(Broadcast.event_id == event_id).values(timezone=timezone))
    local = send_at.astimezone(clock.zone(timezone))
    zone = "each person’s own time zone" if is_local else timezone
    audit.record(
        conn, actor, Action.BROADCAST_RESCHEDULED, event_id, local_time=f"{local:%Y-%m-%d %H:%M}", timezone=zone
    )


def _set_time(conn: Connection, event: Event, time: datetime | LocalTime) -> None:
    """Sets the time of a broadcast that has not begun, and with it the times of its follow-ups."""
    send_at = max(time.earliest, clock.now()) if isinstance(time, LocalTime) else time
    delays = {event.id: timedelta()} | {each.id: PlannedStep.of(each).delay for each in follow_ups_of(conn, event)}
    for event_id, delay in delays.items():
        local = time.later_by(delay).stored() if isinstance(time, LocalTime) else None
        values = {"send_at": send_at + delay, "due_at": send_at + delay, "local_time": local}
        conn.execute(update(Event).where(Event.id == event_id, Event.cancelled_at.is_(None)).values(values))


def pause(conn: Connection, event_id: str, actor: str) -> None:
    _require_unfinished(conn, get_broadcast_event(conn, event_id, lock=True), "pause")
    hold(conn, Scope.parse(pause_scope(event_id)), actor, "")


def correct(service: Service, seen: Event, data: Json, actor: str) -> None:
    """Replaces the data for the messages not yet sent. The old data is kept, to show those that were sent with it."""
    event_id = seen.id
    with service.db.read() as conn:
        _try_data(broadcast_template(conn, service, seen.template_key, seen.brand), data)
        for later in follow_ups_of(conn, seen):
            if not later.cancelled_at:
                _try_data(broadcast_template(conn, service, later.template_key, later.brand), data)
    with service.db.write() as conn:
        event = get_broadcast_event(conn, event_id, lock=True)
        _require_unfinished(conn, event, "correct")
        if has_begun(event) and not find_pause(conn, pause_scope(event_id)):
            raise Conflict("Only a scheduled or paused broadcast can be corrected.")
        if event.data != seen.data:
            raise Conflict("Somebody has just corrected it too. Save again to add your changes to theirs.")
        if data != event.data:
            earlier = [*event.earlier_data, event.data]
            with_follow_ups = (Event.id == event_id) | ((Event.parent_id == event_id) & Event.cancelled_at.is_(None))
            conn.execute(update(Event).where(with_follow_ups).values(data=data, earlier_data=earlier))
            audit.record(conn, actor, Action.BROADCAST_CORRECTED, event_id)


def cancel_rest(service: Service, event_id: str, actor: str) -> Cancellation:
    with service.db.read() as conn:
        _require_unfinished(conn, get_broadcast_event(conn, event_id), "cancel")
    result = cancel(service, Event.id == event_id)
    with service.db.write() as conn:
        end_pause(conn, pause_scope(event_id), actor, "discarded")
        audit.record(conn, actor, Action.BROADCAST_CANCELLED, event_id, messages=result.cancelled)
    return result


def unfinished_follow_ups(conn: Connection, event: Event) -> list[str]:
    """Also those whose messages are made and wait: for a local time, the end of quiet hours or their turn."""
    return [each.id for each in follow_ups_of(conn, event) if not each.cancelled_at and not _has_finished(conn, each)]


def cancel_follow_ups(service: Service, event_id: str, actor: str) -> Cancellation:
    """Cancels what has not gone of them. The broadcast itself goes on."""
    with service.db.read() as conn:
        planned = unfinished_follow_ups(conn, get_broadcast_event(conn, event_id))
    if not planned:
        raise Conflict("Every follow-up of this broadcast has gone or is cancelled.")
    result = cancel(service, Event.id.in_(planned))
    with service.db.write() as conn:
        audit.record(conn, actor, Action.BROADCAST_FOLLOW_UPS_CANCELLED, event_id, messages=result.cancelled)
    return result


def _require_unfinished(conn: Connection, event: Event, verb: str) -> None:
    """The page from which somebody acts may have been open for hours."""
    if event.cancelled_at:
        raise Conflict(f"This broadcast has been cancelled, so there is nothing to {verb}.")
    if _has_finished(conn, event):
        raise Conflict(f"This broadcast has finished, so there is nothing to {verb}.")


def _has_finished(conn: Connection, event: Event) -> bool:
    unfinished = select(Message.id).where(Message.event_id == event.id, Message.status.in_(UNFINISHED))
    return bool(event.fanned_out_at) and not conn.scalar(unfinished.limit(1))


def _unfit(document: Document, secret_fields: list[str]) -> str | None:
    if document.mandatory:
        return "is mandatory, and people must be able to unsubscribe from a broadcast"
    if document.priority == "critical":
        return "is critical, and would ignore quiet hours and caps"
    return "holds secrets" if secret_fields else None


def _try_data(live: LiveTemplate, data: Json) -> None:
    """Renders every language and channel with the data, since data that does not render would fail every message."""
    check_data(live, data, by_name=True)
    for locale, channel, _ in live.document.parts():
        live.renderer.render(channel, locale, sample_variables(data, locale))
