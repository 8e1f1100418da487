from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import event as hooks
from sqlalchemy import insert

from pipeline.base import clock as time
from pipeline.intake import storm
from pipeline.intake.events import EventRequest, store_event
from pipeline.messages.rollups import bucket_of
from pipeline.models.tracking import Rollup
from pipeline.runtime.policies import set_policy
from pipeline.runtime.thresholds import set_thresholds
from tests.caller import email, someone

HELD = ("waiting", "storm")


@pytest.fixture(autouse=True)
def scaled_down(site, clock):
    with site.db.write() as conn:
        set_thresholds(conn, {"storm_messages": 20}, "tests")
    clock.move_to(bucket_of(time.now()) + storm.BUCKET)


def with_history(site, busiest=1, days=8, **document):
    key = site.template(**document)
    place = {"template_key": key, "channel": "email", "provider": "", "measure": "created", "count": busiest}
    with site.db.write() as conn:
        conn.execute(
            insert(Rollup), [{"bucket": bucket_of(time.now() - timedelta(days=n)), **place} for n in (1, days)]
        )
    return key


def crowd(size):
    return [someone() for _ in range(size)]


def braked(site):
    return [pause["scope"] for pause in site.ok("GET", "/pauses")["items"]]


@pytest.mark.both_databases
def test_the_brake_holds_the_excess_until_it_is_released(site, clock):
    key, other = with_history(site, busiest=3), site.template()
    assert site.counts(site.send(key, *crowd(29))) == {"sent": 29}
    excess = site.send(key, *crowd(3))
    assert site.states(excess) == [HELD] * 3 and braked(site) == [f"storm:{key}"]
    assert site.outcome(other, someone())["status"] == "sent"
    assert "32 messages within 10 minutes" in site.staff("oncall").page(f"/admin/pauses/held?scope=storm:{key}")

    site.ok("DELETE", f"/pauses/storm:{key}")
    clock.shift(timedelta(seconds=10))
    more = site.send(key, *crowd(30))
    assert (site.counts(excess), site.counts(more), braked(site)) == ({"sent": 3}, {"sent": 30}, [])


@pytest.mark.parametrize(
    ("size", "history"),
    [(30, {"days": 6}), (19, {}), (30, {"busiest": 4}), (30, {"priority": "critical"})],
    ids=["a young template", "under the floor", "under ten times", "critical"],
)
def test_look_alikes_are_not_braked(site, size, history):
    assert site.counts(site.send(with_history(site, **history), *crowd(size))) == {"sent": size}
    assert not braked(site)


def test_the_storm_alert_and_the_brake_have_a_switch_each(site, clock):
    oncall, page = site.staff("oncall"), "/admin/alerts/thresholds"
    oncall.fill(page, on=["stalled"])
    assert site.states(site.send(with_history(site), *crowd(20))) == [HELD] * 20
    assert "storm brake</a> is switched off" not in oncall.page("/admin/health/")

    oncall.fill(page, on=["storm"], storm_brake=[])
    assert site.counts(site.send(with_history(site), *crowd(20))) == {"sent": 20}
    assert "storm brake</a> is switched off" in oncall.page("/admin/health/")


def test_a_brake_that_was_switched_off_with_its_alert_in_the_first_release_stays_off(site):
    with site.db.write() as conn:
        set_policy(conn, "alerts", {"storm_messages": 20, "off": ["storm"]})
    assert site.counts(site.send(with_history(site), *crowd(20))) == {"sent": 20}


def test_a_delayed_storm_is_discarded_before_it_is_due(site, clock, sendgrid):
    key = with_history(site, channels=[{"channel": "email", "after": "1h"}])
    event, oncall = site.send(key, *crowd(20)), site.staff("oncall")
    oncall.fill(f"/admin/pauses/held?scope=storm:{key}", "/discard")
    site.work()
    assert not braked(site) and site.counts(event) == {"skipped": 20}


