from collections import Counter
from datetime import timedelta

from pipeline.authoring import publishing
from templates_store.store.experiments import Split
from tests.caller import email, someone
from tests.fakes.sendgrid import told
from tests.pipeline.support.pages import words

ORDER = {"name": "May", "timezone": "UTC", "wait": "1h"}


def audience(site, key, each, rest):
    split, parts = Split(key, 2, 25, 2, None, None), {"old": [], "new": [], "rest": []}
    while len(parts["old"]) < each or len(parts["new"]) < each or len(parts["rest"]) < rest:
        id = (person := someone())["id"]
        parts[split.side_of(id) if split.goes_first(id) else "rest"].append(person)
    people = parts["old"][:each] + parts["new"][:each] + parts["rest"][:rest]
    site.ok("POST", f"/topics/{key}/members", {"recipients": people})


def test_the_rest_of_a_broadcast_gets_the_better_version_or_else_the_old_one(site, sendgrid, clock):
    editor = site.staff("editor")
    for key, each, kept in (("clear", 16, "New"), ("unclear", 2, "Old")):
        site.template(email("Old"), key)
        form, order = f"/admin/broadcasts/new?template={key}", ORDER | {"topic": key}
        audience(site, key, each, rest=3)
        assert "has no running experiment" in editor.fill(form, **order).text
        site.draft(email("New"), key)
        publishing.publish(site.service, key, "editor@example.com", as_admin=False, share=25)
        assert "at one time for everybody" in editor.fill(form, **order, when="local", time="2900-01-01T09:00").text
        review = editor.fill(form, follow=False, **order).location
        assert "About 50% of them get it first" in words(editor.page(review))
        page = editor.fill(review, "/send", follow=False).location
        assert "another broadcast is to decide" in editor.fill(form, **order).text

        sendgrid.mails.clear()
        site.work()
        assert Counter(mail.subject for mail in sendgrid.mails) == {"Old": each, "New": each}
        assert "The rest wait until" in words(editor.page(page))
        messages = site.messages(page.rpartition("/")[2])
        site.tell(sendgrid, *(told("open", message) for message in messages if message["version"] == 2))
        clock.shift(timedelta(minutes=62))
        site.drain("email")
        assert len(sendgrid.mails) == 2 * each, "a sender that comes before the decision waits for it"
        for _ in range(2):
            site.work()
            clock.shift(timedelta(minutes=2))
        notice, *rest = sendgrid.mails[2 * each :]
        assert [mail.subject for mail in rest] == [kept] * 3
        assert ("did better" if kept == "New" else "was not clearly better") in notice.text
        assert notice.text.partition("\n")[0] in words(editor.page(page))
        assert site.outcome(key, someone())["version"] == (2 if kept == "New" else 1)


def test_earlier_traffic_does_not_make_an_equal_version_win_a_broadcast(site, sendgrid, clock):
    """Nobody opens the app's mail and everybody the broadcast, which most of the old side has yet to get."""
    key = site.template(email("Old"))
    site.draft(email("New"), key)
    publishing.publish(site.service, key, "editor@example.com", as_admin=False, share=25)
    audience(site, key, each=12, rest=110)
    site.post(key, topic=key)
    site.work()
    editor = site.staff("editor")
    review = editor.fill(f"/admin/broadcasts/new?template={key}", follow=False, **ORDER, topic=key).location
    event = editor.fill(review, "/send", follow=False).location.rpartition("/")[2]
    site.work()
    site.tell(sendgrid, *(told("open", message) for message in site.messages(event) if message["version"]))
    clock.shift(timedelta(minutes=60, seconds=1))
    site.work()
    ended = site.ok("GET", f"/templates/{key}/experiment")
    assert (ended["outcome"], ended["old"]["counts"]["sent"]) == ("kept_old", 12 + 110 + 12)
    assert words(editor.page(f"/admin/experiments/{key}/2")).count("100% 12 of 12") == 2
