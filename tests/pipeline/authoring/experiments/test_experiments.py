from collections import Counter
from datetime import timedelta

import pytest
from sqlalchemy import select, update

from pipeline.authoring import publishing
from pipeline.authoring.editing.drafting import set_archived
from pipeline.authoring.experiments.finishing import finish
from pipeline.authoring.experiments.results import comparisons
from pipeline.authoring.publishing.importing import FolderRelease
from pipeline.models.access import AuditEntry
from templates_store.base.errors import Conflict, Forbidden
from templates_store.base.models import Experiment
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import SharedChange
from templates_store.files.folder import Files, export_files, parse_files
from templates_store.store.experiments import Split, get_experiment
from tests.caller import email, someone
from tests.fakes.http import Reply
from tests.fakes.sendgrid import told
from tests.pipeline.support.pages import words

EDITOR = "editor@example.com"


def start(site, old, new, share=50, **document):
    key = site.template(old, **document)
    site.draft(new, key, **document)
    publishing.publish(site.service, key, EDITOR, as_admin=True, share=share)
    return key


def people_on(side, key, count=1, share=50, number=2):
    split, found = Split(key, number, share, number, None, None), []
    while len(found) < count:
        if split.side_of((person := someone())["id"]) == side:
            found.append(person)
    return found


def experiment(site, key):
    return site.ok("GET", f"/templates/{key}/experiment")


def subjects(sendgrid, person):
    return [mail.subject for mail in sendgrid.to(person["email"])]


def test_the_split_is_the_share_and_differs_between_experiments():
    ids = [f"user-{number}" for number in range(5000)]
    first, second = ({id for id in ids if Split("a", n, 10, n, None, None).side_of(id) == "new"} for n in (2, 3))
    assert 430 < len(first) < 570 and 25 < len(first & second) < 80


@pytest.mark.both_databases
def test_people_keep_their_side_and_count_once_in_the_experiments_own_traffic(site, sendgrid, clock):
    key = site.template(email("Old"))
    site.send(key, someone())
    site.draft(email("New"), key)
    assert site.ok("POST", f"/templates/{key}/publish", {"share": 50}) == {"version": 2}
    (eva, jan), (ola,) = people_on("new", key, 2), people_on("old", key)
    sent = [message for _ in range(3) for message in site.messages(site.send(key, eva, jan, ola))]
    assert (subjects(sendgrid, eva), subjects(sendgrid, ola)) == (["New"] * 3, ["Old"] * 3)

    def measured():
        clock.shift(timedelta(hours=2))
        site.work()
        with site.db.read() as conn:
            return comparisons(get_experiment(conn, key).results, site.service.versions.live(conn, key).document)

    assert measured().keys() == {"opened", "unsubscribed"}
    hers = [each for each in sent if each["recipient"] == eva["id"]]
    site.tell(sendgrid, *(told(kind, each) for each in hers for kind in ("delivered", "open")))
    found = measured()
    assert found["opened"] == found["delivered"] == ((0, 1), (1, 2)) and found["complained"] == ((0, 1), (0, 2))
    assert not {"clicked", "converted"} & found.keys()
    running = experiment(site, key)
    assert (running["state"], running["share"], running["verdict"]) == ("running", 50, "too_early")
    assert [(running[side]["version"], running[side]["counts"]["sent"]) for side in ("old", "new")] == [(1, 3), (2, 3)]

    assert site.ok("POST", f"/templates/{key}/experiment/finish", {"keep": "new"})["state"] == "finished"
    assert site.api("POST", f"/templates/{key}/experiment/finish", {"keep": "old"}).status_code == 409
    assert site.outcome(key, ola)["version"] == 2
    assert experiment(site, key)["new"] == running["new"]
    site.ok("DELETE", f"/recipients/{jan['id']}")
    site.tell(sendgrid, told("open", next(each for each in sent if each["recipient"] == ola["id"])))
    assert measured()["opened"] == ((1, 1), (1, 1)), "an erasure does not keep late reports out"


