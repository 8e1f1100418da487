from html import unescape

from tests.caller import someone
from tests.pipeline.intake.timelines import follow_ups, outcomes, pass_days, report, send, timeline

FREE = [{"field": "recipient.attributes.plan", "op": "is", "value": "free"}]


def explained(site, key, person):
    planned = site.ok("POST", "/explain", {"template": key, "recipient": person["id"]}).get("planned", [])
    return [(each["event"], item["verdict"], item["reason"]) for each in planned for item in each["items"]]


def test_support_sees_what_is_planned_and_stops_it_for_one_person(site, clock):
    key, tips, _ = timeline(site, {"after": "1d"}, {"after": "2d", "if": FREE}, goal="paid")
    eva, jan, ida = someone(), someone(attributes={"plan": "free"}), someone()
    first, second = follow_ups(site, send(site, key, eva, jan, ida))
    assert explained(site, key, eva) == [(first, "wait", "scheduled"), (second, "skip", "condition")]
    report(site, ida)
    assert explained(site, tips, ida) == [(first, "skip", "goal_reached")]

    support, (hers, his) = (
        site.staff("support"),
        (f"/admin/people/show?recipient_id={each['id']}" for each in (eva, jan)),
    )
    assert "it will be skipped. It goes only if plan is “free”." in unescape(support.page(hers))
    done = support.page(f"/admin/people/show?recipient_id={ida['id']}&template={tips}")
    assert "but as things stand it will be skipped" in done
    assert "Nothing stands in its way" not in done and "is set to go out" not in done
    assert "stop-follow-ups" not in site.staff("oncall").page(hers)
    assert "Stopped 2 follow-ups" in support.fill(hers, "/stop", note="She asked").text
    assert "Stopped 1 follow-up " in support.fill(his, "/stop", event=first, note="He asked").text
    assert "Nothing was stopped" in support.fill(his, "/stop", event=first, note="From a stale page").text
    assert "Planned follow-ups" not in support.page(hers)
    assert report(site, eva) == 0
    pass_days(site, clock, 2)
    stopped = {eva["id"]: "cancelled", jan["id"]: "cancelled", ida["id"]: "goal_reached"}
    assert (outcomes(site, first), outcomes(site, second)) == (stopped, stopped | {jan["id"]: "sent"})
    assert site.ok("GET", f"/events/{first}")["audience"] == 3
    assert "stopped follow-ups for" in site.staff("admin").page("/admin/audit/")

    site.template(key=tips, channels=[{"channel": "email", "after": "1d"}])
    first, second = follow_ups(site, send(site, key, eva))
    pass_days(site, clock, 1)
    assert explained(site, tips, eva) == [(first, "wait", "scheduled")]
    assert "Stopped 1 follow-up " in site.staff("support").fill(hers, "/stop", event=first, note="It waits").text
    assert (outcomes(site, first), explained(site, key, eva)[0][0]) == ({eva["id"]: "cancelled"}, second)
