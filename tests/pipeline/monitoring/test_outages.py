"""Trouble at low traffic pages, stays until there is evidence of a recovery, and never leaves Health green."""

import random
import re
from datetime import timedelta

import pytest
from sqlalchemy import insert

from dashboard.admin.monitor.thresholds import DIALS
from pipeline.base.clock import now
from pipeline.messages.rollups import Deltas
from pipeline.models.operations import Pause
from pipeline.monitoring.alerts.notices import send_notices
from pipeline.monitoring.alerts.notifiers import AlertMessage, webhook_body
from pipeline.monitoring.health.status import Health
from pipeline.monitoring.probes import probe_providers
from pipeline.monitoring.rounds import run_round
from pipeline.runtime.heartbeats import Heartbeat
from tests.caller import email, someone
from tests.fakes.http import HANG_UP
from tests.fakes.pager import CHAT
from tests.fakes.sendgrid import BLOCKED, FULL, HARD, refusal, told

HOUR = timedelta(hours=1)


def level(site):
    with site.db.read() as conn:
        return Health(conn, site.service).level


def status(site):
    reply = site.app.test_client().get("/healthz/pipeline")
    assert reply.status_code == (200 if reply.json["status"] == "ok" else 503)
    return reply.json["status"]


def health_page(site):
    return site.staff("oncall").page("/admin/health/")


def last_page(site, pager):
    send_notices(site.service)
    return pager.got[CHAT][-1]["text"]


def deliver(site, sendgrid, key, person=None, **fields):
    message = site.outcome(key, person or someone(), **fields)
    site.tell(sendgrid, told("delivered", message))
    return message


def outlasts_a_quiet_spell(watch, kind):
    watch.clock.shift(timedelta(days=4))
    alert = watch().get(kind)
    return alert is not None and alert.well_since is None and level(watch.site) != "green"


@pytest.mark.parametrize(("database", "count"), [("sqlite", 1), ("postgresql", 40)])
def test_a_provider_that_only_fails_pages_until_it_is_seen_to_work(site, watch, sendgrid, pager, database, count):
    key = site.template(priority="critical")
    sendgrid.react = lambda mail: refusal(503, "Try later")
    event = site.send(key, *(someone() for _ in range(count)), expires_at=(now() + timedelta(minutes=5)).isoformat())
    watch()
    assert level(site) != "green"
    assert watch(135, site.work)["provider_down"].people == count
    assert "HTTP 503: Try later" in last_page(site, pager)
    assert (level(site), status(site)) == ("red", "provider_down")
    watch.clock.shift(HOUR)
    site.work()
    assert site.counts(event) == {"failed": count}
    assert outlasts_a_quiet_spell(watch, "provider_down")
    sendgrid.react = lambda mail: None
    assert "provider_down" not in watch(180, site.work)
    assert "No message has gone through it yet" in last_page(site, pager)


def test_a_probe_that_never_saw_the_outage_does_not_end_it(site, watch, sendgrid, pager):
    key = site.template()
    sendgrid.react = lambda mail: None if mail.is_probe else refusal(503)
    site.send(key, someone(), expires_at=(now() + timedelta(minutes=5)).isoformat())
    assert "provider_down" in watch(135, site.work)
    watch.clock.shift(HOUR)
    site.work()
    assert outlasts_a_quiet_spell(watch, "provider_down")
    sendgrid.react = lambda mail: None
    deliver(site, sendgrid, key)
    assert not watch(90)
    assert "SendGrid is taking messages again" in last_page(site, pager)


def test_an_alert_that_is_about_to_end_asks_for_no_repair(site, watch, sendgrid):
    sendgrid.react = lambda mail: refusal(401)
    site.send(site.template(), someone())
    assert "provider_down" in watch() and "has recovered since" not in health_page(site)
    sendgrid.react = lambda mail: None
    watch.clock.shift(timedelta(minutes=1))
    site.work()
    assert watch()["provider_down"].well_since
    assert "has recovered since" in health_page(site) and "mend the key" not in health_page(site)


def test_one_lost_answer_is_amber_and_pages_nobody(site, watch, sendgrid):
    sendgrid.react = lambda mail: None if mail.is_probe else HANG_UP
    site.send(site.template(), someone())
    assert not watch(225)
    assert (level(site), status(site)) == ("amber", "ok")


def test_messages_still_move_while_a_second_provider_takes_them(open_site, watch, sendgrid, smtp):
    watch.site = site = open_site(**sendgrid.settings | smtp.settings | {"email_providers": "sendgrid,smtp"})
    sendgrid.react = lambda mail: refusal(401)
    site.send(site.template(), someone())
    assert list(firing := watch()) == ["provider_down"]
    assert firing["provider_down"].summary.endswith("refused. SMTP has taken messages since.")
    assert (level(site), status(site)) == ("red", "ok")


