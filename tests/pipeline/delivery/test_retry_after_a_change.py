"""What a person did between a refused attempt and its retry applies to the retry."""

from datetime import timedelta

import pytest

from tests.caller import email, someone
from tests.fakes.sendgrid import refusal

pytestmark = pytest.mark.both_databases


def deliver(site):
    for job in ("fan_out", "email"):
        site.drain(job)


def merge(site, person, guest):
    site.ok("POST", f"/recipients/{person['id']}/merge", {"from": guest["id"]})


def test_a_message_that_is_in_flight_at_a_merge_is_not_retried_beside_its_twin(site, sendgrid, clock):
    eva, guest = someone(), someone()

    def react(mail):
        if mail.to == guest["email"]:
            merge(site, eva, guest)
            return refusal(503)
        return None

    sendgrid.react = react
    event = site.post(site.template(), eva, guest)
    deliver(site)
    clock.shift(timedelta(minutes=1))
    deliver(site)
    assert [mail.to for mail in sendgrid.mails] == [eva["email"]]
    assert sorted(site.states(event)) == [("sent", None), ("skipped", "duplicate")]


def test_a_digest_that_is_retried_leaves_out_what_was_refused_meanwhile_and_nothing_else(site, sendgrid, clock):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 1, "per": "1h"}]}})
    site.template(email("First"), "first")
    site.template(email("Wanted"), "wanted")
    site.template(email("Refused"), "refused", goal="paid")
    reasons = ("goal_reached", "muted", "opted_out", "duplicate", "untouched")
    people, eva = {reason: someone() for reason in reasons}, someone()
    site.ok("POST", "/topics/thread/members", {"recipients": [*people.values(), eva]})
    site.post("first", *people.values())
    deliver(site)
    site.post("wanted", *people.values())
    event = site.post("refused", topic="thread")
    deliver(site)
    clock.shift(timedelta(minutes=61))
    sendgrid.react = lambda mail: refusal(503)
    deliver(site)
    assert site.counts(event) == {"digested": 5, "sent": 1}

    site.ok("POST", "/goals", {"goal": "paid", "recipient": people["goal_reached"]["id"]})
    site.ok("PATCH", f"/recipients/{people['muted']['id']}/preferences", {"muted": {"thread": True}})
    site.ok("PATCH", f"/recipients/{people['opted_out']['id']}/preferences", {"choices": {"refused": {"email": False}}})
    site.ok("PATCH", f"/recipients/{people['untouched']['id']}/preferences", {"muted": {"another": True}})
    merge(site, eva, people["duplicate"])
    sendgrid.react = lambda mail: None
    sendgrid.mails.clear()
    clock.shift(timedelta(minutes=1))
    deliver(site)

    (whole,) = sendgrid.to(people["untouched"]["email"])
    assert "Wanted" in whole.text and "Refused" in whole.text
    others = [people[reason]["email"] for reason in reasons[:3]] + [eva["email"]]
    assert sorted((mail.to, mail.subject) for mail in sendgrid.mails if mail is not whole) == [
        (address, "Wanted") for address in sorted(others)
    ]
    assert sorted(reason for _, reason in site.states(event) if reason) == sorted(reasons[:4])
    site.assert_rollups_match_rows()
