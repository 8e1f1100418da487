"""Compares what was accepted, what Zvonek recorded, and what the providers and the app's webhook got."""

import re
from collections import Counter
from contextlib import suppress

from sqlalchemy import select

from pipeline.base import clock
from pipeline.messages.changes import apply_changes, lock_messages
from pipeline.models.events import Event
from pipeline.models.inbox import InboxItem
from pipeline.models.messages import Message
from pipeline.models.status import TAKEN, becomes
from tests.chaos import traffic
from tests.feed import FeedReader
from tests.servers import eventually

COLUMNS = ("id", "event_id", "recipient_id", "channel", "status", "reason", "digest_id")
EXPECTED_ENDS = {None, "no_answer", "worker_lost", "retries_exhausted", "no_address", "suppressed", "opted_out"}


def arrivals(stage):
    """How often each (event number, person, channel) reached its provider or inbox."""
    with stage.site.db.read() as conn:
        texts = [(*item, "inapp") for item in conn.execute(select(InboxItem.title, InboxItem.recipient_id))]
    texts += [(f"{mail.subject} {mail.text}", mail.to.partition("@")[0], "email") for mail in stage.sendgrid.mails]
    texts += [(text["Body"], f"p{int(text['To'][5:]) - 2000000}", "sms") for text in stage.twilio.texts]
    texts += [(push.title, push.to, "push") for push in stage.fcm.pushes]
    return Counter((int(n), to, channel) for text, to, channel in texts for n in re.findall(r"\[(\d+)\]", text))


def judge(stage):
    """The run's figures, and a sentence for each broken promise."""
    with stage.site.db.read() as conn:
        messages = {each.id: each for each in conn.execute(select(*(getattr(Message, name) for name in COLUMNS)))}
        events = set(conn.scalars(select(Event.id)))
    findings = [f"{event} is stored or accepted, but not both" for event in events ^ stage.accepted.keys()]
    rows = {(each.event_id, each.recipient_id, each.channel): each for each in messages.values() if each.event_id}
    arrived = arrivals(stage)
    for event, call in stage.accepted.items():
        for to, channel in ((to, channel) for to in call["to"] for channel in traffic.channels_of(call["template"])):
            row, times = rows.pop((event, to, channel), None), arrived.pop((call["data"]["n"], to, channel), 0)
            fate = row and messages.get(row.digest_id, row)
            if problem := _problem(fate, times, channel == "email" and traffic.is_barred(to)):
                findings.append(f"{channel} of {event} to {to} {problem}")
    findings += [f"{key} was never asked for" for key in (*rows, *arrived)]
    statuses, bound = Counter(each.status for each in messages.values()), stage.may_be_unknown + stage.unanswered
    if statuses["unknown"] > bound:
        findings.append(f"{statuses['unknown']} are unknown, and the faults explain at most {bound}")
    try:
        stage.site.assert_rollups_match_rows()
    except AssertionError:
        findings.append("the rollups differ from the rows")
    findings += _unheard(stage, messages)
    figures = {
        "messages": len(messages),
        "changes posted": len(stage.receiver.accepted),
        "statuses": dict(statuses),
        "faults": dict(stage.faults),
        "bound on unknown": bound,
    }
    return figures, findings


def _unheard(stage, messages):
    """The feed must end where each message did, and the webhook must get all of the feed."""
    feed = {each["id"]: each for each in FeedReader(stage.site, "limit=500").items()}
    ends = {each["data"].get("message"): each["type"] for each in feed.values()}
    findings = [
        f"{each.id} is {each.status}, and the feed ends with {ends.get(each.id)}"
        for each in messages.values()
        if each.status != "digested" and ends.get(each.id) != f"message.{each.status}"
    ]

    def received():
        return {each["id"]: each for each in list(stage.receiver.accepted)}

    with suppress(AssertionError):
        eventually(lambda: len(received()) >= len(feed), 60)
    got = received()
    return findings + [f"{each} was not posted as listed" for each in feed | got if feed.get(each) != got.get(each)]


def _problem(fate, times, is_barred):
    if fate is None:
        return "has no message"
    if times > 1:
        return f"arrived {times} times"
    if times and is_barred:
        return "was sent against a suppression or an opt-out"
    if fate.status != "unknown" and bool(times) != (fate.status in TAKEN):
        return f"is {fate.status} and arrived {times} times"
    return None if fate.reason in EXPECTED_ENDS else f"ended as {fate.reason}"


def plant_a_lost_write(stage):
    """Puts one sent SMS back into the queue, as a database that forgot a commit would."""
    with stage.site.db.write() as conn:
        sent = conn.scalars(select(Message.id).where(Message.status == "sent", Message.channel == "sms").limit(1)).all()
        (message,) = lock_messages(conn, sent).values()
        apply_changes(conn, [(message, becomes("waiting", "queued"))], clock.now())
    stage.settle()
