"""Compares what the app asked for, what the stand-ins got, and what Zvonek recorded."""

from collections import Counter, defaultdict
from typing import NamedTuple

from pipeline.models.status import TAKEN
from tests.chaos.traffic import CHANNELS, address_of, can_reach, person_of, steps_of

PASSED_ON = ("opt-out", "suppression", "mute", "goal")
FEATURES = (
    *(f"arrived by {channel}" for channel in CHANNELS["everywhere"]),
    "arrived in a digest",
    "arrived with attachments",
    "arrived as a follow-up",
    "arrived from a batch",
    "failed over",
    "confirmed by a receipt",
    "people with several messages on side a",
    "people with several messages on side b",
    "arrived once for two merged ids",
    *(f"stopped by {kind}" for kind in (*PASSED_ON, "unsubscribe")),
    *(f"stopped by a merged guest's {kind}" for kind in PASSED_ON),
    "changes posted",
)
"""A run in which one of these never happened has not tested it, and fails."""


class Verdict(NamedTuple):
    counts: Counter
    broken: list
    """A sentence for each broken promise."""

    @property
    def findings(self):
        return self.broken + [f"never happened: {name}" for name in FEATURES if not self.counts[name]]


def judge(record):
    accepted = {event for event, parent in record.parents.items() if not parent}
    broken = [f"{event} is stored or accepted, but not both" for event in accepted ^ record.calls.keys()]
    counts = Counter()
    broken += _deliveries(record, counts) + _sides(record, counts) + _changes(record)
    statuses = Counter(each.status for each in record.messages.values())
    if statuses["unknown"] > record.may_be_unknown:
        broken.append(f"{statuses['unknown']} are unknown, and the faults explain at most {record.may_be_unknown}")
    if not record.rollups_match:
        broken.append("the rollups differ from the rows")
    counts["failed over"], counts["changes posted"] = failovers(record), len({each["id"] for each in record.posted})
    counts["confirmed by a receipt"] = sum(
        each.status == "delivered" and each.channel == "email" for each in record.messages.values()
    )
    return Verdict(counts, broken)


def report(record, verdict, findings):
    figures = {
        "calls": len(record.calls),
        "messages": len(record.messages),
        "statuses": dict(Counter(each.status for each in record.messages.values())),
        "reasons": dict(Counter(each.reason for each in record.messages.values() if each.reason)),
        "bound on unknown": record.may_be_unknown,
        "refusals and merges": dict(Counter(each.kind for each in record.refusals if not each.merged_at)),
        **{name: verdict.counts[name] for name in FEATURES},
    }
    lines = [f"{name}: {value}" for name, value in figures.items()]
    return "\n".join([*lines, *findings[:30], f"{len(findings)} findings"])


def failovers(record):
    """How many messages Postmark took after SendGrid had turned them away."""
    refused = {_key(each) for each in list(record.turned_away) if each.provider == "sendgrid"}
    return sum(each.provider == "postmark" and _key(each) in refused for each in list(record.arrivals))


def _key(arrival):
    return arrival.n, arrival.template, arrival.channel, person_of(arrival.to)


def _grouped(items, key):
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def _deliveries(record, counts):
    def key_of(message):
        call = record.calls.get(record.parents.get(message.event_id) or message.event_id)
        return call and call.n, message.template_key, message.channel, person_of(message.recipient_id)

    rows = _grouped((each for each in record.messages.values() if each.event_id), key_of)
    arrived = _grouped([*record.arrivals, *record.inbox.values()], _key)
    turned_away, refusals = (
        _grouped(record.turned_away, _key),
        _grouped(record.refusals, lambda each: person_of(each.to)),
    )
    broken = []
    for call in record.calls.values():
        people = _grouped(call.to, person_of)
        for template, channel in ((step, channel) for step in steps_of(call.template) for channel in CHANNELS[step]):
            for person, ids in people.items():
                key = call.n, template, channel, person
                fates = [
                    record.messages[row.digest_id] if row.status == "digested" else row for row in rows.pop(key, ())
                ]
                delivery = Delivery(
                    call,
                    template,
                    channel,
                    ids,
                    fates,
                    arrived.pop(key, []),
                    turned_away.get(key, []),
                    refusals[person],
                )
                broken += [f"{channel} of {template} {call.n} to {person} {each}" for each in delivery.problems()]
                counts.update(set(delivery.features()))
    return broken + [f"{key} was never asked for" for key in {*rows, *arrived}]


