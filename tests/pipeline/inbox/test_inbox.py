import gzip
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from datetime import timedelta
from random import Random

import pytest
from sqlalchemy import delete

from pipeline.inbox import hub, reading, stream
from pipeline.inbox.items import remove_items_of
from pipeline.models.recipients import Recipient
from tests.caller import COMMON_SETTINGS, email, someone
from tests.fakes.sendgrid import told
from tests.pipeline.inbox.bell import NOTICE, Tab, events_in


def fill(site, person, count):
    key = site.template(NOTICE)
    for number in range(count):
        site.post(key, person, data={"title": f"News {number}"})
    site.work()
    return key


@pytest.mark.both_databases
def test_the_count_is_exact_in_two_tabs(site, monkeypatch):
    monkeypatch.setattr(reading, "READ_AT_ONCE", 10)
    eva = someone()
    key, tabs = fill(site, eva, 35), [Tab(site, eva), Tab(site, eva)]
    first, second, *_ = tabs[0].items
    with ThreadPoolExecutor() as pool:
        counts = list(pool.map(lambda tab: tab.call("POST", f"/items/{first['id']}/read").json["unread"], tabs))
    assert counts == [34, 34]
    seen = tabs[0].call("DELETE", f"/items/{second['id']}").json
    assert [tab.unread for tab in tabs] == [33, 33]
    site.send(key, eva, data={"title": "Just in"})
    tabs[0].call("POST", "/read-all", json={"revision": seen["revision"]})
    assert [tab.unread for tab in tabs] == [1, 1]
    assert [item["title"] for item in tabs[1].call("GET", "/items?unread=true").json["items"]] == ["Just in"]
    assert tabs[1].call("POST", "/read-all").json["unread"] == 0
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_the_count_matches_the_items_whatever_happens_at_once(site):
    eva, chance = someone(), Random(7)
    key, tab = fill(site, eva, 12), Tab(site, eva)
    calls = [("POST", f"/items/{item['id']}/{state}") for item in tab.items for state in ("read", "unread") * 2]
    calls += [("DELETE", f"/items/{item['id']}") for item in tab.items[:4] * 2] + [("POST", "/read-all")] * 2
    chance.shuffle(calls)
    for _ in range(5):
        site.post(key, eva)
    with ThreadPoolExecutor(6) as pool:
        arriving = pool.submit(site.work)
        assert set(pool.map(lambda call: tab.call(*call).status_code, calls)) <= {200, 404}
        arriving.result()
    assert len(tab.items) == 13
    assert tab.unread == sum(item["read_at"] is None for item in tab.items)


@pytest.mark.both_databases
def test_pages_hold_every_item_once_and_removing_messages_keeps_the_count(site):
    eva = someone()
    fill(site, eva, 5)
    tab, titles, cursor = Tab(site, eva), [], ""
    while cursor is not None:
        page = tab.call("GET", f"/items?limit=2&cursor={cursor}").json
        titles, cursor = titles + [item["title"] for item in page["items"]], page["next"]
    assert titles == [f"News {number}" for number in (4, 3, 2, 1, 0)]
    tab.call("POST", f"/items/{tab.items[0]['id']}/read")
    newest = site.ok("GET", f"/messages?recipient={eva['id']}&limit=3")["items"]
    with site.db.write() as conn:
        remove_items_of(conn, [*(message["id"] for message in newest), "no-such-message"])
    assert (tab.unread, len(tab.items)) == (2, 2)


def test_another_persons_item_does_not_exist(site):
    eva, jan = someone(), someone()
    fill(site, eva, 1)
    hers, his = Tab(site, eva), Tab(site, jan)
    path = f"/items/{hers.items[0]['id']}"
    for method, end in (("POST", "/read"), ("POST", "/unread"), ("DELETE", "")):
        assert his.call(method, path + end).status_code == 404
    his.call("POST", "/read-all")
    assert (hers.unread, his.unread, his.items) == (1, 0, [])


def test_a_token_ends_with_its_time_its_key_and_its_person(site, open_site, clock):
    eva = someone()
    tab = Tab(site, eva)
    rotated = open_site(secret_key="a-newer-key-for-tests", old_secret_keys=COMMON_SETTINGS["secret_key"])
    assert Tab(rotated, eva, tab.token).unread == 0
    foreign = Tab(open_site(secret_key="the-key-of-another-install"), eva).token
    link = site.ok("POST", f"/recipients/{eva['id']}/inbox-token")["preferences_url"].rpartition("/")[2]
    for token in (foreign, link, site.key, tab.token[:-2], "ž.ž", " "):
        assert Tab(site, eva, token).call("GET", "/items").status_code == 401
    assert site.api("GET", "/messages", headers={"Authorization": f"Bearer {tab.token}"}).status_code == 401
    clock.shift(timedelta(minutes=16))
    assert tab.call("GET", "/count").status_code == 401
    tab = Tab(site, eva)
    with site.db.write() as conn:
        conn.execute(delete(Recipient))
    assert Tab(site, eva).unread == 0
    assert tab.call("GET", "/count").status_code == 401


def test_bad_arguments_are_named(site):
    tab = Tab(site, someone())
    for query in ("limit=0", "limit=501", "cursor=x", "unread=perhaps"):
        reply = tab.call("GET", f"/items?{query}")
        assert (reply.status_code, list(reply.json["detail"])) == (422, [query.partition("=")[0]])
    assert tab.call("POST", "/read-all", json={"revision": 10**30}).status_code == 422
    assert tab.stream("yesterday").status_code == 422


