import json

import pytest
from sqlalchemy import event as sql_event
from sqlalchemy import select

from pipeline.intake import fan_out
from pipeline.models.events import Event
from pipeline.privacy.export import export_person
from tests.caller import email, someone
from tests.fakes.sendgrid import told
from tests.pipeline.intake.timelines import deliver, follow_ups, outcomes, pass_days, send, timeline

FREE = [{"field": "recipient.attributes.plan", "op": "is", "value": "free"}]


def stored(site, event):
    with site.db.read() as conn:
        return conn.execute(select(Event).where(Event.id == event)).first()


def one_chunk(site):
    with site.db.write() as conn:
        now = fan_out.clock.now()
        due = fan_out.ready_to_fan_out(conn, site.service, fan_out.rows(conn, fan_out._DUE, {"now": now}), now)
        fan_out._fan_out_chunks(conn, fan_out._next_chunks(conn, due))


@pytest.mark.both_databases
def test_a_follow_up_goes_to_the_first_audience_as_people_are_that_day(site, sendgrid, clock):
    key, tips, offer = timeline(site, {"after": "3d", "unless": "opened"}, {"after": "7d", "if": FREE})
    clicker, scanned, upgrader, leaver, left_out = people = [someone(attributes={"plan": "free"}) for _ in range(5)]
    site.ok("POST", "/topics/new/members", {"recipients": people})
    event = send(site, key, topic="new", data={"n": 1}, **{"except": [left_out["id"]]})
    first, second = follow_ups(site, event)
    assert site.ok("GET", f"/events/{second}")["parent"] == event
    sent = {each["recipient"]: each for each in site.messages(event)}
    site.tell(sendgrid, told("click", sent[clicker["id"]]), told("open", sent[scanned["id"]], sg_machine_open=True))
    site.ok("POST", "/topics/new/members", {"recipients": [someone()]})
    site.ok("DELETE", f"/topics/new/members/{leaver['id']}")
    site.ok("PUT", f"/recipients/{upgrader['id']}", {"email": "new@example.com", "attributes": {"plan": "pro"}})
    # It has none of its own as a follow-up.
    site.template(email("Tips"), tips, follow_ups=[{"template": offer, "after": "1h"}])

    pass_days(site, clock, 2)
    assert site.messages(first) == []
    pass_days(site, clock, 1)
    everybody = {each["id"]: "sent" for each in people[:4]}
    assert outcomes(site, first) == everybody | {clicker["id"]: "engaged"}
    assert len(sendgrid.to("new@example.com")) == 1 and follow_ups(site, first) == []
    pass_days(site, clock, 4)
    assert outcomes(site, second) == everybody | {upgrader["id"]: "condition"}
    assert stored(site, second).data == {"n": 1}
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_cancelling_covers_follow_ups_and_counts_their_messages(site, clock):
    key, *_ = timeline(site, {"after": "1d"}, {"after": "2d"})
    begun, alone = send(site, key, someone(), someone(), cancel_key="trial"), send(site, key, someone())
    unmade = site.post(key, someone(), someone(), someone(), send_at="2999-01-01T00:00:00Z")
    assert site.ok("POST", "/cancellations", {"event": unmade}) == {"cancelled": 9, "too_late": 0}
    assert site.ok("POST", "/cancellations", {"event": follow_ups(site, alone)[0]})["cancelled"] == 1
    deliver(site)
    assert [site.counts(each) for each in follow_ups(site, unmade)] == [{"skipped": 3}] * 2
    pass_days(site, clock, 1)
    assert site.ok("POST", "/cancellations", {"cancel_key": "trial"}) == {"cancelled": 2, "too_late": 4}
    pass_days(site, clock, 1)
    assert [site.counts(each) for each in follow_ups(site, begun)] == [{"sent": 2}, {"skipped": 2}]
    page = site.staff("support").page(f"/admin/events/{begun}")
    assert page.count("for 2 people. Anything that had not gone was cancelled") == 1
    assert [site.counts(each) for each in follow_ups(site, alone)] == [{"skipped": 1}, {"sent": 1}]


def test_a_follow_up_waits_for_its_parents_whole_audience_and_a_merge_loses_nobody(site, monkeypatch):
    monkeypatch.setattr(fan_out, "CHUNK", 2)
    key, _ = timeline(site, {"after": "0s"})
    site.ok("PUT", "/recipients/a", {"email": "a@example.com"})
    event = site.post(key, *({"id": name, "email": f"{name}@example.com"} for name in "bcdef"))
    (later,) = follow_ups(site, event)
    while not site.messages(later):
        one_chunk(site)
    assert len(site.messages(event)) == 5 and set(outcomes(site, later)) == {"b", "c"}
    site.ok("POST", "/recipients/a/merge", {"from": "e"})
    site.ok("POST", "/recipients/f/merge", {"from": "b"})
    deliver(site)
    assert outcomes(site, later) == dict.fromkeys("acdf", "sent")


