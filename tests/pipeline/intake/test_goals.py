from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from sqlalchemy import select

from pipeline.authoring.timelines.funnel import funnel_of
from pipeline.base.clock import now
from pipeline.intake import goals
from pipeline.models.goals import ReachedGoal
from tests.caller import someone
from tests.pipeline.intake.timelines import deliver, follow_ups, outcomes, pass_days, report, send, timeline


def converted(site, *keys):
    return [site.ok("GET", f"/stats?template={key}")["converted"] for key in keys]


@pytest.mark.both_databases
def test_a_goal_stops_earlier_events_and_is_credited_once(site, clock):
    keys = timeline(site, {"after": "3d"}, {"after": "20d"}, goal="paid")
    eva, jan, late, early = (someone() for _ in range(4))
    event = send(site, keys[0], eva, jan, late)
    site.ok("POST", "/topics/trial/members", {"recipients": [early]})
    unmade = [site.post(keys[0], early), site.post(keys[0], topic="trial")]
    assert [report(site, early), report(site, early)] == [6, 0]
    pass_days(site, clock, 4)
    assert [report(site, eva, "other"), report(site, eva), report(site, eva)] == [0, 1, 0]
    assert report(site, {"id": "nobody"}) == 0
    again = send(site, keys[0], eva)
    pass_days(site, clock, 3)
    pass_days(site, clock, 5)
    assert report(site, late) == 1
    assert converted(site, *keys) == [0, 1, 0]
    assert report(site, eva) == 1
    assert converted(site, *keys) == [0, 2, 0]
    pass_days(site, clock, 8)
    pass_days(site, clock, 5)
    stopped = {eva["id"]: "goal_reached", late["id"]: "goal_reached", jan["id"]: "sent"}
    assert outcomes(site, follow_ups(site, event)[1]) == stopped
    assert outcomes(site, again) == {eva["id"]: "sent"}
    for each in unmade:
        assert [outcomes(site, one) for one in (each, *follow_ups(site, each))] == [{early["id"]: "goal_reached"}] * 3
    site.assert_rollups_match_rows()


def test_a_goal_takes_messages_out_of_a_waiting_digest_and_credits_one_that_went(site, sendgrid, clock):
    key = site.template(goal="paid", channels=[{"channel": "email", "digest": {"window": "1h"}}])
    eva, jan = someone(), someone()
    events = [send(site, key, eva, jan) for _ in range(2)]
    assert report(site, eva) == 2
    clock.shift(timedelta(hours=2))
    deliver(site)
    assert [outcomes(site, each) for each in events] == [{eva["id"]: "goal_reached", jan["id"]: "digested"}] * 2
    assert sendgrid.to(eva["email"]) == []
    assert (report(site, jan), converted(site, key)) == (0, [1])


def test_a_goal_is_in_force_although_its_report_broke_off_and_the_repeat_credits_it(site, clock, monkeypatch):
    first, second = site.template(goal="paid"), site.template(goal="paid")
    eva = someone()
    send(site, first, eva)
    waiting = site.post(second, eva)
    site.drain("fan_out")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(goals, "_settle", lambda *_: 1 / 0)
        goals.report_goal(site.service, "paid", eva["id"])
    deliver(site)
    assert outcomes(site, waiting) == {eva["id"]: "goal_reached"}
    assert (report(site, eva), converted(site, first)) == (0, [1])


@pytest.mark.both_databases
def test_a_goal_outlives_a_merge_and_the_retention_while_it_stops_anything(open_site, sendgrid, clock):
    site = open_site(**sendgrid.settings, retention="2d")
    key, _ = timeline(site, {"after": "5d"}, goal="paid")
    eva, twin, jan, other = (someone() for _ in range(4))
    (later,) = follow_ups(site, send(site, key, eva, jan))
    for each in (twin, other):
        site.ok("PUT", f"/recipients/{each['id']}", {})
    report(site, twin)
    site.ok("POST", f"/recipients/{eva['id']}/merge", {"from": twin["id"]})
    site.ok("POST", f"/recipients/{other['id']}/merge", {"from": jan["id"]})
    assert report(site, jan) == 1
    pass_days(site, clock, 4)
    pass_days(site, clock, 1)
    assert outcomes(site, later) == {eva["id"]: "goal_reached", other["id"]: "goal_reached"}
    pass_days(site, clock, 3)
    with site.db.read() as conn:
        assert conn.execute(select(ReachedGoal)).all() == []


@pytest.mark.both_databases
def test_two_reports_at_once_count_as_one(site, monkeypatch):
    keys, eva = timeline(site, {"after": "3d"}, goal="paid"), someone()
    send(site, keys[0], eva)
    settle, first_arguments = goals._settle, []
    with monkeypatch.context() as patch:
        # Both are in force before either has counted.
        patch.setattr(goals, "_settle", lambda conn, *arguments: first_arguments.append(arguments) or 0)
        report(site, eva), report(site, eva)
    together = Barrier(2, timeout=30)

    def finish(arguments):
        together.wait()
        with site.db.write() as conn:
            return settle(conn, *arguments)

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(finish, first_arguments)) == [0, 1]
    assert (report(site, eva), converted(site, *keys)) == (0, [1, 0])
    with site.db.read() as conn:
        live = site.service.versions.live(conn, keys[0]).document
        assert funnel_of(conn, keys[0], live, now() - timedelta(days=1)).reached_goal == 1
