from datetime import timedelta
from html import unescape

import pytest

from pipeline.broadcasts import sending
from pipeline.intake.events import IdempotencyKey
from templates_store.base.errors import Invalid
from tests.caller import email, someone
from tests.pipeline.intake.timelines import follow_ups, pass_days, timeline


def test_a_broadcasts_follow_ups_obey_the_rules_for_broadcasts(site, sendgrid, clock):
    key, tips, offer = timeline(site, {"after": "1d"}, {"after": "9d"}, sample={"word": "x"})
    needy = {"english": email("Later {{ data.word }}"), "key": tips, "sample": {"word": "x"}}
    site.template(**needy)
    eva, leaver = someone(), someone()
    site.ok("POST", "/topics/all/members", {"recipients": [eva, someone(email=eva["email"]), leaver]})

    def start(data):
        order = sending.BroadcastRequest("News", key, "all", data, "UTC")
        return sending.start(site.service, order, "tests", IdempotencyKey("once", data))

    with pytest.raises(Invalid, match="needs this field"):
        start({})
    event = start({"word": "wrong"})
    first, second = follow_ups(site, event)
    with site.db.write() as conn:
        sending.pause(conn, event, "tests")
        seen = sending.get_broadcast_event(conn, event)
    sending.correct(site.service, seen, {"word": "right"}, "tests")
    site.template(**needy, mandatory=True)
    site.ok("PATCH", f"/recipients/{leaver['id']}/preferences", {"choices": {"*": {"email": False}}})
    pass_days(site, clock, 1)
    assert site.messages(first) == []
    editor, page = site.staff("editor"), f"/admin/broadcasts/{event}"
    editor.submit(f"{page}/resume")
    clock.shift(timedelta(minutes=2))
    site.work()
    clock.shift(timedelta(seconds=2))
    site.work()
    assert [mail.subject for mail in sendgrid.mails if "Later" in mail.subject] == ["Later right"]
    assert sorted(reason or status for status, reason in site.states(first)) == ["duplicate", "opted_out", "sent"]

    assert f"After 9 days: {offer}" in " ".join(unescape(editor.page(page)).replace("<strong>", "").split())
    # Its messages are made, and can still be stopped for as long as they wait.
    clock.shift(timedelta(days=8))
    site.drain("fan_out")
    assert "Stopped 3 messages" in site.staff("editor").fill(page, "/cancel-follow-ups").text
    site.work()
    assert site.counts(second) == {"skipped": 3}
