from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from pipeline.intake import fan_out
from pipeline.models.events import Event
from pipeline.models.recipients import Recipient
from tests.caller import email, someone


def stored(site):
    with site.db.read() as conn:
        return [conn.scalar(select(func.count()).select_from(model)) for model in (Event, Recipient)]


@pytest.mark.both_databases
def test_twenty_parallel_calls_with_one_key_make_one_event_and_one_recipient(site):
    body, key = {"template": site.template(), "to": [someone()]}, {"Idempotency-Key": "order-7"}
    with ThreadPoolExecutor(20) as pool:
        ids = set(pool.map(lambda _: site.ok("POST", "/events", body, key)["id"], range(20)))
    assert len(ids) == 1 and stored(site) == [1, 1]
    assert site.ok("POST", "/events", dict(reversed(body.items())), key)["id"] in ids
    assert site.api("POST", "/events", {"nonsense": 1}, key).status_code == 409


def test_a_refusal_does_not_use_up_its_idempotency_key(site):
    body, key = {"template": "later", "to": ["a"]}, {"Idempotency-Key": "k"}
    assert site.api("POST", "/events", body, key).status_code == 422
    site.template(key="later")
    assert site.api("POST", "/events", body, key).status_code == 202


def nested(levels):
    return {"amount": nested(levels - 1)} if levels else 1


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"data": {}}, 422, "data.amount"),
        ({"template": "other"}, 422, "template"),
        ({"to": None}, 422, "to"),
        ({"too": []}, 422, "too"),
        ({"to": [{"name": "Eva"}]}, 422, "to.0.id"),
        ({"to": [{"id": "a", "timezone": 1}]}, 422, "timezone"),
        ({"to": ["a" * 256]}, 422, "to.0"),
        ({"to": ["a"] * 10_001}, 422, "to: is over the limit of 10,000 items"),
        ({"send_at": "2027-01-01T08:00:00"}, 422, "send_at"),
        ({"send_at": "9999-12-31T23:59:59-12:00"}, 422, "send_at"),
        ({"data": {"amount": "a\0"}}, 422, "data.amount"),
        ({"data": nested(33)}, 422, "32 levels"),
        ({"data": {"amount": "x" * 256 * 1024}}, 413, "256 KB"),
        ({"data": {"amount": "x" * 5 * 2**20}}, 413, "5 MB"),
    ],
)
def test_a_bad_call_names_its_field_and_stores_nothing(site, change, status, named):
    key = site.template(email("{{ data.amount }}"), sample={"amount": 1})
    reply = site.api("POST", "/events", {"template": key, "to": [someone()], "data": {"amount": 1}} | change)
    assert (reply.status_code, set(reply.json)) == (status, {"code", "message", "detail"})
    assert named in reply.json["message"] and stored(site) == [0, 0]


def test_a_call_at_the_limits_is_accepted(site):
    site.post(site.template(), *range(10_000), data=nested(32))
    assert stored(site) == [1, 10_000]


@pytest.mark.parametrize("body", [b"{nope", b'{"a": NaN}', b'{"a": "\\ud800"}', b"\xff"])
def test_what_is_not_json_is_a_400(site, body):
    assert site.api("POST", "/events", body).status_code == 400


@pytest.mark.both_databases
def test_the_audience_is_to_and_topic_without_except_and_each_once(site, monkeypatch):
    people = [someone() for _ in range(1100)]
    site.ok("POST", "/topics/post/7/members", {"recipients": people[:1050]})
    site.ok("DELETE", f"/topics/post/7/members/{people[1]['id']}")
    event = site.post(site.template(), *people[1000:], topic="post/7", **{"except": [people[0]["id"], "stranger"]})

    add_messages, calls = fan_out.add_messages, []

    def dies_in_the_second_chunk(conn, messages):
        add_messages(conn, messages)
        calls.append(len(messages))
        if len(calls) == 2:
            raise SystemExit

    monkeypatch.setattr(fan_out, "add_messages", dies_in_the_second_chunk)
    with pytest.raises(SystemExit):
        site.drain("fan_out")
    assert site.counts(event) == {"waiting": calls[0]}
    site.drain("fan_out")
    assert site.counts(event) == {"waiting": 1098} and site.ok("GET", f"/events/{event}")["audience"] == 1098


def test_each_event_goes_where_it_was_addressed(site, sendgrid):
    site.post(site.template(email("Your address changed")), {"id": 7, "email": "old@example.com"})
    site.send(site.template(email("Verify")), {"id": "7", "email": "new@example.com"})
    sent = {mail.subject: mail.to for mail in sendgrid.mails}
    assert sent == {"Your address changed": "old@example.com", "Verify": "new@example.com"}


def test_an_unusable_address_skips_its_message_and_replaces_no_usable_one(site):
    key, eva = site.template(), someone()
    site.send(key, eva)
    assert site.outcome(key, eva | {"email": "not an address"})["reason"] == "invalid_address"
    assert site.ok("GET", f"/recipients/{eva['id']}")["email"] == eva["email"]
    assert site.api("PUT", f"/recipients/{eva['id']}", {"email": "not an address"}).status_code == 422
    assert site.outcome(key, "nobody")["reason"] == "no_address"


def test_fields_left_out_are_kept_and_null_clears(site):
    site.ok("PUT", "/recipients/org/1", {"name": "Eva", "phone": "+420 601 123 456", "timezone": "europe/prague"})
    eva = site.ok("PUT", "/recipients/org/1", {"name": None})
    assert (eva["id"], eva["name"], eva["phone"], eva["timezone"]) == ("org/1", None, "+420601123456", "Europe/Prague")


def test_a_scheduled_event_reads_its_topic_when_it_is_due(site, clock):
    event = site.send(site.template(), topic="news", send_at=(datetime.now(UTC) + timedelta(hours=1)).isoformat())
    site.ok("POST", "/topics/news/members", {"recipients": [someone()]})
    assert not site.ok("GET", f"/events/{event}")["done"]
    clock.shift(timedelta(hours=1))
    site.work()
    assert site.counts(event) == {"sent": 1}


@pytest.mark.both_databases
def test_lists_page_without_gaps(site):
    event = site.send(site.template(), *range(7))
    seen, cursor = [], ""
    while cursor is not None:
        page = site.ok("GET", f"/messages?limit=3&cursor={cursor}")
        seen, cursor = seen + page["items"], page["next"]
    assert seen == site.messages(event)[::-1] and len(seen) == 7
    assert site.api("GET", "/messages?cursor=nonsense").status_code == 422