def test_the_live_version_sends_what_the_new_one_cannot_render(site, sendgrid, clock):
    def inbox(title):
        return {"inapp": {"title": title, "body": "Hello"}}

    sendgrid.react = lambda mail: Reply(429) if mail.to == EDITOR else None
    for content, broken in [
        (email, "New {{ 10 // data.n }}"),
        (inbox, "{{ 10 // data.n }}"),
        (email, "{{ data.n or '' }}"),
    ]:
        key = start(site, content("Old {{ 10 // data.m + data.n }}"), content(broken), sample={"n": 1, "m": 1})
        eva, jan = people_on("new", key, 2)
        if content is email and "//" in broken:
            assert site.outcome(key, jan, data={"n": 0, "m": 0})["reason"] == "render_error"
            assert experiment(site, key)["state"] == "running", "neither version renders it"
        message = site.outcome(key, eva, data={"n": 0, "m": 5})
        assert (message["version"], message["status"]) == (1, "sent" if content is email else "delivered")
        assert subjects(sendgrid, eva) == (["Old 2"] if content is email else [])
        assert (experiment(site, key)["state"], experiment(site, key)["outcome"]) == ("stopped", "render_error")
        assert site.outcome(key, jan, data={"n": 1, "m": 1})["version"] == 1
    site.work()
    assert not sendgrid.to(EDITOR), "the provider puts the notices off"
    sendgrid.react = lambda mail: None
    for _ in range(2):
        clock.shift(timedelta(minutes=6))
        site.work()
    assert [mail.subject.rpartition(" has ")[2] for mail in sendgrid.to(EDITOR)] == ["stopped"] * 3
    assert "(en, email subject, line 1)" in sendgrid.to(EDITOR)[0].text
    site.assert_rollups_match_rows()


def test_clear_harm_stops_it_and_what_waits_goes_once_as_the_old_version(site, sendgrid, clock):
    key = start(site, email("Old"), email("New"), share=10)
    late, eva, *others = people_on("new", key, 12, share=10)
    site.send(key, *people_on("old", key, 60, share=10))
    sendgrid.react = lambda mail: Reply(500) if mail.to == late["email"] else None
    waiting = site.outcome(key, late)
    assert (waiting["reason"], waiting["version"]) == ("retry", 2)
    site.ok("PUT", f"/pauses/event:{waiting['event']}", {})
    sendgrid.react = lambda mail: None

    def state_after(messages):
        site.tell(sendgrid, *(told("spamreport", each) for each in messages))
        clock.shift(timedelta(seconds=16))
        site.work()
        return experiment(site, key)["state"]

    events = [site.post(key, eva) for _ in range(8)]
    theirs = site.messages(site.send(key, *others))
    hers = [message for event in events for message in site.messages(event)]
    assert state_after(hers) == "running", "one person is no trend"
    with site.db.write() as conn:
        as_if_large = {
            side: counts | {"messages": 100_000} for side, counts in get_experiment(conn, key).results.items()
        }
        conn.execute(update(Experiment).values(results=as_if_large))
    assert state_after(theirs[:7]) == "stopped", "harm does not wait for the next count of a large experiment"
    assert (experiment(site, key)["outcome"], experiment(site, key)["verdict"]) == ("complained", "worse")
    assert "more people reported it as spam" in sendgrid.to(EDITOR)[0].text
    site.ok("DELETE", f"/pauses/event:{waiting['event']}")
    clock.shift(timedelta(minutes=5))
    site.work()
    assert subjects(sendgrid, late) == ["Old"] and subjects(sendgrid, others[-1]) == ["New"]
    assert experiment(site, key)["new"]["counts"]["waiting"] == 0
    with site.db.read() as conn:
        assert conn.scalars(select(AuditEntry.actor).filter_by(action="experiment_stopped")).all() == ["Zvonek"]