def test_only_configured_origins_may_read(open_site):
    site = open_site(inbox_origins="https://app.example.com/")
    stranger = Tab(site, None, "expired")
    for origin, allowed in (("https://app.example.com", "https://app.example.com"), ("https://example.org", None)):
        for method, status in (("OPTIONS", 200), ("GET", 401)):
            reply = stranger.call(method, "/count", {"Origin": origin})
            assert (reply.status_code, reply.access_control_allow_origin) == (status, allowed)


def test_only_web_urls_are_links(site):
    eva, key = (
        someone(),
        site.template({"inapp": {"title": "Hi", "body": "", "url": "{{ data.url }}"}}, sample={"url": "/"}),
    )
    links = ["https://example.com/a?b=1&c=2", "/orders/7"]
    for url in (*links, "javascript:alert(1)", " \x01JaVaScript:alert(1)", "data:text/html,x", "http://[x"):
        site.post(key, eva, data={"url": url})
    site.work()
    assert {item["url"] for item in Tab(site, eva).items} == {None, *links}


def test_reading_in_app_skips_the_email_and_a_machines_open_is_not_reading(site, sendgrid, clock):
    later = {"channel": "email", "after": "10m", "unless_read": True}
    key = site.template(NOTICE | email(), channels=[{"channel": "inapp"}, later])
    reader, undecided, away = people = someone(), someone(), someone()
    event = site.send(key, *people)
    Tab(site, reader).call("POST", "/read-all")
    tab = Tab(site, undecided)
    tab.call("POST", "/read-all")
    tab.call("POST", f"/items/{tab.items[0]['id']}/unread")
    clock.shift(timedelta(minutes=11))
    site.work()
    mails = {message["recipient"]: message for message in site.messages(event) if message["channel"] == "email"}
    assert [mails[each["id"]]["reason"] for each in people] == ["already_read", None, None]
    site.tell(sendgrid, told("open", mails[away["id"]], sg_machine_open=True))
    assert [message["recipient"] for message in site.messages(event) if message["read_at"]] == [reader["id"]]
    assert Tab(site, away).unread == 1


def test_a_stream_hears_another_process_resumes_and_ends_with_the_person(site, open_site):
    eva = someone()
    key, tab = fill(site, eva, 1), Tab(open_site(), eva)
    with tab.stream() as response:
        events = events_in(response)
        assert next(events) == ("1", "count", {"unread": 1, "revision": 1})
        site.send(key, eva, data={"title": "Second\n\ndata: line"})
        (_, name, item), (last, _, count) = next(events), next(events)
        assert (name, item, count["unread"]) == ("item", tab.items[0], 2)
    site.send(key, eva, data={"title": "Missed"})
    with tab.stream(last) as response:
        events = events_in(response)
        assert (next(events)[2]["title"], next(events)[2]["unread"]) == ("Missed", 3)
        with site.db.write() as conn:
            conn.execute(delete(Recipient))
        assert list(events) == []


def test_redis_carries_the_news_and_the_database_stands_in_for_it(open_site, redis, monkeypatch):
    monkeypatch.setattr(hub, "CHECK_SECONDS_WITH_REDIS", float("inf"))
    worker, eva = open_site(redis_url=redis.url), someone()
    key, tab = worker.template(NOTICE), Tab(open_site(redis_url=redis.url), eva)
    with tab.stream() as response:
        counts = (data["unread"] for _, name, data in events_in(response) if name == "count")
        assert next(counts) == 0
        # The first may be found by the check that follows subscribing; only Redis can bring the second.
        for expected in (1, 2, 3):
            if expected == 3:
                redis.stop()
            worker.send(key, eva)
            assert next(counts) == expected


def test_streams_are_capped_and_end_with_their_token(open_site, clock):
    site, eva = open_site(inbox_streams=5), someone()
    hers, his = Tab(site, eva), Tab(site, someone())
    with ExitStack() as stack:
        opened = [stack.enter_context(tab.stream()) for tab in [hers] * 5 + [his] * 2]
        assert [each.status_code for each in opened] == [200] * 4 + [429, 200, 429]
        assert "4 for one person and 5 in all" in opened[4].json["message"]
        clock.shift(timedelta(minutes=16))
        assert [name for _, name, _ in events_in(opened[0])] == ["count"]
    with Tab(site, eva).stream() as response:
        assert response.status_code == 200
    assert Tab(site, eva).call("GET", "/stream").status_code == 429, "a server without threads"


def test_the_stream_of_a_page_that_was_left_is_made_to_write_at_once(site, monkeypatch):
    monkeypatch.setattr(stream, "QUIET_SECONDS", 3600)
    tab = Tab(site, someone())
    with tab.stream() as left, tab.stream():
        assert b"count" in next(left.response)
        assert next(left.response) == b":\n\n"


def test_the_bell_is_small_and_the_sample_app_is_only_in_the_demo(site):
    client = site.app.test_client()
    with client.get("/inbox/bell.js") as script:
        assert b"zvonek-bell" in script.data and len(gzip.compress(script.data)) < 20_000
    assert [client.get(path).status_code for path in ("/demo/app", "/demo/app/token")] == [404, 404]