class Delivery(NamedTuple):
    """One step of a call, for one person on one channel."""

    call: object
    template: str
    channel: str
    ids: list
    """Those under which the call named the person: their own, their guest's or both."""
    fates: list
    """Its messages, or the digests that carried them."""
    arrivals: list
    turned_away: list
    refusals: list
    """All of the person's, under either id."""

    @property
    def due(self):
        return self.call.began + steps_of(self.call.template)[self.template]

    def problems(self):
        times, statuses = len(self.arrivals), sorted(each.status for each in self.fates)
        taken = sum(status in TAKEN for status in statuses)
        if not self.fates:
            yield "has no message"
        elif times > min(len(self.ids), len({each.to for each in self.arrivals})):
            yield f"arrived {times} times"
        elif len(self.fates) > len(self.ids):
            yield f"has {len(self.fates)} messages"
        elif not taken <= times <= taken + statuses.count("unknown"):
            yield f"is {' and '.join(statuses)} and arrived {times} times"
        elif unexplained := [each for each in self.fates if not self._is_explained(each)]:
            yield f"ended as {unexplained[0].status}, {unexplained[0].reason}, for no cause"
        elif not times and all(self._leaves_it_to_a_twin(each) for each in self.fates):
            yield "was lost in a merge"
        for arrival in self.arrivals:
            yield from self._problems_of(arrival)

    def _problems_of(self, arrival):
        if arrival.files != (self.call.files if self.template == self.call.template else ()):
            yield "arrived with the wrong attachments"
        if arrival.at < self.due:
            yield "arrived before it was due"
        if arrival.to not in self.ids and (arrival.to[0] == "g" or not self._merge):
            yield f"arrived at {arrival.to}"
        # An attempt that follows a refused one was begun after it, whatever Zvonek says.
        refused = [each.at for each in self.turned_away if each.to == arrival.to and each.at < arrival.at]
        for refusal in self.refusals:
            is_later = arrival.at > (refusal.merged_at or refusal.answered)
            if refusal.to == arrival.to and is_later and self._forbids(refusal, max([self.due, *refused])):
                yield f"was sent in spite of the {refusal.kind}{' of a merged guest' if refusal.merged_at else ''}"

    @property
    def _merge(self):
        return next((each for each in self.refusals if each.kind == "merge"), None)

    def _covers(self, refusal):
        if refusal.kind == "goal":
            return self.call.template == "welcome" and self.call.began < refusal.answered
        scope = ((refusal.channel, self.channel), (refusal.template, self.template), (refusal.topic, self.call.topic))
        return all(refused in (None, ours) for refused, ours in scope)

    def _forbids(self, refusal, earliest):
        """Whether it must stop a send that cannot have begun before `earliest`."""
        if not self._covers(refusal) or (refusal.kind == "goal" and self.call.answered > refusal.began):
            return False
        was_gone = (self.call.n, self.template, self.channel) in refusal.gone
        return earliest > (refusal.merged_at or refusal.answered) or not was_gone

    def _is_explained(self, fate):
        if fate.status in ("sent", "delivered", "unknown"):
            return True
        if fate.reason == "retries_exhausted":
            return bool(self.turned_away)
        if fate.reason == "no_address":
            return not all(can_reach(each, self.channel) for each in self.ids)
        return any(each.reason == fate.reason and self._covers(each) for each in self.refusals)

    def _leaves_it_to_a_twin(self, fate):
        is_reachable = any(can_reach(each, self.channel) for each in self.ids)
        return fate.reason == "duplicate" or (fate.reason == "no_address" and is_reachable)

    def features(self):
        for arrival in self.arrivals:
            yield f"arrived by {self.channel}"
            happened = {
                "in a digest": arrival.side is None,
                "with attachments": arrival.files,
                "as a follow-up": self.template != self.call.template,
                "from a batch": self.call.in_batch,
                "once for two merged ids": len(self.ids) == 2 and self._merge and self.due > self._merge.answered,
            }
            yield from (f"arrived {how}" for how, did in happened.items() if did)
        stoppers = [each for each in self.refusals if each.kind != "merge" and self._forbids(each, self.due)]
        if not self.arrivals and any(each.status == "skipped" and each.reason != "no_address" for each in self.fates):
            for each in stoppers:
                if each.to in self.ids:
                    yield f"stopped by a merged guest's {each.kind}" if each.merged_at else f"stopped by {each.kind}"


def _sides(record, counts):
    trial = (each for each in (*record.arrivals, *record.inbox.values()) if each.template == "trial" and each.side)
    broken = []
    for to, arrivals in _grouped(trial, lambda each: each.to).items():
        if len({each.side for each in arrivals}) > 1:
            broken.append(f"{to} was on both sides of the experiment")
        elif len(arrivals) > 1:
            counts[f"people with several messages on side {arrivals[0].side}"] += 1
    return broken


def _changes(record):
    """The feed must end where each message did and tell of each refusal, and the webhook must get all of the feed."""
    ends = {each["data"].get("message"): each["type"] for each in record.feed}
    broken = [
        f"{each.id} is {each.status}, and the feed ends with {ends.get(each.id)}"
        for each in record.messages.values()
        if each.status != "digested" and ends.get(each.id) != f"message.{each.status}"
    ]
    told = {each["data"]["address"] for each in record.posted if each["type"] == "suppression.added"}
    told |= {person_of(each["data"]["recipient"]) for each in record.posted if each["type"] == "preferences.changed"}
    broken += [
        f"the webhook was not told of the {each.kind} of {each.to}"
        for each in record.refusals
        if each.kind not in ("goal", "merge") and not each.merged_at
        if (address_of(each.to) if each.kind == "suppression" else person_of(each.to)) not in told
    ]
    listed, posted = ({each["id"]: each for each in changes} for changes in (record.feed, record.posted))
    return broken + [
        f"{each} was not posted as listed"
        for each in listed | posted
        if not _is_same(listed.get(each), posted.get(each))
    ]


def _is_same(listed, posted):
    """A change's recipient is looked up when it is read, so it follows a merge and is gone after a purge."""
    if not (listed and posted):
        return False
    people = {person_of(name) for each in (listed, posted) if (name := each["data"].get("recipient"))}
    first, second = (each | {"data": each["data"] | {"recipient": None}} for each in (listed, posted))
    return first == second and len(people) < 2