def test_a_wrong_key_is_found_before_anything_is_sent(open_site, watch, sendgrid):
    watch.site = site = open_site(**sendgrid.settings | {"sendgrid_api_key": "SG.wrong"})
    assert not watch()
    assert "Not tried yet" in health_page(site) and "Everything is working" not in health_page(site)
    probe_providers(site.service, at_start=True)
    assert "HTTP 401" in watch()["provider_down"].summary
    assert "Refuses our key" in health_page(site) and status(site) == "provider_down"
    watch.site = site = open_site(**sendgrid.settings)
    probe_providers(site.service, at_start=True)
    assert not watch(90)
    assert "Everything is working" in health_page(site) and not sendgrid.attempts


def test_a_worker_probes_once_at_its_start_and_leaves_a_healthy_provider_alone(site, sendgrid):
    probes = []
    sendgrid.react = probes.append
    Heartbeat(site.db).beat()
    site.work()
    probe_providers(site.service)
    assert [mail.is_probe for mail in probes] == [True] and "Not tried yet" not in health_page(site)


def test_an_answer_about_one_recipient_is_no_outage(open_site, watch, smtp):
    watch.site = site = open_site(**smtp.settings)
    smtp.replies["RCPT"] = lambda address: "452 4.2.2 Mailbox full"
    site.send(site.template(), someone())
    assert not watch(135, lambda: site.drain("email"))
    assert (level(site), status(site)) == ("green", "ok")


def test_a_refusal_that_may_be_about_everybody_pages_when_nothing_else_gets_through(open_site, watch, smtp):
    watch.site = site = open_site(**smtp.settings)
    smtp.replies["RCPT"] = lambda address: "554 5.7.1 Recipient address rejected: Access denied"
    site.send(site.template(), someone())
    assert "provider_down" in watch(135, lambda: site.drain("email"))


def test_a_message_that_goes_outweighs_a_probe_that_is_refused(site, watch, sendgrid):
    sendgrid.react = lambda mail: refusal(403) if mail.is_probe else None
    probe_providers(site.service, at_start=True)
    assert "provider_down" in watch()
    deliver(site, sendgrid, site.template())
    assert not watch(270)


@pytest.mark.parametrize(
    ("database", "kind", "reply", "receipt"),
    [
        ("postgresql", "failure_rate", refusal(400), None),
        ("sqlite", "unknown_outcomes", HANG_UP, None),
        ("postgresql", "bounce_rate", None, {"event": "bounce", **BLOCKED}),
        ("sqlite", "complaint_rate", None, {"event": "spamreport"}),
    ],
    ids=["failed", "unknown", "blocked", "spam"],
)
def test_three_bad_outcomes_hours_apart_page_until_a_good_one(site, watch, sendgrid, database, kind, reply, receipt):
    key = site.template()
    sendgrid.react = lambda mail: None if mail.is_probe else reply
    for _ in range(3):
        assert kind not in watch()
        watch.clock.shift(2 * HOUR)
        message = site.outcome(key, someone())
        if receipt:
            site.tell(sendgrid, told("", message) | receipt)
    assert kind in watch()
    assert status(site) == "failing" or kind != "failure_rate"
    assert outlasts_a_quiet_spell(watch, kind)
    sendgrid.react = lambda mail: None
    deliver(site, sendgrid, key)
    assert not watch(90)


def test_one_bad_address_is_no_outage_however_often_it_is_tried(site, watch, sendgrid):
    key, eva = site.template(), someone()
    sendgrid.react = lambda mail: refusal(400)
    for _ in range(5):
        site.send(key, eva)
    assert not watch()
    assert "5 of 5 e-mail messages failed" in health_page(site) and level(site) == "amber"


def test_a_domain_that_blocks_us_recovers_only_by_its_own_mail(site, watch, sendgrid):
    key = site.template()
    for n in range(3):
        blocked = site.outcome(key, someone(email=f"eva{n}@example.net"))
        site.tell(sendgrid, told("bounce", blocked, **BLOCKED))
        deliver(site, sendgrid, key)
    assert "3 people at example.net were blocked" in watch()["bounce_rate"].summary
    watch.clock.shift(2 * HOUR)
    deliver(site, sendgrid, key)
    assert "bounce_rate" in watch(90)
    deliver(site, sendgrid, key, someone(email="jan@example.net"))
    assert not watch(90)


