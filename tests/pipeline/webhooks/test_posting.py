import json
import threading
from datetime import timedelta

import pytest
from sqlalchemy import select
from standardwebhooks import Webhook as Verifier

from dashboard.auth.totp_secrets import encrypt_under_present_key
from pipeline.base.clock import now
from pipeline.feed.entries import record_published
from pipeline.models.feed import Webhook, WebhookRetry
from pipeline.monitoring.rounds import run_round
from pipeline.privacy.purge import purge
from pipeline.webhooks import job, pacing, posting
from pipeline.webhooks.attempts import list_attempts
from pipeline.webhooks.client import Answer
from pipeline.webhooks.endpoints import get_webhook
from tests.caller import COMMON_SETTINGS, someone
from tests.fakes.http import HANG_UP, Reply
from tests.feed import FeedReader
from tests.servers import eventually


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    for module in (job, posting):
        monkeypatch.setattr(module, "STEP_SECONDS", 0.02)


@pytest.fixture
def hooked(open_site, receiver):
    """A site with the webhook `shop`, whose secret is `secret`."""
    site = open_site(webhook_hosts=receiver.host)
    site.secret = site.ok("PUT", "/webhooks/shop", {"url": f"{receiver.url}/in?token=t0ken"})["secret"]
    return site


def publish(site, *versions):
    with site.db.write() as conn:
        for version in versions:
            record_published(conn, "receipt", version)


def post(site):
    site.drain("webhooks")


def versions(items):
    return sorted(each["data"]["version"] for each in items)


def alerts(site):
    run_round(site.service, everything=True)
    found = site.ok("GET", "/alerts")["items"]
    return [each["summary"] for each in found if each["kind"] == "webhook_failing" and each["state"] != "resolved"]


def test_a_key_that_may_only_read_sees_how_a_webhook_does_and_no_token(hooked, receiver):
    reader = {"Authorization": f"Bearer {hooked.new_key('read')}"}
    one, listed = (hooked.ok("GET", path, headers=reader) for path in ("/webhooks/shop", "/webhooks"))
    assert listed["items"] == [one] and one["url"] == receiver.url and "secret" not in one
    assert hooked.ok("GET", "/webhooks/shop")["url"] == f"{receiver.url}/in?token=t0ken"
    assert hooked.api("DELETE", "/webhooks/shop", headers=reader).status_code == 403


@pytest.mark.both_databases
def test_changes_arrive_signed_and_a_refused_one_again_under_its_id(hooked, receiver, clock):
    site, eva = hooked, someone()
    receiver.react = lambda item: Reply(500, f"No user {eva['id']}".encode()) if "message" in item["data"] else None
    site.outcome(site.template(), eva)
    assert [each["type"] for each in receiver.accepted] == ["template.published"]
    assert site.ok("GET", "/webhooks/shop")["accepted_at"]
    receiver.react = lambda item: None
    clock.shift(timedelta(seconds=8))
    post(site)
    assert len(receiver.requests) == 2
    clock.shift(timedelta(seconds=3))
    post(site)
    assert receiver.accepted == FeedReader(site).items()
    for request in receiver.requests:
        item = Verifier(site.secret).verify(request.body, dict(request.headers))
        assert (request.headers["webhook-id"], request.path) == (item["id"], "/in?token=t0ken")
    clock.shift(timedelta(days=1))
    post(site)
    assert len(receiver.requests) == 3

    again = site.ok("PUT", "/webhooks/shop", {"url": receiver.url, "types": ["suppression.added"]})
    assert (again["secret"], again["types"]) == (None, ["suppression.added"])
    publish(site, 2)
    site.ok("PUT", "/suppressions/jan@example.com", {})
    post(site)
    assert [each["type"] for each in receiver.accepted[2:]] == ["suppression.added"]

    def answers():
        with site.db.read() as conn:
            return [each.answer for each in list_attempts(conn, "shop") if each.answer]

    assert answers() == [f"No user {eva['id']}"]
    site.ok("DELETE", f"/recipients/{eva['id']}")
    assert answers() == []
    site.ok("DELETE", "/webhooks/shop")
    assert site.api("GET", "/webhooks/shop").status_code == 404 and site.ok("GET", "/webhooks")["items"] == []


