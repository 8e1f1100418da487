from datetime import UTC, datetime, timedelta

import pytest

from pipeline.broadcasts import audience
from pipeline.recipients import segments
from tests.caller import email, someone
from tests.dashboard.admin.audience.test_broadcasts import NEW, ORDER, broadcast, review
from tests.pipeline.recipients.test_segments import where
from tests.pipeline.support.pages import person_url, words

SAMPLE = {"url": "https://example.com/sample"}


def test_the_review_of_a_segment_counts_those_who_then_get_it(site, sendgrid, monkeypatch, clock):
    rule = {"channel": "email", "if": [*where("vip", True, "is_not"), {"field": "data.url", "op": "exists"}]}
    site.template(email("News", "{{ data.url }}"), "news", sample=SAMPLE, channels=[rule])
    german = {"country": "DE"}
    people = [
        someone(id="a", email="shared@example.com", attributes=german),
        someone(id="b", email="family@example.com", attributes=german | {"owes": "1 200"}, name="Debtor"),
        someone(id="c", email="work@example.com"),
        someone(id="d", attributes=german | {"vip": "Ano"}),
        *(
            someone(id=f"e{name}", email=f"{name}@example.com", attributes=german)
            for name in ("shared", "family", "work")
        ),
    ]
    site.ok("POST", "/topics/all/members", {"recipients": people})
    site.ok("PUT", "/topics/de", {"name": "Germany", "where": where("country", "de")})
    site.ok("PUT", "/topics/owing", {"name": "Owing", "where": where("owes", 0, "more_than")})
    editor, order = site.staff("editor"), {"topic": "de", "except_topic": "owing"}
    assert "Germany (6 members)" in editor.page(NEW)
    assert "would leave out everybody" in editor.fill(NEW, **ORDER | order | {"topic": "owing"}).text
    expected = ("3 of the 6 members of Germany", "In Owing 1 Debtor", "Left out: 3", "whose country is “de”")
    assert [each for each in expected if each not in words(editor.page(review(editor, **order)))] == []

    monkeypatch.setattr(audience, "COUNTED_AT_ONCE", 2)
    monkeypatch.setattr(segments, "PAGE", 2)
    step = review(editor, **order)
    assert "Counting: 0 of about 6 members" in words(editor.page(step))
    site.work()
    assert [each for each in expected if each not in words(editor.page(step))] == []

    path, event = broadcast(editor, **order)
    assert "0 of about 6 messages done" in words(editor.page(path))
    assert "leaves it out" in editor.fill("/admin/segments/edit?key=owing", "/delete").text
    site.work()
    clock.shift(timedelta(seconds=2))
    site.work()
    outcomes = {each["recipient"]: each["reason"] or each["status"] for each in site.messages(event)}
    assert outcomes == dict.fromkeys(("a", "efamily", "ework"), "sent") | {"d": "condition", "eshared": "duplicate"}
    support = site.staff("support")
    for person, why in (("b", "It left out “Owing”, which they are in"), ("c", "“Germany”, which they do not fit")):
        page = words(support.page(person_url(person, template="news")))
        assert why in page and "only under certain conditions" in page and "was requested for" not in page


@pytest.mark.both_databases
def test_each_gets_it_and_its_follow_up_on_their_own_clock(site, sendgrid, clock):
    clock.move_to(datetime(2027, 3, 27, 6, tzinfo=UTC))
    tips = site.template(email("Tips"), sample=SAMPLE)
    site.template(
        email("News", "{{ data.url }}"), "news", sample=SAMPLE, follow_ups=[{"template": tips, "after": "1d"}]
    )
    zones = {"tokyo": "Asia/Tokyo", "unknown": None, "york": "America/New_York"}
    site.ok("POST", "/topics/all/members", {"recipients": [someone(id=id, timezone=zones[id]) for id in zones]})
    editor, local = site.staff("editor"), {"when": "local", "time": "2027-03-27T09:00", "timezone": "Europe/Prague"}
    page = words(editor.page(review(editor, **local)))
    assert "unsubscribes from this template still gets" in page
    assert "1 person has no time zone" in page and "For 1 person that time has passed" in page
    path, event = broadcast(editor, **local | {"time": "2027-04-01T12:00"})
    assert "Thursday 1 April 2027, 12:00 on each person’s own clock" in words(editor.page(path))
    asked = words(site.staff("support").page(person_url("york", template="news")))
    assert "set to go out on April 1, 2027 (12:00 PM)" in asked
    editor.fill(path, "/reschedule", time=local["time"])
    events = [event, site.ok("GET", f"/events/{event}")["follow_ups"][0]["event"]]

    def sent_by(day, hour, minute):
        clock.move_to(datetime(2027, 3, day, hour, minute, tzinfo=UTC))
        site.work()
        return [site.counts(each).get("sent", 0) for each in events]

    assert [sent_by(27, *at) for at in ((7, 59), (8, 0), (12, 59), (13, 0))] == [[1, 0], [2, 0], [2, 0], [3, 0]]
    # Prague's clocks go forward that night.
    assert [sent_by(28, *at) for at in ((6, 59), (7, 0), (13, 0))] == [[3, 1], [3, 2], [3, 3]]