@pytest.mark.both_databases
def test_one_message_without_a_receipt_pages_until_a_receipt_comes(site, watch, sendgrid):
    key = site.template()
    deliver(site, sendgrid, key)
    message = site.outcome(key, someone())
    assert not watch()
    watch.clock.shift(timedelta(minutes=16))
    assert watch()["receipts_missing"].people == 1
    assert outlasts_a_quiet_spell(watch, "receipts_missing")
    site.tell(sendgrid, told("delivered", message))
    assert not watch(90)


@pytest.mark.parametrize(("database", "callbacks"), [("postgresql", 1), ("sqlite", 30)])
def test_bad_signatures_after_good_ones_page_until_one_passes(site, watch, sendgrid, pager, database, callbacks):
    key = site.template()
    deliver(site, sendgrid, key)
    message = site.outcome(key, someone())
    for _ in range(callbacks):
        assert site.app.test_client().post("/webhooks/sendgrid", data="[]").status_code == 403
    watch()
    assert level(site) != "green"
    assert list(watch(135)) == ["webhook_rejected"]
    assert outlasts_a_quiet_spell(watch, "webhook_rejected")
    site.tell(sendgrid, told("delivered", message))
    assert not watch(90)
    assert "A callback has passed" in last_page(site, pager)


def test_a_strangers_bad_signature_pages_nobody(site, watch, sendgrid):
    site.app.test_client().post("/webhooks/sendgrid", data="[]")
    assert not watch(135)
    message = site.outcome(site.template(), someone())
    assert not watch(45)
    site.tell(sendgrid, told("delivered", message))
    assert not watch(135) and level(site) == "green"


@pytest.mark.both_databases
def test_one_refused_call_pages_where_the_template_used_to_work(site, watch, sendgrid):
    key = site.template()
    deliver(site, sendgrid, key)
    for template in (key, "somebody-is-trying-the-api"):
        assert site.api("POST", "/events", {"template": template, "to": ["eva"], "data": 1}).status_code >= 400
    assert not watch() and level(site) == "amber"
    watch(135)
    (alert,) = site.ok("GET", "/alerts")["items"]
    assert f"1 call for “{key}”" in alert["summary"]
    assert outlasts_a_quiet_spell(watch, "intake_rejected")
    deliver(site, sendgrid, key)
    assert not watch(90)


def test_a_render_error_stands_until_the_template_works(site, watch, sendgrid):
    key = site.template(email("{{ 1 // data.n }}"), sample={"n": 1})
    site.send(key, someone(), data={"n": 0})
    assert "render_errors" in watch()
    deliver(site, sendgrid, site.template())
    assert outlasts_a_quiet_spell(watch, "render_errors")
    deliver(site, sendgrid, key, data={"n": 1})
    assert not watch(90)


def test_pausing_a_stalled_queue_is_no_recovery(site, watch, sendgrid):
    site.post(site.template(), someone())
    site.drain("fan_out")
    assert "stalled" in watch(135)
    site.ok("PUT", "/pauses/all", {})
    assert watch(135)["stalled"].awaits_evidence
    site.ok("DELETE", "/pauses/all")
    site.work()
    assert not watch(90)


def test_a_closed_alert_says_so_and_fires_again_only_for_new_trouble(site, watch, pager):
    key, oncall = site.template(email("{{ 1 // data.n }}"), sample={"n": 1}), site.staff("oncall")
    site.send(key, someone(), data={"n": 0})
    page = f"/admin/alerts/{watch()['render_errors'].id}"
    assert "oncall@example.com closed this alert" in oncall.submit(f"{page}/close").text
    assert "resolved in the meantime" in oncall.submit(f"{page}/close").text
    assert last_page(site, pager).startswith("*Closed: ") and not watch(90)
    assert "closed the alert" in site.staff("admin").page("/admin/audit/")
    site.send(key, someone(), data={"n": 0})
    assert "render_errors" in watch()


def test_a_present_state_cannot_be_closed_and_switching_off_names_who_did_it(site, watch, pager):
    site.post(site.template(), someone())
    oncall, alert = site.staff("oncall"), watch(135)["stalled"]
    assert "would fire again at once" in oncall.submit(f"/admin/alerts/{alert.id}/close").text
    oncall.submit("/admin/alerts/thresholds", on=[kind for kind in DIALS if kind != "stalled"])
    site.staff("admin").submit(
        "/admin/alerts/thresholds", on=[kind for kind in DIALS if kind not in ("stalled", "dns")]
    )
    assert not watch()
    text = last_page(site, pager)
    assert "oncall@example.com switched" in text and "Resolved" not in text
    assert pager.states("stalled") == ["firing", "resolved"]
    assert re.findall(r"(\w+)@example.com switched off", health_page(site)) == ["oncall", "admin"]
    assert "queue is 2 minutes behind" in health_page(site)


