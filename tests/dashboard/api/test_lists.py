from urllib.parse import quote

import pytest
from sqlalchemy import event

from pipeline.messages import sifting
from tests.caller import someone


def walk(site, path, field):
    found, cursor = [], ""
    while cursor is not None:
        page = site.ok("GET", f"{path}{'&' if '?' in path else '?'}limit=2{cursor and '&cursor='}{quote(cursor)}")
        found, cursor = found + [item[field] for item in page["items"]], page["next"]
    return found


@pytest.mark.both_databases
def test_a_script_can_page_through_templates_topics_members_and_an_addresss_holders(site):
    live, draft, last = site.template(name="Welcome"), site.draft(), site.draft()
    people = [{"id": f"p/{n}", "email": "shared@example.com", "attributes": {"n": n}} for n in range(5)]
    site.ok("POST", "/topics/post/7/members", {"recipients": [*people, {"id": "q", "phone": "+420601123456"}]})
    site.ok("PUT", "/topics/empty", {})
    where = [{"field": "recipient.attributes.n", "op": "more_than", "value": 1}]
    site.ok("PUT", "/topics/large", {"where": where})

    assert walk(site, "/templates", "key") == [last, draft, live]
    assert (walk(site, "/templates", "live_version"), walk(site, "/templates", "name")[2]) == (
        [None, None, 1],
        "Welcome",
    )
    assert walk(site, "/topics", "key") == ["large", "empty", "post/7"]
    assert walk(site, "/topics", "where") == [where, None, None]
    assert walk(site, "/topics/post/7/members", "id") == ["p/0", "p/1", "p/2", "p/3", "p/4", "q"]
    assert walk(site, "/topics/large/members", "id") == ["p/2", "p/3", "p/4"]
    assert walk(site, "/recipients?address=Shared@EXAMPLE.com", "id") == ["p/4", "p/3", "p/2", "p/1", "p/0"]
    assert walk(site, "/recipients?address=%2B420 601 123 456", "id") == ["q"]
    refused = ("/topics/none/members", "/recipients", "/recipients?address=eva", "/topics?cursor=x")
    assert [site.api("GET", path).status_code for path in refused] == [404, 422, 422, 422]


def test_messages_are_listed_by_time_and_template(lab):
    key, other = lab.template(), lab.template()
    events, times = [], []
    for template in (key, key, other):
        times.append(quote(lab.advance("1h")))
        events.append(lab.post(template, someone()))

    lab.advance()

    assert walk(lab, f"/messages?since={times[1]}", "event") == [events[2], events[1]]
    assert walk(lab, f"/messages?until={times[1]}", "event") == [events[0]]
    assert walk(lab, f"/messages?since={times[1]}&template={key}", "event") == [events[1]]
    assert lab.api("GET", "/messages?since=yesterday").status_code == 422


@pytest.mark.both_databases
def test_a_page_of_a_period_or_a_busy_template_neither_scans_nor_sorts_the_rest(site, monkeypatch):
    key, statements = site.template(), []
    sent = [site.outcome(each, someone())["id"] for each in (key, key, site.template(), key)]
    monkeypatch.setattr(sifting, "MOST_READ", 3)
    assert walk(site, f"/messages?template={key}", "id") == [sent[3], sent[1], sent[0]]
    if site.db.engine.name != "sqlite":
        return
    event.listen(site.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2:4]))

    def plan(query):
        site.ok("GET", f"/messages?{query}")
        sql, values = [each for each in statements if "ORDER BY messages" in each[0]][-1]
        with site.db.read() as conn:
            return [step.detail for step in conn.exec_driver_sql(f"EXPLAIN QUERY PLAN {sql}", values)]

    (by_id,), (by_time,) = plan(f"template={key}"), plan("since=2020-01-01T00:00:00Z")
    assert "sqlite_autoindex_messages_1" in by_id and "(dated_at>?)" in by_time
