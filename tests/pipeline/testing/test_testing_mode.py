import re
from datetime import UTC, datetime, timedelta

import pyotp
import pytest
from sqlalchemy import event, func, select

from dashboard.auth import totp
from pipeline.base import clock
from pipeline.base.settings import BadSetting
from pipeline.messages.rollups import Deltas
from pipeline.monitoring.alerts.notifiers import routes_in_use
from pipeline.monitoring.rounds import run_round
from pipeline.providers.registry import load_settings
from pipeline.runtime.schema import migrate
from pipeline.testing.tables import EMPTIED, KEPT
from templates_store.base.orm import Base
from tests.caller import email, someone
from tests.commands import zvonek
from tests.pipeline.authoring.experiments.test_broadcasts import ORDER


def later(after):
    return [{"channel": "email", "after": after}]


def waited(message):
    return datetime.fromisoformat(message["sent_at"]) - datetime.fromisoformat(message["created_at"])


def test_each_table_is_either_kept_or_emptied_by_a_reset():
    assert set(Base.metadata.tables) == KEPT ^ EMPTIED, "name the table in pipeline/testing/tables.py"


def test_one_advance_does_each_piece_of_work_at_its_own_time(lab):
    events = {days: lab.post(lab.template(channels=later(f"{days}d")), someone()) for days in (5, 1, 9)}
    retried = lab.post(lab.template(), someone(email="retry@capture.test"))
    resent = lab.post(lab.template(on_unknown="resend"), someone(email="unknown@capture.test"))

    now = datetime.fromisoformat(lab.advance("7d"))

    assert abs(now - datetime.now(UTC) - timedelta(days=7)) < timedelta(minutes=1)
    for days in (1, 5):
        (message,) = lab.messages(events[days])
        assert timedelta(days=days, seconds=-30) < waited(message) < timedelta(days=days, seconds=30)
    assert lab.counts(events[9]) == {"waiting": 1}
    assert [(each["status"], each["attempts"]) for each in lab.messages(retried)] == [("failed", 7)]
    (message,) = lab.messages(resent)
    first, *_, last = (each["at"] for each in lab.message(message)["history"])
    assert message["attempts"] == 2
    assert timedelta(minutes=5) <= datetime.fromisoformat(last) - datetime.fromisoformat(first) < timedelta(minutes=6)
    lab.assert_rollups_match_rows()


def test_a_quiet_year_costs_no_more_statements_than_a_quiet_day(lab):
    statements = []
    lab.advance("1d")
    event.listen(lab.db.engine, "before_cursor_execute", lambda *_: statements.append(1))
    lab.advance("1d")
    day = len(statements)
    lab.advance("365d")
    assert 0 < len(statements) - day < day * 1.2


def test_a_stop_on_the_way_costs_far_less_than_the_housekeeping(lab):
    statements, key = [], lab.template()
    for minutes in range(1, 11):
        lab.post(key, someone(), send_at=(clock.now() + timedelta(hours=2, minutes=minutes)).isoformat())
    lab.advance("1h")
    event.listen(lab.db.engine, "before_cursor_execute", lambda *call: statements.append(call[2]))

    lab.advance("2h")

    assert lab.ok("GET", "/stats")["counts"]["sent"] == 10
    assert 0 < sum("DELETE FROM leases" in each for each in statements) < 10


def test_a_broadcast_decides_its_experiment_on_time(lab):
    key, editor = lab.template(email("Old")), lab.staff("editor")
    lab.ok("POST", "/topics/news/members", {"recipients": [someone(id=str(n)) for n in range(12)]})
    lab.draft(email("New"), key)
    lab.ok("POST", f"/templates/{key}/publish", {"share": 10})
    review = editor.fill(f"/admin/broadcasts/new?template={key}", follow=False, **ORDER | {"topic": "news"}).location
    broadcast = editor.fill(review, "/send", follow=False).location.rpartition("/")[2]

    lab.advance("5h")

    assert timedelta(minutes=59) < max(map(waited, lab.messages(broadcast))) < timedelta(minutes=65)


def test_staff_stay_logged_in_and_every_page_says_that_the_mode_is_on(lab):
    admin, secret = lab.staff("admin"), pyotp.random_base32()
    message = lab.outcome(lab.template(email(body='<a href="{{ unsubscribe_url }}">Stop</a>')), someone())
    lab.advance("30d")

    assert "The clock has been moved to" in admin.page("/admin/")
    assert totp._step_of(secret, pyotp.TOTP(secret).now())
    assert lab.ok("GET", "/alerts")["items"] == []
    html = lab.ok("GET", f"/messages/{message['id']}?reveal=true")["content"]["html"]
    for path in ("/login", "/docs", re.search(r'http://localhost(/unsubscribe/[^"]+)', html)[1]):
        reply = lab.app.test_client().get(path)
        assert reply.status_code == 200 and "Testing mode." in reply.text, path