def test_a_killed_worker_is_amber_within_30_seconds_until_it_is_replaced_or_forgotten(site, watch, clock):
    def kill_one():
        Heartbeat(site.db).beat()
        clock.shift(timedelta(seconds=25))
        watch()

    watch()
    kill_one()
    assert (level(site), status(site)) == ("amber", "ok")
    (forget,) = re.findall(r'action="([^"]+/forget)"', health_page(site))
    assert "has been silent for 2" in health_page(site)
    assert "no longer expected" in site.staff("oncall").submit(forget).text and level(site) == "green"
    assert "already been forgotten" in site.staff("oncall").submit(forget).text
    kill_one()
    Heartbeat(site.db).beat()
    assert level(site) == "green"
    clock.shift(timedelta(seconds=25))
    assert level(site) == "amber" and "Alive" not in health_page(site)
    clock.shift(timedelta(seconds=100))
    assert (level(site), status(site)) == ("red", "no_worker")


@pytest.mark.both_databases
def test_alerts_count_people_and_not_messages_or_events(site, watch):
    stormy, people = site.template(), [someone() for _ in range(25)]
    with site.db.write() as conn:
        conn.execute(insert(Pause).values(scope=f"storm:{stormy}", actor="storm brake", note="", created_at=now()))
    for _ in range(8):
        site.post(stormy, *people)
    site.work()
    site.post(site.template(), *people[:3])
    alerts = watch(135)
    assert (alerts["storm"].people, alerts["stalled"].people) == (25, 3)
    assert "holds 200" in alerts["storm"].summary
    site.ok("POST", "/topics/news/members", {"recipients": [each["id"] for each in people[:10]]})
    site.post(site.template(), topic="news", **{"except": [people[9]["id"]]})
    assert watch()["stalled"].people == 9


def test_a_template_with_an_event_an_hour_is_missed_and_its_next_event_soon_ends_the_alert(site, watch, clock):
    key, deltas = site.template(), Deltas()
    for hours in range(28, 24 * 24):
        deltas.add_event(key, now() - hours * HOUR)
    with site.db.write() as conn:
        deltas.write(conn)
    assert list(watch()) == ["template_silent"]
    site.send(key, someone())
    for _ in range(10):
        clock.shift(timedelta(seconds=15))
        watch.worker.beat()
        run_round(site.service)
    assert not site.ok("GET", "/alerts?state=firing")["items"]


def test_google_chat_gets_only_text():
    news = AlertMessage("alert_1", "stalled", "firing", "Stalled", ("“<users/all>” & more",), "https://example.com/a")
    assert webhook_body("https://chat.googleapis.com/v1/spaces/A/messages?key=k", news) == {
        "text": "*Stalled*\n“[users/all]” & more\nhttps://example.com/a"
    }
    assert set(webhook_body("https://chat.example.com/hook", news)) == {"text", "kind", "state", "url"}


def test_a_quiet_healthy_week_pages_nobody(open_site, watch, clock, sendgrid):
    """A few mails an hour, with the odd wrong address, full mailbox, late receipt and passing 503."""
    watch.site = site = open_site(**sendgrid.settings, alert_interval="20m")
    key, dice, late, troubles = site.template(), random.Random(11), [], 0
    for _ in range(7 * 12):
        is_unlucky = dice.random() < 0.06
        sendgrid.react = lambda mail, fails=is_unlucky: refusal(503) if fails else None
        event = site.post(key, *(someone() for _ in range(dice.randint(2, 8))))
        for job in ("fan_out", "email"):
            site.drain(job)
        if is_unlucky:
            assert not watch()
            sendgrid.react = lambda mail: None
            clock.shift(timedelta(seconds=15))
            site.work()
        receipts, late = late, []
        for message in site.messages(event):
            fate = dice.choices(["delivered", "deferred", HARD, FULL], [93, 3, 2, 2])[0]
            receipts.append(told(fate, message) if isinstance(fate, str) else told("bounce", message, **fate))
            late += [told("delivered", message)] if fate == "deferred" else []
            troubles += fate != "delivered"
        site.tell(sendgrid, *receipts)
        clock.shift(timedelta(minutes=20))
        assert not watch()
        clock.shift(timedelta(minutes=100))
    assert troubles > 15 and not site.ok("GET", "/alerts")["items"]