def test_what_cannot_be_tried_is_refused_and_other_changes_end_an_experiment(site):
    def refusal(key, **body):
        reply = site.api("POST", f"/templates/{key}/publish", {"share": 10} | body)
        return f"{reply.status_code} {reply.json['message']}"

    key = site.draft(email("Old"))
    assert "no live version" in refusal(key)
    site.template(email("Old"), key)
    assert site.api("GET", f"/templates/{key}/experiment").status_code == 404
    assert all(refusal(key, share=share).startswith("422 share") for share in (0, 51, 2.5, True))
    for named, english, rules in [
        ("the category", email(), {"category": "other"}),
        ("the tracking", email(), {"tracking": {"clicks": True}}),
        ("the goal", email(), {"goal": "paid"}),
        ("the sender", email(**{"from": "Jan <jan@example.com>"}), {}),
        ("the channels", email() | {"sms": {"body": "Hi"}}, {}),
    ]:
        site.draft(english, key, **rules)
        assert refusal(key).startswith("422") and f"changes {named}" in refusal(key)

    def archive():
        with site.db.write() as conn:
            set_archived(conn, key, True, EDITOR)
            set_archived(conn, key, False, EDITOR)

    for end, outcome, live in [
        (archive, "archived", 1),
        (lambda: site.ok("POST", f"/templates/{key}/experiment/finish", {"keep": "old"}), "kept_old", 1),
        (lambda: site.ok("POST", f"/templates/{key}/rollback", {"version": 1}), "replaced", 5),
        (lambda: site.ok("POST", f"/templates/{key}/publish", {}), "replaced", 7),
    ]:
        site.draft(email("New"), key, name="Renamed")
        number = site.ok("POST", f"/templates/{key}/publish", {"share": 50})["version"]
        assert refusal(key).startswith("409")
        with pytest.raises(Conflict, match="ended already") if number > 2 else pytest.raises(Forbidden):
            finish(site.service, key, "old", EDITOR, as_admin=False, number=2, force=number == 2)
        end()
        assert (experiment(site, key)["state"], experiment(site, key)["outcome"]) == ("finished", outcome)
        assert site.outcome(key, *people_on("new", key, number=number))["version"] == live


def test_starting_and_keeping_the_new_version_need_what_publishing_needs(site):
    secret = {"secret_fields": ["code"]}
    key = site.template(email("Old"), **secret)
    site.draft(email("New"), key, **secret)
    with pytest.raises(Forbidden, match="holds secrets"):
        publishing.publish(site.service, key, EDITOR, as_admin=False, share=10)
    site.ok("POST", f"/templates/{key}/publish", {"share": 10})
    with pytest.raises(Forbidden, match="holds secrets"):
        finish(site.service, key, "new", EDITOR, as_admin=False)
    finish(site.service, key, "old", EDITOR, as_admin=False)

    key = site.template(email("Old"))
    site.draft(email("{{ data.never_sent }}"), key, sample={"never_sent": 1})
    assert site.api("POST", f"/templates/{key}/publish", {"share": 10}).status_code == 422
    site.ok("POST", f"/templates/{key}/publish", {"share": 10, "force": True})
    assert site.api("POST", f"/templates/{key}/rollback", {"version": 2}).status_code == 422
    assert site.api("POST", f"/templates/{key}/experiment/finish", {"keep": "new"}).status_code == 422
    assert (
        site.ok("POST", f"/templates/{key}/experiment/finish", {"keep": "new", "force": True})["outcome"] == "kept_new"
    )


