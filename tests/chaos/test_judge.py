"""Each check of the judge fails on a record that breaks its promise, and passes on its honest neighbour."""

from types import SimpleNamespace

import pytest

from tests.chaos.flatness import Samples
from tests.chaos.judge import FEATURES, judge
from tests.chaos.record import Arrival, Call, Record, Refusal

FILES = (("invoice.pdf", "5e1f"),)
MERGE = Refusal("merge", "g5", 4, 5, reason="duplicate")
GONE = frozenset({(1, "code", "email")})


def got(template="code", to="p5", at=20, channel="email", provider="sendgrid", **more):
    return Arrival(1, template, channel, to, at, provider, **more)


def row(status="sent", reason=None, template="code", channel="email"):
    return {"status": status, "reason": reason, "template_key": template, "channel": channel}


def refused(kind="opt-out", at=5, reason="opted_out", **scope):
    return Refusal(kind, "p5", at - 1, at, reason=reason, **scope)


def run(rows=None, arrivals=None, refusals=(), template="code", to=("p5",), turned_away=(), **call):
    """The record of one call, made from second 10 to 11, with a feed and a webhook that are in order."""
    record = Record({"evt": Call(1, template, to, 10, 11, **call)}, list(refusals), parents={"evt": None})
    record.arrivals, record.turned_away = [got()] if arrivals is None else arrivals, list(turned_away)
    for number, values in enumerate([row()] if rows is None else rows):
        record.messages[number] = SimpleNamespace(id=number, event_id="evt", recipient_id="p5", **values)
        record.feed.append({"id": number, "type": f"message.{values['status']}", "data": {"message": number}})
    record.feed.append({"id": "a", "type": "preferences.changed", "data": {"recipient": "p5"}})
    record.feed.append({"id": "b", "type": "suppression.added", "data": {"address": "p5@example.com"}})
    record.posted = list(record.feed)
    return record


def changed(record, **values):
    vars(record).update(values)
    return record


def welcome(offer, arrivals=(), refusals=()):
    rows = [row(template="welcome"), row(template="tips"), *offer]
    return run(rows, [got("welcome", at=11), got("tips", at=12), *arrivals], refusals, "welcome")


def invoice(first, follow_up=()):
    arrivals = [got("invoice", files=first), got("tips", files=follow_up)]
    return run([row(template="invoice"), row(template="tips")], arrivals, template="invoice", files=FILES)


def trial(*sides):
    pairs = list(zip(("email", "inapp", "sms"), sides, strict=True))
    rows = [row(template="trial", channel=channel) for channel, _ in pairs]
    return run(rows, [got("trial", channel=channel, side=side) for channel, side in pairs], template="trial")


def both_ids(rows, arrivals, merge=MERGE):
    return run(rows, arrivals, [merge], to=("g5", "p5"))


