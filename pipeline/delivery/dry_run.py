"""Runs the sending rules without sending, to say whether a template would reach a person now."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.delivery.channel_state import ChannelState, read_channel_state
from pipeline.intake.chunks import Chunk
from pipeline.intake.fan_out import messages_of
from pipeline.messages.plan import DeliveryPlan
from pipeline.models.events import Event
from pipeline.models.status import PRIORITIES
from pipeline.recipients.profiles import get_recipient
from pipeline.rules.context import RuleContext
from pipeline.rules.facts import add_usage, load_contexts
from pipeline.rules.rules import Verdict, decide
from pipeline.runtime.service import Service
from templates_store.base.errors import Invalid
from templates_store.base.orm import Json
from templates_store.conditions.schema import DATA, fields_of, without_data
from templates_store.conditions.sentences import describe
from templates_store.documents.document import ChannelRule

_BEST_FIRST = ("send", "wait", "skip")


def explain(
    conn: Connection,
    service: Service,
    template_key: str,
    recipient_id: str,
    topic: str | None = None,
    data: Json | None = None,
) -> list[tuple[str, Verdict]]:
    get_recipient(conn, recipient_id)
    return explain_many(conn, service, template_key, [recipient_id], topic, data)[recipient_id]


def explain_many(
    conn: Connection,
    service: Service,
    template_key: str,
    recipient_ids: Collection[str],
    topic: str | None = None,
    data: Json | None = None,
) -> dict[str, list[tuple[str, Verdict]]]:
    """Returns a verdict for each existing person and each of the template's channels. For push, the best device's.

    Without `data`, what a condition asks of it is taken to hold, and the verdict's `only_if` says so.
    """
    now = clock.now()
    event = _imagined_event(conn, service, template_key, now)
    event.topic_key = topic
    plan = DeliveryPlan.fixed_for(event)
    event = event.with_values({"plan": _without_data(plan), "data": {}} if data is None else {"data": data})
    (messages,) = messages_of(conn, [Chunk(event, {each: {} for each in recipient_ids}, "", True)], now)
    explained: dict[str, list[tuple[str, Verdict]]] = defaultdict(list)
    for rule in plan.channels:
        channel_state = read_channel_state(conn, rule.channel, now)
        contexts = load_contexts(
            conn, service, [each for each in messages if each.channel == rule.channel], channel_state.pauses, event
        )
        add_usage(conn, contexts, channel_state.caps, now)
        verdicts: dict[str, list[Verdict]] = defaultdict(list)
        for context in contexts:
            verdicts[context.message.recipient_id or ""].append(_verdict(service, context, channel_state, now))
        for recipient_id, given in verdicts.items():
            best = min(given, key=lambda verdict: _BEST_FIRST.index(verdict.action))
            if data is None and best.action != "skip" and _reads_data(rule):
                best = best._replace(only_if=describe(rule.condition or []))
            is_reached = plan.routing == "first" and any(
                each.action != "skip" and not each.only_if for _, each in explained[recipient_id]
            )
            explained[recipient_id].append((rule.channel, Verdict("skip", "other_channel") if is_reached else best))
    return dict(explained)


def _imagined_event(conn: Connection, service: Service, template_key: str, now: datetime) -> Event:
    live = service.versions.live(conn, template_key)
    if live is None:
        raise Invalid.field("template", f"no template {template_key!r} is published")
    plan, priority = DeliveryPlan.of(live.document).model_dump(mode="json"), PRIORITIES[live.document.priority]
    return Event(id="", template_key=live.key, plan=plan, priority=priority, send_at=now)


def _reads_data(rule: ChannelRule) -> bool:
    return any(field.startswith(DATA) for field in fields_of(rule.condition or []))


def _without_data(plan: DeliveryPlan) -> Json:
    rules = [rule.model_copy(update={"condition": without_data(rule.condition or [])}) for rule in plan.channels]
    return plan.model_copy(update={"channels": rules}).model_dump(mode="json")


def _verdict(service: Service, context: RuleContext, channel_state: ChannelState, now: datetime) -> Verdict:
    verdict, message = decide(context, now), context.message
    if verdict.action != "send":
        return verdict
    if message.ready_at > now:
        return Verdict("wait", "scheduled", message.ready_at)
    states = {channel_state.circuits.get(each.name) for each in service.providers_for(message.channel, context.device)}
    return Verdict("wait", "provider_down") if states == {"open"} else verdict
