from datetime import UTC, datetime, timedelta

import pytest

from pipeline.rules import rules
from tests.caller import email, someone
from tests.pipeline.support.pages import person_url, words


def set_caps(site, *caps):
    site.ok(
        "PATCH",
        "/policy",
        {"caps": {"email": [dict(zip(("count", "per", "overflow"), each, strict=True)) for each in caps]}},
    )


@pytest.mark.both_databases
def test_what_waits_under_a_cap_goes_in_order_and_sleeps_until_its_turn(site, sendgrid, clock, monkeypatch):
    clock.move_to(start := datetime(2031, 3, 4, 12, tzinfo=UTC))
    key, eva = site.template(email("{{ data.n }}"), sample={"n": 0}, expires_after="30m"), someone()
    set_caps(site, (2, "1h", "wait"))
    monkeypatch.setattr(rules, "LONGEST_LINE", 5)
    events = [site.post(key, eva, data={"n": n}) for n in range(8)]
    site.work()

    def turns():
        waiting = [each for event in events for each in site.messages(event) if each["status"] == "waiting"]
        return [round((datetime.fromisoformat(each["due_at"]) - start) / timedelta(hours=1), 1) for each in waiting]

    def pass_time(**length):
        clock.shift(timedelta(**length))
        for _ in range(4):
            site.drain("email")
            clock.shift(timedelta(seconds=2))

    assert turns() == [1, 1, 2, 2, 3] and site.states(events[7]) == [("skipped", "cap")]
    last = site.messages(events[6])
    pass_time(hours=1)
    assert turns() == [2, 2, 3] and site.messages(events[6]) == last
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"quiet_hours": {"from": "14:45", "to": "18:00"}})
    events.append(site.send(key, eva, data={"n": 8}))
    assert turns() == [2, 2, 3, 6]
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"quiet_hours": None})
    site.work()
    assert turns() == [2, 2, 3, 3]
    site.ok("POST", "/topics/post/members", {"recipients": [eva]})
    events += [site.send(key, topic="post", data={"n": 9})]
    site.ok("POST", "/cancellations", {"event": events[4]})
    site.work()
    assert turns() == [2, 2, 3, 3]
    events += [site.send(key, eva, data={"n": "a"})]
    site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"muted": {"post": True}})
    site.work(), site.work()
    assert turns() == [2, 2, 3, 3] and site.states(events[9]) == [("skipped", "muted")]
    set_caps(site, (9, "1h", "wait"))
    site.work()
    pass_time(seconds=2)
    subjects = [mail.subject for mail in sendgrid.mails]
    assert sorted(subjects[:2]) + subjects[2:] == list("0123568a")


def test_a_cap_that_skips_spares_digests_and_the_what_if_shows_each_choice(site, sendgrid, clock):
    key, eva, admin = site.template(), someone(), site.staff("admin")
    collected = site.template(channels=[{"channel": "email", "digest": {"window": "5m"}}])
    admin.fill("/admin/policy/", "/email", count="1", per="1h", overflow="skip", save="yes")
    assert site.ok("GET", "/policy")["caps"] == {"email": [{"count": 1, "per": "1h", "overflow": "skip"}]}
    assert [site.outcome(key, eva)["reason"] for _ in range(4)] == [None, "cap", "cap", "cap"]
    assert site.ok("POST", "/explain", {"template": key, "recipient": eva["id"]})["items"][0]["verdict"] == "skip"
    said = words(admin.page(person_url(eva["id"], template=key)))
    assert "It is left out" in said and "so we left it out" in said and "goes later" not in said

    trial = words(admin.fill("/admin/policy/", "/email", count="2", per="1h", overflow="wait").text)
    assert "goes as one digest: 2 of 4 messages would have gone later, in 1 digest." in trial
    assert "waits its turn (your choice): 2 of 4 messages would have gone later, one by one, after up to " in trial
    assert "is skipped: 2 of 4 messages would have been left out" in trial

    members = [site.send(collected, eva) for _ in range(2)]
    for minutes, status in ((6, "waiting"), (55, "digested")):
        clock.shift(timedelta(minutes=minutes))
        site.work()
        assert [site.states(each)[0][0] for each in members] == [status] * 2
