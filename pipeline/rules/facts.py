"""Loads what the rules need for a batch of messages on one channel, in a fixed number of queries."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import ARRAY, Connection, Text, bindparam, cast, func, or_, select, true, tuple_
from sqlalchemy.orm import aliased

from pipeline.base.addresses import domain_of
from pipeline.messages.plan import DeliveryPlan
from pipeline.messages.weight import parts_within_budget
from pipeline.models.events import Event
from pipeline.models.messages import IN_LINE, UNDER_CAPS, Message
from pipeline.models.recipients import Device
from pipeline.models.status import TAKEN
from pipeline.recipients.category_flags import STORED_FLAGS, CategoryFlags
from pipeline.recipients.opt_outs import find_opt_outs, with_refusals
from pipeline.recipients.profiles import find_recipients
from pipeline.recipients.suppressions import suppressed
from pipeline.rules.caps import Cap
from pipeline.rules.context import RuleContext, Usage
from pipeline.rules.duplicates import add_duplicates, add_merged_duplicates
from pipeline.rules.timeline_facts import add_timeline_facts
from pipeline.runtime.service import Service
from templates_store.base.models import Template
from templates_store.base.orm import Json, UtcDateTime, among, rows, text_array
from templates_store.base.prepared import Prepared
from templates_store.documents.brand_records import BRANDS_STAMP, Brands
from templates_store.documents.channels import ADDRESS_FIELDS, PROVIDER_CHANNELS
from templates_store.store.experiments import Split
from templates_store.store.versions import LiveTemplate


def _with_template(
    live_version: int,
    secret_fields: list[str],
    split: Json | None,
    brands_stamp: int,
    category_flags: Json | None,
    **event: Any,
) -> tuple[Event, int, list[str], Json | None, tuple[int, Json | None]]:
    return Event.from_columns(event), live_version, secret_fields, split, (brands_stamp, category_flags)


_SHARED = BRANDS_STAMP.label("brands_stamp"), STORED_FLAGS.label("category_flags")
_EVENTS = Prepared(
    _with_template,
    select(Event, Template.live_version, Template.secret_fields, Template.split, *_SHARED)
    .join(Template, Template.key == Event.template_key)
    .where(among(Event.id, "ids")),
)
_DEVICES = select(Device).where(among(Device.id, "ids"), Device.retired_at.is_(None))
_Digest = aliased(Message)
_READ = (
    select(Message.event_id, Message.recipient_id)
    .outerjoin(_Digest, _Digest.id == Message.digest_id)
    .where(among(Message.event_id, "events"), among(Message.recipient_id, "recipients"), Message.channel == "inapp")
    .where(or_(Message.read_at.is_not(None), _Digest.read_at.is_not(None)))
)


class _RecentMessage(NamedTuple):
    recipient_id: str
    device_id: str
    dated_at: datetime
    status: str
    reason: str | None
    address_key: str | None
    digest_key: str | None


_COLUMNS = [getattr(Message, name) for name in _RecentMessage._fields]
_ON_CHANNEL = Message.channel == bindparam("channel"), UNDER_CAPS
_SINCE = bindparam("since", type_=UtcDateTime())
_RECENT = Prepared(
    _RecentMessage, select(*_COLUMNS).where(among(Message.recipient_id, "ids"), Message.dated_at > _SINCE, *_ON_CHANNEL)
)
# PostgreSQL keeps a plan that it made while little had been sent, and would then read every recent message. Asked
# for one person at a time, with a bound that no index by time alone can use, it has no such plan to choose.
_PERSON = func.unnest(cast(bindparam("ids", type_=Text), ARRAY(Text))).table_valued("id").render_derived()
_THEIRS = (
    select(*_COLUMNS)
    .where(Message.recipient_id == _PERSON.c.id, *_ON_CHANNEL)
    .where(
        tuple_(Message.recipient_id, Message.channel, Message.dated_at)
        > tuple_(_PERSON.c.id, bindparam("channel"), _SINCE)
    )
    .offset(0)
    .lateral()
)
_RECENT_ON_POSTGRESQL = Prepared(_RecentMessage, select(_THEIRS).select_from(_PERSON.join(_THEIRS, true())))

_IN_LINE = select(
    Message.recipient_id,
    Message.device_id,
    Message.created_at,
    func.coalesce(Message.event_id, Message.id),
    Message.due_at,
).where(
    among(Message.recipient_id, "ids"),
    Message.channel == bindparam("channel"),
    IN_LINE,
)


def load_contexts(
    conn: Connection, service: Service, messages: Sequence[Message], pauses: frozenset[str], trial: Event | None = None
) -> list[RuleContext]:
    """Loads each message's context. For messages that are not stored, pass their event as `trial`."""
    messages = [message.with_values({}) for message in messages]
    events, lives, brands, flags = _events(conn, service, messages)
    recipients = find_recipients(conn, (message.recipient_id for message in messages if message.recipient_id))
    plans = {event.id: DeliveryPlan.fixed_for(event) for event in ([trial] if trial else events.values())}
    contexts, worn = [], dict[tuple[str, str | None], LiveTemplate]()
    for message in messages:
        event, recipient = trial or events.get(message.event_id or ""), recipients.get(message.recipient_id or "")
        plan = plans[event.id] if event else None
        # A digest has the brand of its members.
        key, brand = message.template_key, event.brand if event else message.brand
        if (key, brand) not in worn:
            worn[key, brand] = lives[key].wearing(brands, brand)
        contexts.append(
            RuleContext(message, worn[key, brand], recipient, event, plan, opt_in=flags.opt_in, pauses=pauses)
        )
    _add_destinations(conn, service, contexts)
    _add_suppressions(conn, contexts)
    _add_preferences(conn, contexts)
    _add_reading(conn, [context for context in contexts if context.rule and context.rule.unless_read])
    add_timeline_facts(conn, contexts)
    add_merged_duplicates(conn, [context for context in contexts if context.message.copy < 0])
    # A copy that staff asked for is meant to go again.
    add_duplicates(
        conn,
        [
            context
            for context in contexts
            if context.event and context.event.broadcast and context.address_key and context.message.copy <= 0
        ],
    )
    return contexts