def test_a_broadcast_neither_sets_the_brake_nor_is_held_by_it(site, clock):
    key = with_history(site)

    def broadcast(size):
        with site.db.write() as conn:
            call = EventRequest.model_validate({"template": key, "to": crowd(size)})
            event = store_event(conn, site.service, call, "tests", broadcast=True)
        site.work()
        return site.counts(event)

    assert broadcast(25) == {"sent": 25}
    assert site.outcome(key, someone())["status"] == "sent"
    assert site.states(site.send(key, *crowd(20))) == [HELD] * 20
    assert broadcast(2) == {"sent": 2}


def test_a_storm_folds_into_one_digest_for_each_person(site, clock, sendgrid):
    key, people = with_history(site), crowd(5)
    events = [site.post(key, *people) for _ in range(4)]
    site.work()
    site.staff("oncall").submit("/admin/pauses/fold", scope=f"storm:{key}", then_resume="on")
    site.work()
    clock.shift(timedelta(minutes=1))
    site.work()
    assert [site.counts(event) for event in events] == [{"digested": 5}] * 4
    assert Counter(mail.to for mail in sendgrid.mails) == {person["email"]: 1 for person in people}
    assert not braked(site)


def test_mail_with_an_attachment_comes_out_of_a_fold_as_it_is(site, sendgrid):
    key, people = with_history(site), crowd(10)
    invoice = {"name": "a.pdf", "content_type": "application/pdf", "content": "JVBERg=="}
    events = [site.post(key, *people, attachments=[invoice]) for _ in range(2)]
    site.work()
    assert site.states(events[0]) == [HELD] * 10
    site.staff("oncall").submit("/admin/pauses/fold", scope=f"storm:{key}", then_resume="on")
    site.work()
    assert [mail.payload["attachments"][0]["content"] for mail in sendgrid.mails] == ["JVBERg=="] * 20


def test_a_template_with_secrets_is_never_folded(site):
    key = with_history(site, english=email("{{ data.code }}"), sample={"code": "1"}, secret_fields=["code"])
    event, oncall = site.send(key, *crowd(20), data={"code": "1234"}), site.staff("oncall")
    assert "Fold into digests" not in oncall.page(f"/admin/pauses/held?scope=storm:{key}")
    assert "no secret fields" in oncall.submit("/admin/pauses/fold", scope=f"storm:{key}").text
    site.work()
    assert site.states(event) == [HELD] * 20


@pytest.mark.both_databases
def test_a_discarded_storm_is_braked_again_and_raises_no_limit(site, clock, sendgrid):
    key = with_history(site)
    for later in (timedelta(seconds=10), timedelta(days=1), timedelta(seconds=10)):
        event = site.send(key, *crowd(20))
        assert braked(site)
        oncall = site.staff("oncall")
        oncall.submit("/admin/pauses/discard", scope=f"storm:{key}", then_resume="on")
        site.work()
        assert site.counts(event) == {"skipped": 20}
        clock.shift(later)
    assert site.outcome(key, someone())["status"] == "sent"
    assert len(sendgrid.mails) == 1


def test_ordinary_traffic_costs_no_query(site):
    key, now, statements = with_history(site, busiest=100), time.now(), []
    with site.db.write() as conn:
        storm.watch(conn, {key: 25}, now)
        hooks.listen(conn, "before_cursor_execute", lambda *call: statements.append(call[2]))
        for _ in range(100):
            storm.watch(conn, {key: 5}, now)
    assert statements == []


def test_cancelling_what_was_planned_is_no_storm(site, clock):
    key = with_history(site)
    planned = site.post(key, *crowd(25), send_at="2999-01-01T00:00:00Z")
    site.ok("POST", "/cancellations", {"event": planned})
    site.drain("fan_out")
    clock.shift(storm.COUNT_LASTS)
    assert site.counts(site.send(key, someone())) == {"sent": 1} and braked(site) == []
