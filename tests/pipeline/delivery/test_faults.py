"""One row that Zvonek cannot handle is put off, then fails with the cause, and the rest go."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from pipeline.delivery import claim, content, record
from pipeline.delivery.digests import closing
from pipeline.intake import fan_out
from pipeline.models.events import Event
from pipeline.models.messages import Message
from pipeline.models.recipients import Recipient
from pipeline.tracking import receipts
from tests.caller import email, someone
from tests.fakes.sendgrid import told
from tests.pipeline.delivery.test_digests import digesting, later

CODE = "123456"
NOTICE = {"inapp": {"title": "Hello", "body": "There"}}
PUT_OFF, FAILED = ("waiting", "retry"), ("failed", "internal_error")


@pytest.fixture
def site(open_site, sendgrid):
    return open_site(**sendgrid.settings, retry_delays="1m")


def break_for(monkeypatch, owner, name, is_ours):
    real = getattr(owner, name)

    def broken(*arguments):
        if is_ours(*arguments):
            raise LookupError(f"the code is {CODE}")
        return real(*arguments)

    monkeypatch.setattr(owner, name, broken)


def by_person(site, event):
    return {message["recipient"]: message for message in site.messages(event)}


def state(message):
    return message["status"], message["reason"]


@pytest.mark.both_databases
def test_damaged_quiet_hours_stop_only_their_own_messages(site, sendgrid, clock):
    key, people = site.template(email() | NOTICE), [someone() for _ in range(5)]
    event = site.post(key, *people)
    with site.db.write() as conn:
        conn.execute(update(Recipient).filter_by(id=people[2]["id"]).values(preferences={"quiet_hours": {"to": "x"}}))
    site.work()
    assert site.counts(event) == {"sent": 4, "delivered": 4, "waiting": 2}
    later(site, clock, minutes=2)
    theirs = [message for message in site.messages(event) if message["recipient"] == people[2]["id"]]
    assert [state(message) for message in theirs] == [FAILED] * 2
    assert "KeyError in schedule.py" in theirs[0]["detail"]
    assert len(sendgrid.attempts) == 4
    site.assert_rollups_match_rows()


def test_a_fault_that_passes_costs_only_time_and_its_text_is_kept_nowhere(site, clock, monkeypatch, caplog):
    eva = someone()
    with monkeypatch.context() as patch:
        break_for(patch, claim, "decide", lambda context, now: context.message.recipient_id == eva["id"])
        event = site.send(site.template(), eva, someone())
    message = by_person(site, event)[eva["id"]]
    assert state(message) == PUT_OFF and "LookupError" in message["detail"]
    assert CODE not in message["detail"] + caplog.text
    later(site, clock, minutes=2)
    assert site.counts(event) == {"sent": 2}


@pytest.mark.both_databases
def test_a_row_that_cannot_even_be_changed_gets_out_of_the_way(site):
    event = site.post(site.template(), eva := someone(), someone())
    site.drain("fan_out")
    with site.db.write() as conn:
        conn.execute(update(Message).filter_by(recipient_id=eva["id"]).values(history=7, recipient_id=None))
    site.work()
    assert site.counts(event) == {"sent": 1, "waiting": 1}


def test_an_inbox_item_that_cannot_be_rendered(site, clock, monkeypatch):
    break_for(monkeypatch, content.RenderInput, "render", lambda script: script.variables["recipient"]["name"] == "Bad")
    event = site.send(site.template(NOTICE), someone(name="Bad"), someone())
    assert sorted(site.states(event)) == [("delivered", None), PUT_OFF]
    later(site, clock, minutes=2)
    assert site.counts(event) == {"delivered": 1, "failed": 1}


@pytest.mark.both_databases
def test_an_event_with_a_damaged_plan(site, clock):
    key = site.template()
    bad, good = site.post(key, someone(), someone()), site.post(key, someone())
    with site.db.write() as conn:
        conn.execute(update(Event).filter_by(id=bad).values(plan={"channels": 7}))
    site.work()
    assert (site.states(bad), site.counts(good)) == ([], {"sent": 1})
    later(site, clock, minutes=2)
    assert site.states(bad) == [FAILED] * 2 and "ValidationError" in site.messages(bad)[0]["detail"]
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_one_person_for_whom_the_fan_out_raises(site, monkeypatch):
    break_for(monkeypatch, fan_out, "_destinations", lambda channel, person, *_: person.id == "bad")
    event = site.send(site.template(), someone(), bad := someone(id="bad"), someone())
    assert site.counts(event) == {"sent": 2, "failed": 1}
    assert state(by_person(site, event)[bad["id"]]) == FAILED
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_a_member_at_fault_leaves_its_digest(site, sendgrid, clock, monkeypatch):
    key, eva = digesting(site), someone()
    events = [site.send(key, eva, data={"n": n}) for n in range(3)]
    for owner in (closing, claim):
        break_for(monkeypatch, owner, "decide", lambda context, *_: context.message.event_id == events[1])
    later(site, clock, minutes=5)
    assert [mail.html for mail in sendgrid.mails] == ["[0][2]"] and site.states(events[1]) == [PUT_OFF]
    later(site, clock, minutes=2)
    assert site.states(events[1]) == [FAILED]
    site.assert_rollups_match_rows()


def test_a_digest_that_cannot_be_closed_takes_only_its_own_members_along(site, sendgrid, clock, monkeypatch):
    key, people = digesting(site), [someone(name="Bad"), someone()]
    events = [site.send(key, *people, data={"n": n}) for n in range(2)]
    break_for(monkeypatch, closing.Tally, "closed", lambda tally, _: tally.digest.recipient.name == "Bad")
    later(site, clock, minutes=5)
    assert [mail.to for mail in sendgrid.mails] == [people[1]["email"]]
    later(site, clock, minutes=2)
    assert sorted(site.states(events[0])) == [("digested", None), FAILED]
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_an_answer_that_cannot_be_recorded_is_not_sent_again(site, sendgrid, clock, monkeypatch):
    eva = someone()
    break_for(monkeypatch, record, "_outcome", lambda message, *_: message.recipient_id == eva["id"])
    event = site.send(site.template(), someone(), eva, someone())
    later(site, clock, hours=1)
    assert site.counts(event) == {"sent": 3} and len(sendgrid.attempts) == 3
    assert "recording the provider's answer" in by_person(site, event)[eva["id"]]["detail"]
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
@pytest.mark.parametrize(("news", "in_the_end"), [("delivered", 204), ("spamreport", 503)])
def test_a_receipt_at_fault_is_asked_for_again_and_a_no_for_ever(site, sendgrid, clock, monkeypatch, news, in_the_end):
    event = site.send(site.template(), someone(), someone())
    bad, good = site.messages(event)
    break_for(monkeypatch, receipts, "_folded", lambda message, *_: message.id == bad["id"])
    batch = [told(news, bad), told("delivered", good)]

    def call():
        body, headers = sendgrid.signed(batch)
        return site.app.test_client().post("/webhooks/sendgrid", data=body, headers=headers).status_code

    assert call() == 503 and site.counts(event) == {"sent": 1, "delivered": 1}
    clock.shift(timedelta(hours=2))
    assert call() == in_the_end
    assert site.staff("support").page(f"/admin/messages/{bad['id']}").count("applying a receipt (LookupError") == 1