def test_only_a_manage_key_in_the_testing_mode_sees_a_secret(lab, open_site):
    key = lab.template(email("Code {{ data.code }}"), sample={"code": "1"}, secret_fields=["code"])
    path = f"/messages/{lab.outcome(key, someone(), data={'code': '915377'})['id']}"
    lab.advance("7d")
    reader = {"Authorization": f"Bearer {lab.new_key('read', 'send')}"}

    assert lab.ok("GET", f"{path}?reveal=true")["content"]["subject"] == "Code 915377"
    assert "915377" not in lab.api("GET", path).text
    assert lab.api("GET", f"{path}?reveal=true", headers=reader).status_code == 403
    assert lab.api("POST", "/testing/reset", headers=reader).status_code == 403
    earnest = open_site()
    assert "915377" not in str(earnest.ok("GET", f"{path}?reveal=true"))
    assert [earnest.api("POST", f"/testing/{route}", {}).status_code for route in ("advance", "reset")] == [404, 404]


def test_a_reset_leaves_no_person_and_puts_the_clock_back(lab):
    key, eva = lab.template(), someone(email="bounce@capture.test")
    lab.ok("POST", "/topics/news/members", {"recipients": [eva]})
    lab.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"other": {"email": False}}})
    lab.ok("POST", "/events", {"template": key, "to": [eva]}, {"Idempotency-Key": "one"})
    lab.advance("2d")
    lab.ok("PUT", "/topics/everybody", {"where": []})
    lab.template(email("Later"), key)

    def edited_in():
        return datetime.fromisoformat(lab.ok("GET", "/templates")["items"][0]["edited_at"]) - datetime.now(UTC)

    assert edited_in() > timedelta(days=1)

    lab.ok("POST", "/testing/reset")

    assert clock.offset() == timedelta() >= edited_in()
    assert [topic["key"] for topic in lab.ok("GET", "/topics")["items"]] == ["everybody"]
    with lab.db.read() as conn:
        tables = Base.metadata.tables
        assert not [name for name in EMPTIED if conn.scalar(select(func.count()).select_from(tables[name]))]
        assert not [name for name in KEPT if eva["id"] in str(conn.execute(select(tables[name])).all())]
    again = lab.ok("POST", "/events", {"template": key, "to": [someone()]}, {"Idempotency-Key": "one"})["id"]
    lab.advance()
    assert lab.counts(again) == {"sent": 1}


def test_the_clock_survives_a_restart_and_the_other_mode_is_refused(lab, open_site):
    lab.advance("3d")
    for by in ("-1d", "soon", "4000d"):
        assert lab.api("POST", "/testing/advance", {"by": by}).status_code == 422
    clock.set_offset(timedelta())

    migrate(open_site(testing=True).db)

    assert clock.offset() == timedelta(days=3)
    with pytest.raises(BadSetting, match="was made for testing"):
        migrate(open_site().db)
    assert "`zvonek serve` alone" in zvonek(lab.settings, "worker").output


def test_a_database_in_real_use_is_refused(site):
    refused = zvonek({"data_dir": site.settings["data_dir"], "testing": "true"}, "keys", "create", "tests")
    assert refused.exit_code == 1 and "was not made for testing" in refused.output


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("email_providers", "smtp"),
        ("sms_providers", "twilio"),
        ("database_url", "postgresql:///x"),
        ("redis_url", "unix:///x"),
    ],
)
def test_it_never_starts_beside_anything_real(name, value):
    with pytest.raises(BadSetting, match=f"ZVONEK_TESTING: .* Unset ZVONEK_{name.upper()}"):
        load_settings(_env_file=None, testing=True, **{name: value})


def test_alerts_go_to_no_route():
    url = "http://127.0.0.1:9/"
    settings = load_settings(
        _env_file=None, testing=True, alert_webhook_url=url, alert_pagerduty_key="k", heartbeat_url=url
    )
    assert not routes_in_use(settings) and not settings.heartbeat_url


def test_skipped_time_is_not_taken_for_an_app_that_fell_silent(lab, open_site):
    key, deltas = lab.template(), Deltas()
    for hours in list(range(4 * 7 * 24)) * 5:
        deltas.add_event(key, clock.now() - timedelta(hours=hours))
    with lab.db.write() as conn:
        deltas.write(conn)

    lab.advance("2d")

    assert lab.ok("GET", "/alerts")["items"] == []
    run_round(open_site().service, everything=True)
    assert [alert["kind"] for alert in lab.ok("GET", "/alerts")["items"]] == ["template_silent"]
