import zlib
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from sqlalchemy import select

from pipeline.feed import positions
from pipeline.feed.entries import message_entries, record_published
from pipeline.models.feed import FeedChunk, PendingBatch
from pipeline.models.messages import Message
from pipeline.privacy.purge import purge
from pipeline.recipients import devices
from tests.caller import email, someone
from tests.fakes.push import fcm_refusal
from tests.fakes.sendgrid import refusal, told
from tests.feed import FeedReader
from tests.pipeline.inbox.bell import NOTICE, token_of


def publish(site, *versions):
    for version in versions:
        with site.db.write() as conn:
            record_published(conn, "receipt", version)


@pytest.mark.both_databases
def test_every_outcome_is_told_once_and_erasure_reaches_it(site, sendgrid):
    feed, key, eva, jan = FeedReader(site), site.template(), someone(), someone()
    message = site.outcome(key, eva)
    published, sent = feed.items()
    assert (published["type"], published["data"]) == ("template.published", {"template": key, "version": 1})
    assert (sent["type"], sent["data"]) == (
        "message.sent",
        {"message": message["id"], "event": message["event"], "template": key}
        | {"recipient": eva["id"], "channel": "email", "reason": None},
    )

    for event in ("delivered", "delivered", "open", "open", "click", "spamreport"):
        site.tell(sendgrid, told(event, message))
    site.send(key, eva)
    site.ok("DELETE", f"/suppressions/{eva['email']}")
    assert feed.news("reason", "address") == [
        ("message.delivered", None, None),
        ("message.opened", None, None),
        ("message.clicked", None, None),
        ("message.complained", None, None),
        ("suppression.added", "complaint", eva["email"]),
        ("message.skipped", "suppressed", None),
        ("suppression.lifted", "complaint", eva["email"]),
    ]

    for status in (400, 504):
        sendgrid.react = lambda mail, status=status: refusal(status)
        site.send(key, jan)
    site.ok("POST", f"/templates/{key}/rollback", {"version": 1})
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"news": {"email": False}}})
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"news": {"email": False}}})
    site.ok("POST", f"/recipients/{jan['id']}/merge", {"from": eva["id"]})
    assert feed.news("reason", "recipient", "version") == [
        ("message.failed", "rejected", jan["id"], None),
        ("message.unknown", "no_answer", jan["id"], None),
        ("template.published", None, None, 2),
        # Her own change, which now names the recipient she was merged into, and then his by the merge.
        ("preferences.changed", None, jan["id"], None),
        ("preferences.changed", None, jan["id"], None),
    ]

    before = FeedReader(site).items()
    site.ok("DELETE", f"/recipients/{jan['id']}")
    after = FeedReader(site).items()
    assert [each["id"] for each in after] == [each["id"] for each in before]
    assert len({each["id"] for each in after}) == 14
    with site.db.read() as conn:
        stored = b"".join(map(zlib.decompress, conn.scalars(select(FeedChunk.batches)))).decode()
    assert eva["email"] in str(before) and "person" not in str(after) + stored


