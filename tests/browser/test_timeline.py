"""An editor builds a timeline of follow-ups without writing code."""

from playwright.sync_api import expect

from tests.caller import email


def test_an_editor_builds_and_tries_a_timeline(live, log_in):
    tips, offer = (live.template(email(f"Our {name}"), name=name) for name in ("Tips", "Offer"))
    key, page = live.draft(name="Welcome", tracking={"clicks": True}), log_in("editor")
    page.goto(f"{live.url}/admin/templates/{key}")
    page.get_by_role("button", name="Follow-ups").click()
    first, second = (page.get_by_role("group", name=f"Follow-up {number}") for number in (1, 2))
    page.get_by_role("button", name="Add a follow-up").click()
    first.get_by_label("Send").select_option(label="Tips")
    first.get_by_label("Going by the first message").select_option("clicked")
    page.get_by_role("button", name="Add a follow-up").click()
    second.get_by_label("After", exact=True).fill("7")
    second.get_by_label("Send").select_option(label="Offer")
    second.get_by_role("button", name="Add a condition").click()
    second.get_by_label("Field", exact=True).select_option(label="Another attribute…")
    second.get_by_label("Name of the attribute").fill("plan")
    second.get_by_label("Value").fill("free")
    page.get_by_label("Stop when they reach the goal").fill("subscribed")
    page.get_by_label("Their plan").fill("free")
    expect(page.locator(".notice.wait:visible")).to_have_text(
        "At once: Welcome. After 3 days, unless clicked: Tips. After 7 days, if plan is “free”: Offer. "
        "Stop when they reach “subscribed”."
    )
    page.get_by_label("With the first message").select_option("clicked")
    tried = page.get_by_role("list", name="What they would get").get_by_role("listitem")
    expect(tried).to_contain_text(["Hello Eva", "Skipped. They had clicked", "Our Offer"])
    expect(page.locator(".save-state")).to_contain_text("Draft saved")
    live.ok("POST", f"/templates/{key}/publish", {})
    event = live.ok("GET", f"/events/{live.post(key, 'eva')}")
    assert [each["template"] for each in event["follow_ups"]] == [tips, offer]