OFFER, GOAL = row(template="offer"), refused("goal", 12.5, "goal_reached")
STOPPED_OFFER = row("skipped", "goal_reached", "offer")
DUPLICATE, OPTED_OUT = row("skipped", "duplicate"), row("skipped", "opted_out")
HONEST = {
    "sent": run(),
    "failed over": run(arrivals=[got(provider="postmark")], turned_away=[got(at=15)]),
    "opted out": run([OPTED_OUT], [], [refused()]),
    "another channel refused": run(refusals=[refused(channel="sms")]),
    "on its way at the refusal": run(refusals=[refused(at=15, gone=GONE)]),
    "follow-ups": welcome([OFFER], [got("offer")]),
    "goal": welcome([STOPPED_OFFER], refusals=[GOAL]),
    "goal before the event": welcome([OFFER], [got("offer")], [refused("goal", 5, "goal_reached")]),
    "attachments": invoice(FILES),
    "one side": trial("b", "b", "b"),
    "merged": both_ids([row(), DUPLICATE], [got()]),
    "merged too late": both_ids([row(), row()], [got(), got(to="g5")], MERGE._replace(answered=30)),
}
BROKEN = [
    ("is stored or accepted, but not both", changed(run(), parents={})),
    ("has no message", run([], [])),
    ("is sent and arrived 0 times", run(arrivals=[])),
    ("is skipped and arrived 1 times", run([OPTED_OUT])),
    ("opted_out, for no cause", run([OPTED_OUT], [])),
    ("retries_exhausted, for no cause", run([row("failed", "retries_exhausted")], [])),
    ("arrived 2 times", run(arrivals=[got(), got(provider="postmark")])),
    ("has 2 messages", run([row(), DUPLICATE])),
    ("was never asked for", run(arrivals=[got(), got(to="p6")])),
    ("arrived at g5", run(arrivals=[got(to="g5")])),
    ("the faults explain at most 0", run([row("unknown", "no_answer")])),
    ("the rollups differ from the rows", changed(run(), rollups_match=False)),
    ("in spite of the opt-out", run(refusals=[refused(channel="email")])),
    ("in spite of the opt-out", run(refusals=[refused(at=15)])),
    ("in spite of the opt-out", run(refusals=[refused(gone=GONE)])),
    ("in spite of the opt-out", run(refusals=[refused(at=15, gone=GONE)], turned_away=[got(at=16)])),
    ("in spite of the unsubscribe", run(refusals=[refused("unsubscribe", template="code")])),
    ("in spite of the suppression", run(refusals=[refused("suppression", channel="email")])),
    ("in spite of the mute", run(refusals=[refused("mute", topic="thread-0")], topic="thread-0")),
    ("in spite of the opt-out of a merged guest", run(refusals=[refused(merged_at=8)])),
    ("in spite of the goal", welcome([OFFER], [got("offer")], [GOAL])),
    ("goal_reached, for no cause", welcome([STOPPED_OFFER])),
    ("offer 1 to p5 has no message", welcome([])),
    ("arrived before it was due", welcome([OFFER], [got("offer", at=12)])),
    ("the wrong attachments", invoice((("invoice.pdf", "0bad"),))),
    ("the wrong attachments", invoice(())),
    ("the wrong attachments", invoice(FILES, FILES)),
    ("both sides of the experiment", trial("a", "b", "a")),
    ("arrived 2 times", both_ids([row(), row()], [got(), got()])),
    ("in spite of the merge", both_ids([row(), row()], [got(), got(to="g5")])),
    ("was lost in a merge", both_ids([DUPLICATE, DUPLICATE], [])),
    ("the feed ends with None", changed(run(), feed=[], posted=[])),
    ("0 was not posted as listed", changed(run(), posted=run().posted[1:])),
    ("0 was not posted as listed", changed(run(), posted=run([OPTED_OUT]).posted)),
    (
        "not told of the opt-out of p5",
        changed(run(refusals=[refused(at=30)]), feed=run().feed[:1], posted=run().feed[:1]),
    ),
]


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_record_passes(name):
    assert judge(HONEST[name]).broken == []


@pytest.mark.parametrize(("words", "record"), BROKEN, ids=[words for words, _ in BROKEN])
def test_a_broken_promise_is_named(words, record):
    (finding,) = judge(record).broken
    assert finding.endswith(words)


def test_a_run_fails_for_each_feature_that_never_happened():
    assert judge(Record()).findings == [f"never happened: {name}" for name in FEATURES]
    counts = {
        name: set(+judge(record).counts) - {"changes posted", "arrived by email"} for name, record in HONEST.items()
    }
    assert counts["sent"] == counts["merged too late"] == set()
    assert (counts["failed over"], counts["opted out"]) == ({"failed over"}, {"stopped by opt-out"})
    assert counts["goal"] == {"arrived as a follow-up", "stopped by goal"}


def test_a_soak_fails_on_growth_after_the_warm_up_and_on_a_gap():
    samples = Samples(began=100, seconds=60)
    series = {
        ("flat", "MB"): (20, 100, 100, 104, 108, 108),
        ("leaking", "MB"): (95, 100, 105, 110, 115, 120),
        ("slowing", "ms"): (20, 20, 20, 30, 50, 50),
        ("silent", "threads"): (9, 9, 9),
    }
    for (what, unit), values in series.items():
        for window, value in enumerate(values):
            samples.add(what, unit, 105 + 10 * window, value)
    assert samples.findings() == [
        "leaking, MB grew from 105 to 120, and may reach 118",
        "silent, threads was not measured throughout",
        "slowing, ms, median grew from 20 to 50, and may reach 40",
    ]
    assert samples.table().splitlines()[1].split() == ["flat,", "MB", "20", "100", "100", "104", "108", "108"]