def test_reads_devices_and_an_unsubscribe_at_a_shared_address_are_told(open_site, sendgrid, fcm, monkeypatch):
    site = open_site(**sendgrid.settings, **fcm.settings)
    eva, jan, feed = someone(), someone(), FeedReader(site, "types=message.read,device.removed,preferences.changed")
    twin = someone(email=eva["email"])
    site.send(site.template(email() | NOTICE), eva, twin, jan, data={"title": "Hello"})
    client = site.app.test_client()
    client.post(
        urlsplit(sendgrid.to(jan["email"])[0].headers["List-Unsubscribe"].strip("<>")).path,
        data={"List-Unsubscribe": "One-Click"},
    )
    assert feed.news("recipient") == [("preferences.changed", jan["id"])]
    for _ in range(2):
        link = sendgrid.to(eva["email"])[0].headers["List-Unsubscribe"].strip("<>")
        client.post(urlsplit(link).path, data={"List-Unsubscribe": "One-Click"})
    assert sorted(feed.news("recipient")) == sorted(("preferences.changed", each["id"]) for each in (eva, twin))
    ida = f"/recipients/{someone()['id']}"
    for address, count in (("a@example.com", 0), ("b@example.com", 0), (eva["email"], 1), (jan["email"], 0)):
        site.ok("PUT", ida, {"email": address})
        assert len(feed.items()) == count, "moving tells only of a refusal that was not yet in force"

    bell = {"Authorization": f"Bearer {token_of(site, eva)}"}
    (item,) = client.get("/inbox/v1/items", headers=bell).json["items"]
    for _ in range(2):
        assert client.post(f"/inbox/v1/items/{item['id']}/read", headers=bell).status_code < 300
    assert feed.news("recipient", "channel") == [("message.read", eva["id"], "inapp")]

    def register(person, token):
        return site.ok("POST", f"/recipients/{person['id']}/devices", fcm.device(token))["id"]

    monkeypatch.setattr(devices, "DEVICES_IN_USE", 3)
    oldest, lent, removed, dead = (register(eva, token) for token in "abcd")
    register(jan, "b")
    site.ok("DELETE", f"/recipients/{eva['id']}/devices/{removed}")
    fcm.react = lambda push: fcm_refusal(404, "UNREGISTERED")
    site.send(site.template({"push": {"title": "Hello", "body": "Hello"}}), eva)
    site.ok("DELETE", f"/recipients/{eva['id']}/devices/{dead}")
    reasons = {oldest: "too_many", lent: "other_recipient", removed: "removed", dead: "dead_device"}
    assert feed.news("recipient", "device", "reason") == [
        ("device.removed", eva["id"], device, reason) for device, reason in reasons.items()
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (None, ("waiting", "queued"), []),
        (None, ("skipped", "no_address"), ["skipped"]),
        (("sending", None), ("waiting", "retry"), []),
        (("waiting", "digest"), ("digested", None), []),
        (("sending", None), ("delivered", None), ["sent", "delivered"]),
        (("unknown", "no_answer"), ("sent", None), ["sent"]),
        (("bounced", "soft_bounce"), ("bounced", "hard_bounce"), ["bounced"]),
        (("bounced", "hard_bounce"), ("bounced", "hard_bounce"), []),
    ],
)
def test_what_a_write_to_a_message_tells(before, after, expected):
    old, new = (state and Message(channel="email", status=state[0], reason=state[1]) for state in (before, after))
    assert [entry[0] for entry in message_entries(old, new)] == [f"message.{each}" for each in expected]


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_change_that_commits_late_is_not_missed_and_holds_up_no_other(site):
    feed = FeedReader(site)
    with site.db.write() as slow:
        record_published(slow, "receipt", 1)
        with pytest.raises(ZeroDivisionError), site.db.write() as rolled_back:
            record_published(rolled_back, "receipt", 2)
            raise ZeroDivisionError
        publish(site, 3)
        assert feed.news("version") == [("template.published", 3)]
    assert feed.news("version") == [("template.published", 1)]

    # Readers give the positions, so several at once must come to the same order.
    readers = [FeedReader(site, "limit=7") for _ in range(3)]
    with ThreadPoolExecutor(6) as pool:
        writing = [pool.submit(publish, site, *range(first, first + 30)) for first in (100, 200, 300)]

        def follow(reader):
            seen = []
            while not all(each.done() for each in writing):
                seen += reader.news("version")
            return seen + reader.news("version")

        first, *others = pool.map(follow, readers)
    assert others == [first, first] and len(set(first)) == len(first) == 92


def test_pages_are_full_across_chunks_and_filters(site, monkeypatch):
    monkeypatch.setattr(positions, "CHUNK_SIZE", 3)
    monkeypatch.setattr(positions, "BATCHES_AT_ONCE", 4)
    publish(site, *range(1, 21))
    site.ok("PUT", "/suppressions/eva@example.com", {})
    publish(site, 21)
    (found,) = site.ok("GET", "/changes?types=suppression.added,message.sent&limit=1")["items"]
    assert found["data"] == {"address": "eva@example.com", "reason": "manual"}
    for limit in (1, 2, 7, 500):
        feed = FeedReader(site, f"limit={limit}&types=template.published")
        assert [version for _, version in feed.news("version")] == list(range(1, 22))
        assert len(site.ok("GET", f"/changes?limit={limit}")["items"]) == min(limit, 22)


def test_a_damaged_cursor_is_422_and_an_expired_one_410(site, clock):
    start = site.ok("GET", "/changes")["next"]
    publish(site, 1, 2)
    behind, caught_up = (site.ok("GET", f"/changes?limit={limit}")["next"] for limit in (1, 2))
    for damaged in ("abc", behind[:-1], behind[:15] + "2" + behind[16:], "f" * 32, "%C4%8D"):
        reply = site.api("GET", f"/changes?cursor={damaged}")
        assert reply.status_code == 422 and "leave it out" in reply.json["message"]
    assert "message.sent" in site.api("GET", "/changes?types=message.send").json["detail"]["types"][0]

    clock.shift(timedelta(days=6, hours=23))
    publish(site, 3)
    purge(site.service)
    assert len(site.ok("GET", f"/changes?cursor={start}")["items"]) == 3
    clock.shift(timedelta(hours=2))
    publish(site, 4)
    purge(site.service)
    with site.db.read() as conn:
        assert not conn.scalar(select(PendingBatch.id)), "with no reader, the purge packs what is pending"
    for expired in (start, behind):
        reply = site.api("GET", f"/changes?cursor={expired}")
        assert reply.status_code == 410 and "Leave out `cursor`" in reply.json["message"]
    for usable in (caught_up, ""):
        assert [each["data"]["version"] for each in site.ok("GET", f"/changes?cursor={usable}")["items"]] == [3, 4]
