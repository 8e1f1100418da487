from urllib.parse import quote

import pytest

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
