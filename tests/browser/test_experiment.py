from playwright.sync_api import expect

from tests.caller import email


def test_an_editor_tries_a_draft_on_a_share_and_then_keeps_it(live, log_in):
    key = live.template(email("Old"))
    live.draft(email("New"), key)
    page = log_in("editor")
    page.goto(f"{live.url}/admin/review/{key}")
    expect(page.get_by_role("button", name="Publish to everybody")).to_be_visible()
    expect(page.get_by_role("button", name="Try it on 10% first")).to_be_visible()
    page.get_by_label("Share of the recipients").select_option("25")
    page.get_by_role("button", name="Try it on 25% first").click()
    expect(page.get_by_role("heading", name="Too early to tell")).to_be_visible()
    assert live.ok("GET", f"/templates/{key}/experiment")["share"] == 25

    page.get_by_role("button", name="Keep the new version").click()
    page.get_by_role("dialog").get_by_role("button", name="Keep the new version").click()
    expect(page.get_by_text("editor@example.com kept the new version")).to_be_visible()
    page.get_by_role("link", name="History").click()
    expect(page.get_by_role("row", name="Version 2")).to_contain_text("Live")
