import random
from datetime import timedelta

import pytest
from sqlalchemy import select

from pipeline.imports.exports import export_recipients
from pipeline.intake import fan_out
from pipeline.intake.planned import events_to_come
from pipeline.models.events import Event
from pipeline.recipients import profiles, segments
from templates_store.base.orm import row
from tests.pipeline.support.pages import person_url, tables_holding, words


def where(name, value, op="is"):
    return [{"field": f"recipient.attributes.{name}", "op": op, "value": value}]


def add_people(site, count, attributes):
    people = [{"id": f"p{n:03}", "email": f"p{n}@example.com", "attributes": attributes(n)} for n in range(count)]
    site.ok("POST", "/topics/all/members", {"recipients": people})


def reached(site, event):
    return sorted(int(each["recipient"][1:]) for each in site.messages(event))


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(segments, "PAGE", 4)
    monkeypatch.setattr(segments, "MOST_READ", 8)
    monkeypatch.setattr(fan_out, "MOST_READ", 8)
    monkeypatch.setattr(fan_out, "CHUNK", 3)


@pytest.mark.both_databases
def test_a_fan_out_reaches_whoever_fits_then_in_bounded_steps(site, small_steps, clock):
    fitting = [0, 1, 2, 3, 4, 31, 39]
    add_people(site, 40, lambda n: {"orders": "1 290,50" if n in fitting else {"odd": n}, "even": n % 2 == 0})
    made = site.ok("PUT", "/topics/big", {"name": "Big", "where": where("orders", 1000, "more_than")})
    assert (made["count"], made["exact"]) == (7, True)
    key = site.template()
    plain = site.post(key, "p020", "p031", topic="big", **{"except": ["p001"]})
    narrowed = site.post(key, "p020", "p021", topic="big", where=where("even", "Ano"))
    by_data = site.post(key, topic="all", where=[{"field": "data.go", "op": "is", "value": True}], data={"go": False})
    site.ok("PUT", "/recipients/p039", {"attributes": {}})
    with site.db.read() as conn:
        chunk = fan_out.next_chunk(conn, row(conn, select(Event).where(Event.id == plain)), "p004")
        assert (chunk.pinned, chunk.cursor, chunk.last) == ({}, "p012", False)
        to_come = {n: [each.id for each in events_to_come(conn, f"p{n:03}")] for n in (1, 2, 3, 21)}
    assert to_come == {1: [], 2: [plain, narrowed], 3: [plain], 21: []}
    site.work()
    assert [reached(site, each) for each in (plain, narrowed, by_data)] == [[0, 2, 3, 4, 20, 31], [0, 2, 4, 20], []]
    assert [each[0] for each in export_recipients(site.db, "tests", "big")][1:] == [f"p{n:03}" for n in fitting[:-1]]


@pytest.mark.both_databases
def test_a_cancellation_counts_those_who_fit_with_their_follow_ups(site, small_steps, clock):
    add_people(site, 20, lambda n: {"n": n})
    site.ok("PUT", "/topics/late", {"where": where("n", 12, "more_than")})
    key = site.template(follow_ups=[{"template": site.template(), "after": "1d"}])
    to_segment, narrowed = site.post(key, topic="late"), site.post(key, topic="all", where=where("n", 2, "less_than"))
    assert [site.ok("POST", "/cancellations", {"event": each})["cancelled"] for each in (to_segment, narrowed)] == [
        14,
        4,
    ]
    clock.shift(timedelta(minutes=2))
    site.work()
    assert site.counts(to_segment) == {"skipped": 7}


