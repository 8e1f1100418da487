"""The editor's side of follow-ups: trying a timeline, its funnel, and what publishing and archiving refuse."""

from datetime import timedelta
from html import unescape

import pytest

from pipeline.authoring.timelines import planned_steps
from tests.caller import email, someone
from tests.editor import Editor
from tests.pipeline.intake.timelines import follow_ups, outcomes, pass_days, report, send, timeline

FREE = [{"field": "recipient.attributes.plan", "op": "is", "value": "free"}]


def ask(editor, name, **body):
    reply = editor.open(f"/admin/timelines/{editor.key}/{name}", "POST", body)
    assert reply.status_code == 200, reply.text
    return reply.json


def test_a_trial_gives_each_date_and_message(site):
    tips = site.template(email("Tips on {{ data.product }}"), name="Tips", sample={"product": "its own"})
    offer = site.template(email("Leave {{ recipient.attributes.plan | default('') }}"), name="Offer")
    steps = [
        {"template": offer, "after": "7d", "if": FREE},
        {"template": tips, "after": "3d", "unless": "opened"},
        {"template": site.draft(name="Unfinished"), "after": "9d"},
    ]
    editor = Editor(
        site, site.draft(email("Hi"), name="Welcome", sample={"product": "tea"}, follow_ups=steps, goal="paid")
    )

    def tried(**scenario):
        scenario |= {"starts_at": "2027-03-25T09:00:00Z", "timezone": "Europe/Prague"}
        messages = ask(editor, "trial", document=editor.document, scenario=scenario)["messages"]
        return [(each["at"], each["skipped"] or each["problem"] or each["fields"]["subject"]) for each in messages]

    assert tried(attributes={"plan": "Free"}) == [
        ("Thu 25 Mar 2027, 10:00", "Hi"),
        ("Sun 28 Mar 2027, 11:00", "Tips on tea"),
        ("Thu 1 Apr 2027, 11:00", "Leave Free"),
        ("Sat 3 Apr 2027, 11:00", "It has not been published yet."),
    ]
    assert [words for _, words in tried(did="clicked")[1:3]] == [
        "They had opened the message that it follows.",
        "It goes only if plan is “free”.",
    ]
    assert [words for _, words in tried(goal_after="4d")[1:3]] == ["Tips on tea", "The app reported the goal “paid”."]


def test_the_funnel_follows_those_who_entered_in_the_period(site, clock):
    key, later = timeline(site, {"after": "3d", "if": FREE}, goal="paid", name="Welcome")
    send(site, key, someone(attributes={"plan": "free"}))
    pass_days(site, clock, 5)
    early, late, *others = [someone(attributes={"plan": "free"}) for _ in range(4)]
    send(site, key, early, late, *others, someone())
    # Sent by itself, it is no step of this timeline.
    send(site, later, someone())
    report(site, early), report(site, early)
    pass_days(site, clock, 3)
    site.post(key, late, send_at="2999-01-01T00:00:00Z")
    report(site, late)
    editor = Editor(site, key)
    week, month = (ask(editor, "funnel", days=days) for days in (7, 30))
    assert [(each["entered"], each["reached_goal"]) for each in (week, month)] == [(5, 2), (6, 2)]
    assert [(step["when"], step["channels"][0]["got"], step["converted"]) for step in week["steps"]] == [
        ("At once", 5, 1),
        ("After 3 days", 3, 1),
    ]
    assert {each["label"]: each["count"] for each in week["steps"][1]["channels"][0]["others"]} == {
        "Skipped: Goal reached": 1,
        "Skipped: Condition not met": 1,
    }


def test_a_follow_up_in_use_cannot_be_archived(site, clock):
    (key, later), editor = timeline(site, {"after": "1d"}, name="Welcome"), site.staff("editor")

    def shelve(template, verb):
        return unescape(editor.submit(f"/admin/templates/{template}/{verb}").text)

    send(site, key, someone())
    assert "is a follow-up of “Welcome”" in shelve(later, "archive")
    assert "is archived." in shelve(key, "archive")
    assert "is still planned as a follow-up" in shelve(later, "archive")
    pass_days(site, clock, 1)
    editor = site.staff("editor")
    assert "is archived." in shelve(later, "archive")
    assert "Restore it first" in shelve(key, "restore")


@pytest.mark.both_databases
def test_an_editor_stops_a_step_that_has_left_the_timeline(site, clock, monkeypatch):
    monkeypatch.setattr(planned_steps, "AT_ONCE", 2)
    key, tips, offer, dunning = timeline(site, {"after": "1d"}, {"after": "1d", "if": FREE}, {"after": "1d"})
    site.template(email("Later"), dunning, mandatory=True)
    eva, wrong = someone(attributes={"plan": "free"}), {"template": offer, "after": "1d", "if": FREE}
    events = [site.post(key, eva) for _ in range(3)] + [site.post(site.template(follow_ups=[wrong]), eva)]
    site.template(key=key, follow_ups=[{"template": tips, "after": "24h"}, {"template": offer, "after": "1d"}])
    events.append(send(site, key, eva))
    with site.db.read() as conn:
        steps = {
            (each.step.template, each.events): each for each in planned_steps.planned_steps(conn, site.service, key)
        }
    assert {place: each.is_live for place, each in steps.items()} == {
        (tips, 4): True,
        (offer, 3): False,
        (offer, 1): True,
        (dunning, 3): False,
    }
    editor, page = site.staff("editor"), f"/admin/timelines/{key}/planned"
    assert editor.page(page).count("Stop it…") == 1

    def stop(*place):
        return editor.submit(f"{page}/{steps[place].id}/stop").text

    assert "on the live timeline. Take it off" in stop(tips, 4) and "Only an admin can stop a" in stop(dunning, 3)
    assert "Being stopped." in stop(offer, 3) and "already being stopped" in stop(offer, 3)
    for _ in range(2):
        site.drain(planned_steps.STOPPING), site.drain("fan_out")
        clock.shift(timedelta(seconds=2))
    pass_days(site, clock, 1)
    assert [[outcomes(site, later)[eva["id"]] for later in follow_ups(site, each)] for each in events] == [
        *[["sent", "cancelled", "sent"]] * 3,
        ["sent"],
        ["sent", "sent"],
    ]