def contexts_in_parts(conn: Connection, service: Service, messages: Sequence[Message]) -> Iterator[list[RuleContext]]:
    """The contexts of any messages, without pauses, in parts of one channel each that are bounded in bytes."""
    for channel in sorted({message.channel for message in messages}):
        for part in parts_within_budget([message for message in messages if message.channel == channel]):
            yield load_contexts(conn, service, part, frozenset())


def _events(
    conn: Connection, service: Service, messages: Sequence[Message]
) -> tuple[dict[str, Event], dict[str, LiveTemplate], Brands, CategoryFlags]:
    events, lives, shared = {}, {}, None
    for event, version, secret_fields, split, read_along in _EVENTS.run(
        conn, {"ids": {each.event_id for each in messages if each.event_id}}
    ):
        events[event.id], key, shared = event, event.template_key, read_along
        if key not in lives:
            renderer = service.versions.renderer(conn, key, version)
            lives[key] = LiveTemplate(key, version, renderer, secret_fields, archived=False, split=Split.read(split))
    for key in {message.template_key for message in messages} - lives.keys():
        live = service.versions.live(conn, key)
        assert live, "a published template stays published"
        lives[key] = live
    stamp, flags = shared or conn.execute(select(*_SHARED)).one()
    return events, lives, service.versions.brands(conn, stamp), CategoryFlags.of(flags)


def _add_destinations(conn: Connection, service: Service, contexts: list[RuleContext]) -> None:
    ids = {context.message.device_id for context in contexts if context.message.device_id}
    devices = {device.id: device for device in rows(conn, _DEVICES, {"ids": ids})} if ids else {}
    allowed = service.settings.allow_list
    for context in contexts:
        message, field = context.message, ADDRESS_FIELDS.get(context.message.channel)
        context.address, context.address_key = message.address, message.address_key
        if field and context.recipient and not message.pinned:
            context.address, context.address_key = (
                getattr(context.recipient, field),
                getattr(context.recipient, f"{field}_key"),
            )
        if (device := devices.get(message.device_id)) and device.recipient_id == message.recipient_id:
            context.device = device
        context.has_provider = message.channel not in PROVIDER_CHANNELS or bool(
            service.providers_for(message.channel, context.device)
        )
        if allowed and context.recipient:
            # A device or an inbox has no address of its own, so it goes by its person's.
            keys = [context.address_key] if field else [context.recipient.email_key, context.recipient.phone_key]
            context.is_allowed = any(key in allowed or f"@{domain_of(key)}" in allowed for key in keys if key)


def _add_suppressions(conn: Connection, contexts: list[RuleContext]) -> None:
    reasons = suppressed(conn, (context.address_key for context in contexts if context.address_key))
    for context in contexts:
        context.suppression = reasons.get(context.address_key or "")


def _add_preferences(conn: Connection, contexts: list[RuleContext]) -> None:
    refusable = [
        (context, person, (person.email_key, person.phone_key, context.address_key))
        for context in contexts
        if (person := context.recipient) and not context.is_mandatory
    ]
    opt_outs = find_opt_outs(conn, ((person.id, key) for _, person, keys in refusable for key in keys))
    for context, person, keys in refusable:
        context.preferences = person.preferences
        if theirs := opt_outs.get(person.id):
            context.preferences = with_refusals(
                context.preferences, (each.choice for each in theirs if each.address_key in keys)
            )


def _add_reading(conn: Connection, contexts: list[RuleContext]) -> None:
    pairs = [(context.message.event_id or "", context.message.recipient_id or "") for context in contexts]
    if pairs:
        wanted = {"events": {event for event, _ in pairs}, "recipients": {recipient for _, recipient in pairs}}
        read = {tuple(found) for found in conn.execute(_READ, wanted)}
        for context, pair in zip(contexts, pairs, strict=True):
            context.is_read = pair in read


def add_usage(conn: Connection, contexts: Sequence[RuleContext], caps: list[Cap], now: datetime) -> None:
    capped = [
        context for context in contexts if context.recipient and not context.is_critical and not context.is_mandatory
    ]
    if not caps or not capped:
        return
    usages: dict[tuple[str | None, str], Usage] = {}
    for context in capped:
        context.usage = usages.setdefault((context.message.recipient_id, context.message.device_id), Usage(caps))
    since, ids = now - max(cap.period for cap in caps), {recipient for recipient, _ in usages}
    place = {"since": since, "channel": capped[0].message.channel}
    if conn.dialect.name == "postgresql":
        found = _RECENT_ON_POSTGRESQL.run(conn, place | {"ids": text_array(filter(None, ids))})
    else:
        found = _RECENT.run(conn, place | {"ids": ids})
    for other in sorted(found, key=lambda each: each.dated_at):
        if usage := usages.get((other.recipient_id, other.device_id)):
            if other.status in (*TAKEN, "sending", "unknown"):
                usage.sent.append(other.dated_at)
            elif other.reason == "cap" and (other.digest_key or "").startswith("cap:"):
                usage.overflow_waits.add(other.address_key)
    if any(cap.overflow == "wait" for cap in caps):
        in_line = conn.execute(_IN_LINE, {"ids": ids, "channel": capped[0].message.channel})
        for recipient_id, device_id, created_at, key, due_at in in_line:
            if usage := usages.get((recipient_id, device_id)):
                usage.line[created_at, key] = due_at