@pytest.mark.both_databases
def test_a_shared_change_refreshes_both_sides_also_by_an_import(site, sendgrid):
    def say(text):
        change = SharedChange(phrases={"hello": Phrase(key="hello", texts={"en": {"other": text}})})
        return publishing.change_shared(site.service, change, EDITOR, as_admin=False)

    say("Hi")
    key = start(site, email("Old {{ t('hello') }}"), email("New {{ t('hello') }}"))
    (eva,), (ola,) = people_on("new", key), people_on("old", key)
    site.send(key, eva, ola)
    assert [effect.outcome for effect in say("Ahoy")] == ["republished"] * 2
    site.send(key, eva, ola)
    with site.db.read() as conn:
        files = export_files(conn, live=True)
    assert "Old" in "".join(files.values()) and "New {{" not in "".join(files.values())

    def ended_by_importing(old, new):
        texts = {name: text.replace(old, new) for name, text in files.items()}
        folder = parse_files(Files(texts), site.service.public_url)
        with site.db.write() as conn:
            return FolderRelease(conn, folder, publish=True, force=False).write(conn, "tests").ended

    assert ended_by_importing("Ahoy", "Hey") == []
    site.send(key, eva, ola)
    assert subjects(sendgrid, eva) == ["New Hi", "New Ahoy", "New Hey"]
    assert subjects(sendgrid, ola) == ["Old Hi", "Old Ahoy", "Old Hey"]
    running = experiment(site, key)
    assert [(running[side]["version"], running[side]["counts"]["sent"]) for side in ("old", "new")] == [(5, 3), (6, 3)]
    assert ended_by_importing("Old", "Other") == [key]


def test_an_admin_is_asked_and_shown_a_shared_change_that_only_the_new_side_uses(site, sendgrid):
    def say(text):
        change = SharedChange(phrases={"hello": Phrase(key="hello", texts={"en": {"other": text}})})
        publishing.change_shared(site.service, change, EDITOR, as_admin=False)

    say("Hi")
    key, admin = start(site, email("Old"), email("New {{ t('hello') }}"), secret_fields=["code"]), site.staff("admin")
    say("Ahoy")
    review = f"/admin/review/{key}?source=refresh"
    assert review in admin.page("/admin/review/")
    assert "Ahoy" in words(admin.page(review)).partition("In version 2, which is being tried")[2]
    url, stale = admin.form(review, "/publish")
    say("Unseen")
    assert "Something changed" in admin.client.post(url, data=stale, follow_redirects=True).text
    admin.fill(review, "/publish")
    site.send(key, eva := people_on("new", key)[0])
    assert subjects(sendgrid, eva) == ["New Unseen"] and review not in admin.page("/admin/review/")


@pytest.mark.both_databases
def test_a_goal_counts_for_the_version_although_a_follow_up_gets_the_credit(site, clock):
    steps = [{"template": site.template(email("Tips")), "after": "1h"}]
    key = start(site, email("Old"), email("New"), goal="paid", follow_ups=steps)
    (eva, early), (ola,) = people_on("new", key, 2), people_on("old", key)
    site.send(steps[0]["template"], early)
    site.ok("POST", "/goals", {"goal": "paid", "recipient": early["id"]})
    clock.shift(timedelta(minutes=1))
    site.send(key, eva, early, ola)
    clock.shift(timedelta(hours=2))
    site.work()
    site.ok("POST", "/goals", {"goal": "paid", "recipient": eva["id"]})
    clock.shift(timedelta(minutes=1))
    site.work()
    assert experiment(site, key)["new"]["converted"] == 0
    with site.db.read() as conn:
        found = comparisons(get_experiment(conn, key).results, site.service.versions.live(conn, key).document)
    assert found["converted"] == ((0, 1), (1, 2))


def test_a_digest_takes_part_only_with_content_of_its_own(site, sendgrid, clock):
    rules, keys = {"channels": [{"channel": "email", "digest": {"window": "5m"}}]}, []
    for own in (True, False):
        sides = (
            email(name, **({"digest": {"subject": f"{name} news", "body": "x"}} if own else {}))
            for name in ("Old", "New")
        )
        keys.append(start(site, *sides, **rules))
    people = [person for key in keys for person in people_on("new", key)]
    for key, person in 2 * list(zip(keys, people, strict=True)):
        site.send(key, person)
    clock.shift(timedelta(minutes=6))
    site.work()
    assert subjects(sendgrid, people[0]) == ["New news"]
    assert Counter(word for word in sendgrid.to(people[1]["email"])[0].text.split() if word in ("Old", "New")) == {
        "Old": 2
    }
    assert [experiment(site, key)["new"]["counts"]["sent"] for key in keys] == [1, 0]