def test_an_endpoint_that_is_down_for_days_is_spared_raises_an_alert_and_loses_nothing(hooked, receiver, clock):
    site, receiver.react = hooked, lambda item: HANG_UP
    publish(site, *range(100))
    post(site)
    tried = len(receiver.requests)
    assert 10 <= tried <= 13 and not alerts(site)
    for _ in range(3):
        clock.shift(timedelta(days=1))
        post(site)
        post(site)
    assert len(receiver.requests) == tried + 3
    (summary,) = alerts(site)
    assert summary.startswith("The webhook shop has accepted nothing for 3 days. No answer") and "t0ken" not in summary

    receiver.react = lambda item: None
    clock.shift(timedelta(minutes=5))
    post(site)
    assert versions(receiver.accepted) == list(range(100))
    for _ in range(3):
        clock.shift(timedelta(minutes=5))
        firing = alerts(site)
    assert not firing and site.ok("GET", "/webhooks/shop")["failing_since"] is None


def test_a_change_that_is_always_refused_holds_up_no_other_and_ends_with_the_feed(hooked, receiver, clock):
    site, receiver.react = hooked, lambda item: Reply(400) if item["data"]["version"] == 0 else None
    for version in range(3):
        publish(site, version)
        post(site)
    clock.shift(timedelta(minutes=61))
    assert versions(receiver.accepted) == [1, 2] and "has yet to accept 1 change" in alerts(site)[0]
    clock.shift(timedelta(days=7))
    assert site.ok("GET", "/webhooks/shop")["missed_at"] is None
    purge(site.service)
    with site.db.read() as conn:
        assert not job.IS_DUE(conn, now()) and not conn.scalar(select(WebhookRetry.position))
    assert site.ok("GET", "/webhooks/shop")["missed_at"]


def test_a_type_that_is_no_longer_taken_is_no_longer_retried(hooked, receiver):
    site, receiver.react = hooked, lambda item: Reply(400) if "version" in item["data"] else None
    publish(site, *range(30))
    post(site)
    site.ok("PUT", "/suppressions/jan@example.com", {})
    receiver.requests.clear()
    site.ok("PUT", "/webhooks/shop", {"url": f"{receiver.url}/in?token=t0ken", "types": ["suppression.added"]})
    post(site)
    assert len(receiver.requests) == len(receiver.accepted) == 1
    with site.db.read() as conn:
        assert conn.scalar(select(WebhookRetry.position)) is None


def test_a_turn_without_news_writes_only_to_keep_its_lease(hooked):
    with hooked.db.read() as conn:
        turn = posting.Turn(hooked.service, get_webhook(conn, "shop"), threading.Event())
    turn._saved_at -= 1
    assert not turn._must_save()
    turn._saved_at -= hooked.service.settings.lease.total_seconds() / 2
    assert turn._must_save()


def test_410_switches_it_off_and_a_put_lets_it_catch_up(hooked, receiver, clock):
    site, receiver.react = hooked, lambda item: Reply(410)
    publish(site, 1)
    post(site)
    publish(site, 2)
    clock.shift(timedelta(hours=1))
    post(site)
    assert len(receiver.requests) == 1 and site.ok("GET", "/webhooks/shop")["off_reason"] == "gone"
    assert alerts(site) == ["The webhook shop answered 410, and is switched off."]
    receiver.react = lambda item: None
    site.ok("PUT", "/webhooks/shop", {"url": receiver.url})
    post(site)
    assert versions(receiver.accepted) == [1, 2]