def test_a_segment_takes_no_members_and_a_list_no_condition(site):
    add_people(site, 3, lambda n: {"country": "DE" if n else "CZ"})
    site.ok("PUT", "/topics/de", {"name": "Germany", "where": where("country", "de")})
    assert site.ok("PUT", "/topics/de", {"name": "DE"})["where"] == where("country", "de")
    assert site.ok("GET", "/topics/all") == {"key": "all", "name": None, "where": None, "count": 3, "exact": True}
    refusals = [
        ("POST", "/topics/de/members", {"recipients": ["new"]}, 409, "is a segment"),
        ("DELETE", "/topics/de/members/p001", None, 409, "is a segment"),
        ("PUT", "/topics/all", {"where": []}, 409, "has members"),
        ("PUT", "/topics/x", {"where": where("contry", "DE")}, 422, "did you mean `recipient.attributes.country`?"),
        ("PUT", "/topics/x", {"where": [{"field": "data.a", "op": "exists"}]}, 422, "a segment has no event"),
        ("GET", "/topics/x", None, 404, "no topic"),
        ("GET", "/recipients/new", None, 404, "no recipient"),
    ]
    for method, path, body, status, text in refusals:
        answer = site.api(method, path, body)
        assert (answer.status_code, text in answer.json["message"]) == (status, True), path
    sender = {"Authorization": f"Bearer {site.new_key('send', 'read')}"}
    assert site.api("PUT", "/topics/de", {"where": []}, sender).status_code == 403
    misspelt = [*where("contry", "DE"), *where("country", "DE"), *where("new", 1)]
    misspelt += [{"field": f"data.{name}", "op": "exists"} for name in ("order.totl", "order.total", "order.note")]
    call = {"template": site.template(), "to": ["p001"], "where": misspelt, "data": {"order": {"total": 1}}}
    assert [each.partition("did you mean ")[2] for each in site.ok("POST", "/events", call)["warnings"]] == [
        "`recipient.attributes.country`?",
        "`data.order.total`?",
    ]
    bodies = [{"where": where("not_sent_yet", 1)}, {"where": []}, {"where": None}]
    assert [site.ok("PUT", "/topics/x", body)["count"] for body in bodies] == [0, 3, 0]


@pytest.mark.both_databases
def test_somebody_whom_where_left_out_is_explained_to_support_and_erased_from_the_event(site):
    add_people(site, 3, lambda n: {"n": n})
    key, support = site.template(name="Offer"), site.staff("support")
    site.send(key, "p000")
    site.send(key, "p000", "p001", "p002", where=where("n", 1), **{"except": ["p002"]})
    pages = [words(support.page(person_url(f"p00{n}", template=key))) for n in range(3)]
    assert ["not in the audience of “Offer”" in each for each in pages] == [True, False, False]
    expected = ("only if n is 1, which does not hold", "They got no message", "A newer one went only to people who")
    assert [each for each in expected if each not in pages[0]] == []
    assert "no record that it was requested" not in pages[0] and "set to go" not in " ".join(pages)
    assert site.ok("GET", "/recipients/p000/export")["planned_events"] == []
    site.send(key, "p002", where=where("n", 1), data={"diagnosis": "measles"})
    site.ok("DELETE", "/recipients/p002")
    assert not tables_holding(site, "measles", "p002")


def test_an_erased_address_leaves_conditions(site):
    add_people(site, 2, lambda n: {})
    but_one = [{"field": "recipient.email", "op": "is_not", "value": "p0@example.com"}]
    site.ok("PUT", "/topics/others", {"where": but_one})
    site.ok("DELETE", "/recipients/p000")
    assert "p0@" not in site.api("GET", "/topics/others").text


def test_an_estimate_is_near_and_says_that_it_is_one(site, monkeypatch):
    numbers = random.Random(1)
    monkeypatch.setattr(profiles.secrets, "token_hex", lambda size: numbers.randbytes(size).hex())
    add_people(site, 999, lambda n: {"since": ["28.3.2026", "01/02/2026", "1.1.2020"][n % 3]})
    monkeypatch.setattr(segments, "PAGE", 100)
    monkeypatch.setattr(segments, "SAMPLE", 400)
    condition = where("since", "2026-01-01", "after")
    answer = site.ok("PUT", "/topics/new?estimate=true", {"where": condition})
    assert not answer["exact"] and 280 <= answer["count"] <= 390 and site.ok("GET", "/topics/new")["count"] == 333
    with site.db.read() as conn:
        (count,) = segments.estimate(conn, [condition])
    assert 280 <= count.unreadable["recipient.attributes.since", "date"] <= 390