def test_a_follow_up_goes_by_its_templates_rules_of_that_day_and_never_with_secrets(site, clock):
    key, changed, secret = timeline(site, {"after": "1d"}, {"after": "1d"})
    other, _ = timeline(site, {"after": "1d"})
    event, other_event = (
        send(site, key, someone(), data={"code": "1"}),
        send(site, other, someone(), data={"code": "2"}),
    )
    site.template({"inapp": {"title": "Later", "body": "Hello"}}, changed)
    # Publishing refuses both, so this is what a race between two publishers would leave.
    with site.db.write() as conn:
        templates = Event.metadata.tables["templates"]
        conn.execute(templates.update().where(templates.c.key.in_((secret, other))).values(secret_fields=["code"]))
    pass_days(site, clock, 1)
    moved, *refused = *follow_ups(site, event), *follow_ups(site, other_event)
    assert [(each["channel"], each["status"]) for each in site.messages(moved)] == [("inapp", "delivered")]
    for each in refused:
        (message,) = site.messages(each)
        assert message["reason"] == "cancelled" and "secret" in message["detail"]
        assert stored(site, each).data.get("code") not in ("1", "2")


@pytest.mark.both_databases
def test_erasure_empties_what_waits_and_the_purge_keeps_a_parent_until_then(open_site, sendgrid, clock):
    site = open_site(**sendgrid.settings, retention="2d")
    key, later = timeline(site, {"after": "5d"})
    eva, jan = someone(), someone()
    hers = send(site, key, eva, data={"about": "her"})
    shared = send(site, key, eva, jan, data={"about": f"{eva['email']} and {jan['email']}"})
    (emptied,), (spared,) = follow_ups(site, hers), follow_ups(site, shared)
    exported = json.loads("".join(export_person(site.service, eva["id"], "tests")))
    assert [each["id"] for each in exported["planned_follow_ups"]] == [emptied, spared]
    site.ok("DELETE", f"/recipients/{eva['id']}")
    assert (stored(site, emptied).data, stored(site, spared).data) == ({}, {"about": f"[erased] and {jan['email']}"})
    pass_days(site, clock, 4)
    site.ok("PUT", f"/pauses/template:{later}", {})
    pass_days(site, clock, 1)
    pass_days(site, clock, 0.1)
    assert stored(site, shared) and not stored(site, hers)
    site.ok("DELETE", f"/pauses/template:{later}")
    site.work()
    assert (outcomes(site, emptied), outcomes(site, spared)) == ({}, {jan["id"]: "sent"})
    pass_days(site, clock, 1)
    assert not stored(site, shared)


def test_three_follow_ups_cost_a_call_one_more_statement(site):
    plain, (key, *_) = site.template(), timeline(site, *({"after": f"{days}d"} for days in (1, 2, 3)))
    eva, statements = someone(), []
    site.post(plain, eva), site.post(key, eva)
    sql_event.listen(site.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))
    site.post(plain, eva)
    without = len(statements)
    site.post(key, eva)
    assert len(statements) - without == without + 1


def test_a_follow_up_shares_its_first_messages_hold_discard_and_mute(site, sendgrid, clock):
    # Nobody has a phone, so the SMS is skipped before the pause is asked.
    both = email("First") | {"sms": {"body": "First"}}
    (key, later), (other, _) = timeline(site, {"after": "1h"}, english=both), timeline(site, {"after": "1h"})
    eva, jan, ota = someone(), someone(), someone()
    site.ok("POST", "/topics/thread/members", {"recipients": [jan, ota]})
    for each in (key, other):
        site.ok("PUT", f"/pauses/template:{each}")
    (discarded,), (released,) = (
        follow_ups(site, each) for each in (site.send(key, eva), send(site, other, topic="thread"))
    )
    site.ok("PATCH", f"/recipients/{ota['id']}/preferences", {"muted": {"thread": True}})
    pass_days(site, clock, 0.1)
    assert sendgrid.mails == [] and outcomes(site, released) == {jan["id"]: "queued", ota["id"]: "muted"}
    oncall = site.staff("oncall")
    oncall.submit("/admin/pauses/discard", scope=f"template:{key}", then_resume="on")
    site.ok("DELETE", f"/pauses/template:{other}")
    site.work()
    pass_days(site, clock, 0.01)
    assert (outcomes(site, discarded), outcomes(site, released)[jan["id"]]) == ({eva["id"]: "cancelled"}, "sent")

    (planned,) = follow_ups(site, send(site, key, jan))
    site.ok("PUT", f"/pauses/template:{later}")
    oncall.submit("/admin/pauses/discard", scope=f"template:{later}", then_resume="on", not_yet_due="on")
    site.drain("clear_held")
    pass_days(site, clock, 0.1)
    assert outcomes(site, planned) == {jan["id"]: "cancelled"}
