from playwright.sync_api import expect
from sqlalchemy import select

from dashboard.auth.sessions import end_all_sessions
from pipeline.models.access import ApiKey
from tests.site import PASSWORD


def test_a_key_is_made_once_through_an_error_an_expired_log_in_a_reload_and_back(live, log_in):
    page = log_in("admin")
    page.set_viewport_size({"width": 1360, "height": 860})
    page.goto(f"{live.url}/admin/keys/")
    assert page.locator(".side").evaluate("side => side.scrollHeight <= side.clientHeight")

    dialog = page.get_by_role("dialog")
    page.get_by_role("button", name="Make a key").click()
    dialog.get_by_label("Name").fill("Shop")
    dialog.get_by_role("checkbox", name="Send").uncheck()
    dialog.get_by_role("button", name="Make the key").click()
    expect(dialog).to_contain_text("Choose at least one.")
    expect(dialog.get_by_role("checkbox", name="Send")).to_be_focused()

    with live.db.write() as conn:
        end_all_sessions(conn)
    dialog.get_by_role("checkbox", name="Send").check()
    dialog.get_by_role("button", name="Make the key").click()
    page.get_by_label("E-mail").fill("admin@example.com")
    page.get_by_label("Password").fill("a wrong one")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("do not match")
    # The alert is on the page before its script has run.
    page.wait_for_load_state()
    assert page.reload().request.method == "GET"
    page.get_by_label("E-mail").fill("admin@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("nothing was saved")
    expect(dialog.get_by_label("Name")).to_have_value("Shop")

    dialog.get_by_role("button", name="Make the key").dblclick(delay=30)
    expect(page.locator(".copyable")).to_contain_text("zv_")
    page.reload()
    expect(page.locator(".copyable")).to_have_count(0)
    page.go_back()
    expect(page.get_by_role("heading", name="Settings")).to_be_attached()
    with live.db.read() as conn:
        assert conn.scalars(select(ApiKey.name)).all() == ["Shop"]
