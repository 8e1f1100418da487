"""Open pages stay true. The browser's clock is moved on, so that no test waits for an interval."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import insert

from dashboard.auth.sessions import end_all_sessions
from pipeline.base import clock
from pipeline.models.alerts import Alert
from tests.caller import someone
from tests.servers import eventually


@pytest.fixture
def oncall(page, log_in):
    page.clock.install()
    return log_in("oncall")


def send(live, key, *to):
    event = live.post(key, *to)
    eventually(lambda: live.counts(event) == {"sent": len(to)})


def test_a_report_and_its_banners_refresh_and_keep_what_the_reader_did(live, oncall):
    page, key = oncall, live.template(name="News")
    send(live, key, someone())
    page.goto(f"{live.url}/admin/?period=3h")
    page.get_by_text("The numbers as a table").click()
    table, sent = page.locator(".scrolls"), page.locator("a.tile").first
    sent.focus()
    table.evaluate("table => table.scrollTop = 200")
    page.evaluate("scrollTo(0, 500)")
    top = sent.bounding_box()["y"]

    send(live, key, someone(), someone())
    with live.db.write() as conn:
        firing = {"kind": "render_errors", "subject": key, "summary": "It fails", "fired_at": clock.now()}
        conn.execute(insert(Alert).values(id="alert", last_bad_at=clock.now() + timedelta(hours=1), **firing))
    page.clock.fast_forward(16_000)
    expect(sent.locator("strong")).to_have_text("3")
    expect(page.get_by_label("Alerts")).to_contain_text("A template cannot be filled in: “News”, since")
    expect(sent).to_be_focused()
    assert table.is_visible() and table.evaluate("table => table.scrollTop") == 200
    assert sent.bounding_box()["y"] == pytest.approx(top, abs=2)
    assert page.locator(".chart").first.evaluate("chart => chart.data[0].y.reduce((sum, y) => sum + y, 0)") == 3

    # A page with nothing to refresh of its own still gets the banners.
    page.goto(f"{live.url}/admin/alerts/thresholds")
    page.get_by_label("Has waited (seconds)").fill("77")
    live.ok("PUT", "/pauses/all")
    page.clock.fast_forward(11_000)
    expect(page.get_by_label("Pauses")).to_contain_text("All sending is paused")
    expect(page.get_by_label("Has waited (seconds)")).to_have_value("77")


def test_the_focus_follows_its_button_and_never_passes_to_another(live, oncall):
    page = oncall
    live.ok("PUT", "/pauses/channel:email")
    page.goto(f"{live.url}/admin/pauses/")
    resume = page.get_by_role("button", name="Resume: E-mail").or_(page.get_by_role("button", name="Resume : E-mail"))
    resume.focus()
    stamp = page.locator("#in-force [name=_stamp]").input_value()
    live.ok("PUT", "/pauses/all")
    page.clock.fast_forward(6_000)
    expect(page.locator("#in-force .cause")).to_have_count(2)
    expect(resume).to_be_focused()
    assert resume.evaluate("button => button.form._stamp.value") == stamp

    live.ok("DELETE", "/pauses/channel:email")
    page.clock.fast_forward(6_000)
    expect(page.locator("#in-force .cause")).to_have_count(1)
    expect(page.locator("#in-force")).to_be_focused()


def test_a_page_says_since_when_and_why_it_is_stale(live, oncall):
    page, notice = oncall, oncall.locator("#stale-notice p:visible")
    page.goto(f"{live.url}/admin/health/")
    heard = page.locator("p", has_text="heard from").first
    expect(heard).to_be_visible()
    held = page.locator("a.tile", has_text="Held")
    held.focus()
    live.ok("PUT", "/pauses/channel:sms")
    page.clock.fast_forward(6_000)
    expect(held).to_contain_text("1 pause in force")
    expect(held).to_be_focused()

    page.context.set_offline(True)
    page.clock.fast_forward(600_000)
    expect(notice).to_contain_text("Zvonek cannot be reached.")
    expect(notice).to_contain_text(f"Not refreshed since {page.locator('#rendered-at').text_content()}.")
    expect(heard).to_contain_text("heard from 10 minutes ago")
    assert "just now" not in page.inner_text("main")

    page.context.set_offline(False)
    page.clock.fast_forward(6_000)
    expect(notice).to_have_count(0)
    expect(heard).not_to_contain_text("minutes ago")

    with live.db.write() as conn:
        end_all_sessions(conn)
    page.clock.fast_forward(6_000)
    expect(notice).to_contain_text("Your log-in has expired.")
