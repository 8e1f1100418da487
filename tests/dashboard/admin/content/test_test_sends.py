import re
from datetime import timedelta

import pytest
from sqlalchemy import func, select, update

from dashboard.staff.models import Staff
from pipeline.authoring import allowance
from pipeline.models.inbox import InboxItem
from pipeline.models.messages import Message
from tests.caller import email
from tests.editor import Editor

PHONE = "+420601123456"
NOTICE = {"title": "Order {{ data.n }}", "body": "On its way"}
CONTENT = email() | {"sms": {"body": "Order {{ data.n }}"}, "push": NOTICE, "inapp": NOTICE}


def code_in(text):
    return re.search(r"\d{6}", text)[0]


def verify(editor, channel, text):
    (own,) = editor.destination(channel, "PUT", code=code_in(text)).json["verified"]
    return own["id"]


def inbox(site):
    with site.db.read() as conn:
        return conn.execute(select(InboxItem.recipient_id, InboxItem.title, InboxItem.body)).all()


@pytest.mark.both_databases
def test_a_test_goes_out_on_every_channel_once_its_destination_is_verified(open_site, sendgrid, twilio, webpush):
    site = open_site(**sendgrid.settings | twilio.settings | webpush.settings)
    editor = Editor(site, site.draft(CONTENT, sample={"n": 7}))
    site.ok("PUT", "/recipients/me", {"name": "Eva"})

    asked = editor.destination("sms", "POST", address="+420 601 123 456").json
    assert (asked["verified"], asked["awaiting_code"]) == ([], "Phone …456")
    assert editor.test(PHONE, "sms").status_code == 403
    phone = verify(editor, "sms", twilio.texts[0]["Body"])
    assert "through Twilio" in editor.test(phone, "sms").json["message"]
    assert (twilio.texts[1]["To"], twilio.texts[1]["Body"]) == (PHONE, "Order 7")

    editor.destination("push", "POST", device=webpush.device("laptop"))
    editor.test(verify(editor, "push", webpush.pushes[0].body), "push")
    assert (webpush.pushes[1].to, webpush.pushes[1].title) == ("laptop", "Order 7")

    editor.destination("inapp", "POST", address="me")
    bell = verify(editor, "inapp", inbox(site)[0].body)
    for _ in range(2):
        assert editor.test(bell, "inapp").status_code == 200
    assert inbox(site) == [("me", "Order 7", "On its way")]

    assert editor.test("editor@example.com", "inapp").status_code == editor.test(phone, "push").status_code == 403
    assert not sendgrid.mails
    with site.db.read() as conn:
        assert conn.scalar(select(func.count()).select_from(Message)) == 0

    site.ok("DELETE", "/recipients/me")
    site.work()
    site.ok("PUT", "/recipients/me", {"name": "The next to get this id"})
    assert "is gone" in editor.test(bell, "inapp").json["message"] and not inbox(site)

    admin = Editor(site, editor.key, "admin")
    assert admin.test(phone, "sms").status_code == 200
    with site.db.write() as conn:
        conn.execute(update(Staff).where(Staff.email == "editor@example.com").values(active=False))
    assert admin.test(phone, "sms").status_code == 403


def test_a_code_cannot_be_guessed_kept_or_sent_without_end(open_site, twilio, clock):
    site = open_site(**twilio.settings)
    editor = Editor(site, site.draft(CONTENT))

    def new_code():
        editor.destination("sms", "POST", address=PHONE)
        return code_in(twilio.texts[-1]["Body"])

    def enter(code, who=editor):
        return who.destination("sms", "PUT", code=code).json.get("message")

    code = new_code()
    assert "no longer valid" in enter(code, Editor(site, editor.key, "admin"))
    assert {enter("wrong") for _ in range(5)} == {"That is not the code that was sent."}
    assert "no longer valid: each is good for 10 minutes and 5 tries" in enter(code)
    code = new_code()
    clock.shift(timedelta(minutes=11))
    assert "no longer valid" in enter(code)
    for _ in range(6):
        new_code()
    assert len(twilio.texts) == 6
    assert "country code" in editor.destination("sms", "POST", address="601").json["message"]


def test_each_member_of_staff_has_so_many_tests_an_hour(site, sendgrid, clock, monkeypatch):
    monkeypatch.setattr(allowance, "TESTS_AN_HOUR", 2)
    editor = Editor(site, site.draft(email()))
    *_, refused = [editor.test("editor@example.com") for _ in range(3)]
    assert "2 tests within an hour" in refused.json["message"] and len(sendgrid.mails) == 2
    assert Editor(site, editor.key, "admin").test("editor@example.com").status_code == 200
    clock.shift(timedelta(minutes=61))
    assert editor.test("editor@example.com").status_code == 200


def test_asking_for_an_inbox_does_not_tell_who_exists(site):
    editor = Editor(site, site.draft(CONTENT))
    site.ok("PUT", "/recipients/known", {"name": "Eva"})
    known, unknown = (editor.destination("inapp", "POST", address=each).json for each in ("known", "unknown"))
    assert known == unknown and not inbox(site)
