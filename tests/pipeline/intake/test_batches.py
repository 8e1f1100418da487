from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event, exc, func, select

from pipeline.intake import batches
from pipeline.models.events import Event
from pipeline.models.recipients import RecipientChange
from pipeline.models.refusals import RefusedCall
from tests.caller import email, someone


def post(site, *events):
    return site.ok("POST", "/events/batch", {"events": events})["items"]


def count(site, model):
    with site.db.read() as conn:
        return conn.scalar(select(func.count()).select_from(model))


def test_a_bad_event_refuses_only_itself_and_leaves_nothing_behind(site):
    key, unsaved = site.template(email("{{ data.n }}"), sample={"n": 1}), someone()
    good, bad = (
        {"template": key, "data": {"n": 1}, "to": [someone()]},
        {"template": key, "data": {"n": 1}, "to": [unsaved]},
    )
    deep = 1
    for _ in range(40):
        deep = [deep]
    refusals = {
        "template": bad | {"template": "no-such"},
        "data.n": bad | {"data": {}},
        "data.x": bad | {"data": {"n": 1, "x": "a\0b"}},
        "data": bad | {"data": {"n": deep}},
        "tpoic": bad | {"tpoic": "news"},
        "to.1.id": bad | {"to": [unsaved, {"name": "Nobody"}]},
        "idempotency_key": bad | {"idempotency_key": "erased\nabc"},
        "attachments.0.content": bad | {"attachments": [{"name": "a", "content_type": "a/b", "content": "?"}]},
        "body": "text",
    }

    first, *refused, large, last = post(site, good, *refusals.values(), bad | {"data": {"n": "x" * 300_000}}, good)

    assert [(each["error"]["code"], *each["error"]["detail"]) for each in refused] == [("invalid", f) for f in refusals]
    assert large["error"]["code"] == "too_large" and list(first) == list(last) == ["id"]
    site.work()
    assert site.counts(first["id"]) == site.counts(last["id"]) == {"sent": 1}
    assert site.api("GET", f"/recipients/{unsaved['id']}").status_code == 404
    assert count(site, RefusedCall) == len(refusals) + 1

    assert "limit of 1,000" in site.api("POST", "/events/batch", {"events": [good] * 1001}).json["message"]
    assert site.api("POST", "/events/batch", {"events": [good]}, {"Idempotency-Key": "k"}).status_code == 422
    assert (count(site, Event), count(site, RefusedCall)) == (2, len(refusals) + 3)


def test_keys_are_shared_with_single_calls_and_within_a_batch(site):
    call = {"template": site.template(), "to": [someone()]}
    single = site.ok("POST", "/events", call, {"Idempotency-Key": "7"})
    other = call | {"to": [someone()], "idempotency_key": "b"}

    repeat, new, twin, changed = post(site, call | {"idempotency_key": 7}, other, other, other | {"data": {"n": 1}})

    assert repeat == single and new == twin != single
    assert (changed["error"]["code"], changed["error"]["detail"]) == ("conflict", {"event": new["id"]})
    assert count(site, Event) == 2


def test_events_about_one_person_act_in_their_order(site):
    key = site.template()
    people = [{"id": "eva", "email": "old@example.com"}, {"id": "eva", "email": "new@example.com"}]
    people += [
        {"id": "eva", "email": "unusable"},
        {"id": "jan", "email": "jan@example.com"},
        {"email": "jan@example.com"},
    ]

    items = post(site, *({"template": key, "to": [person]} for person in people))

    site.work()
    sent = [(each["recipient"], each["address"]) for item in items for each in site.messages(item["id"])]
    assert sent == [*((each["id"], each["email"]) for each in people[:4]), ("jan", "jan@example.com")]
    assert site.ok("GET", "/recipients/eva")["email"] == "new@example.com" and count(site, RecipientChange) == 1

    def outcomes(*people):
        items = post(site, *({"template": key, "to": [person]} for person in people))
        site.work()
        return [site.messages(item["id"])[0]["recipient"] if "id" in item else None for item in items]

    left = {"email": "new@example.com"}
    assert outcomes(left, {"id": "eva", "email": "third@example.com"}, left) == ["eva", "eva", "new@example.com"]
    assert outcomes({"id": "jan", "email": None}, {"email": "jan@example.com"}) == ["jan", "jan@example.com"]
    assert outcomes({"id": "a@example.com", "email": "b@example.com"}, {"email": "a@example.com"})[1] is None


def test_a_hundred_events_take_no_more_statements_than_two(site):
    key, statements = site.template(follow_ups=[{"template": site.template(), "after": "1d"}]), []

    def cost(size):
        calls = [{"template": key, "to": [someone(), {"email": someone()["email"]}]} for _ in range(size)]
        statements.clear()
        assert all("id" in item for item in post(site, *(each | {"idempotency_key": str(each)} for each in calls)))
        return len(statements)

    cost(1)
    event.listen(site.db.engine, "before_cursor_execute", lambda *_: statements.append(1))
    assert 0 < cost(100) == cost(2)


@pytest.mark.parametrize("database", ["postgresql"])
def test_parallel_batches_store_each_key_and_each_guest_once(site):
    key = site.template()
    calls = [{"template": key, "to": [{"email": f"g{n}@example.com"}], "idempotency_key": n} for n in range(20)]
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda step: post(site, *calls[::step])[::step], (1, -1, 1, -1)))
    assert answers[1:] == answers[:-1] and count(site, Event) == 20


def test_an_outage_half_way_still_says_which_events_are_stored(site, monkeypatch):
    key, commits = site.template(), []
    calls = [{"template": key, "to": [someone()], "idempotency_key": n} for n in range(5)]
    monkeypatch.setattr(batches, "EVENTS_AT_ONCE", 2)
    assert site.key

    @event.listens_for(site.db.engine, "commit")
    def go_away(_):
        commits.append(1)
        if len(commits) == 2:
            raise exc.TimeoutError

    first = post(site, *calls)
    second = post(site, *calls)

    assert [item["error"]["code"] for item in first[2:]] == ["unavailable"] * 3
    assert second[:2] == first[:2] and len({item["id"] for item in second}) == count(site, Event) == 5