def test_a_hanging_endpoint_holds_up_neither_mail_nor_another_that_gets_many_at_once(hooked, receiver):
    site, release, together = hooked, threading.Event(), threading.Barrier(40, timeout=20)
    site.ok("PUT", "/webhooks/slow", {"url": receiver.url, "types": ["suppression.added"]})
    site.ok("PUT", "/webhooks/shop", {"url": receiver.url, "types": ["template.published"]})

    def react(item):
        if item["type"] == "suppression.added":
            release.wait(20)
        elif item["data"]["version"] >= 100:
            together.wait()

    receiver.react = react
    site.ok("PUT", "/suppressions/jan@example.com", {})
    worker = threading.Thread(target=post, args=(site,))
    worker.start()
    try:
        eventually(lambda: receiver.requests)
        publish(site, *range(60, 140))
        eventually(lambda: len(receiver.accepted) == 80)
        event = site.post(site.template(), someone())
        site.drain("fan_out"), site.drain("email")
        assert site.counts(event) == {"sent": 1}
        assert "suppression.added" not in str(receiver.accepted)
    finally:
        release.set()
        worker.join()
    assert len(receiver.requests) == len(receiver.accepted) == 82


def test_retries_follow_the_delays_then_hourly_for_a_day_and_an_endpoint_may_ask_for_a_rest():
    hour, moment, delays = timedelta(hours=1), now(), [timedelta(seconds=10), timedelta(minutes=1)]
    assert [pacing.retry_delay(n, delays) for n in range(1, 29)] == [*delays, *[hour] * 24, 6 * hour, 6 * hour]
    for answer, rest in [
        (Answer(500, ""), None),
        (Answer(429, ""), delays[0]),
        (Answer(503, "", moment + hour / 2), hour / 2),
        (Answer(429, "", moment + 9 * hour), hour),
        (Answer(429, "", moment - hour), delays[0]),
    ]:
        assert pacing.health_after(Webhook(), answer, moment, delays[0]).get("resting_until") == (
            rest and moment + rest
        )
    for rest, answer, expected in [
        (-hour, Answer(503, "", moment), delays[0]),
        (hour, Answer(429, ""), hour),
        (hour, Answer(204, ""), hour),
    ]:
        down = Webhook(failures=10, resting_until=moment + rest)
        assert down.with_values(pacing.health_after(down, answer, moment, delays[0])).resting_until == moment + expected


def test_the_secret_is_sealed_and_outlives_a_change_of_the_secret_key(hooked, open_site, receiver):
    with hooked.db.read() as conn:
        assert hooked.secret.removeprefix("whsec_") not in str(conn.execute(select(Webhook)).all())
    new = {"secret_key": "another-key-altogether", "webhook_hosts": receiver.host}
    publish(hooked, 1)
    post(open_site(**new))
    assert not receiver.requests and "ZVONEK_OLD_SECRET_KEYS" in hooked.ok("GET", "/webhooks/shop")["problem"]
    encrypt_under_present_key(open_site(**new, old_secret_keys=COMMON_SETTINGS["secret_key"]).service)
    publish(hooked, 2)
    post(open_site(**new))
    (request,) = receiver.requests
    assert Verifier(hooked.secret).verify(request.body, dict(request.headers)) == json.loads(request.body)


def test_in_the_testing_mode_advancing_retries_and_signs_with_the_real_time(lab, receiver):
    lab.service.settings.webhook_hosts = [receiver.host]
    secret = lab.ok("PUT", "/webhooks/shop", {"url": receiver.url, "types": ["message.sent"]})["secret"]
    receiver.react = lambda item: Reply(500) if len(receiver.requests) < 3 else None
    key = lab.template(channels=[{"channel": "email", "after": "3d"}])
    for accepted in (1, 2):
        lab.post(key, someone())
        lab.advance("73h")
        assert len(receiver.accepted) == accepted
        lab.ok("POST", "/testing/reset", {})
        assert FeedReader(lab).items() == []
    assert len([Verifier(secret).verify(each.body, dict(each.headers)) for each in receiver.requests]) == 4
