from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.pipeline.recipients.test_segments import add_people, where


def test_an_editor_builds_a_segment(live, log_in):
    spent = ["1 290,50", "900", "1,290"]
    add_people(
        live,
        30,
        lambda n: {"country": "DE" if n < 21 else "CZ", "spent": spent[n % 3], "vip": "Ano" if n == 1 else "Ne"},
    )
    page = log_in("editor")
    page.goto(f"{live.url}/admin/segments/")
    count = page.get_by_role("region", name="Who fits now")
    expect(count).to_contain_text("30 of 30 recipients")
    page.get_by_label("Name For staff only.").fill("Good customers")
    page.get_by_role("button", name="Add a condition").click()
    page.get_by_label("Field").select_option(label="country")
    expect(page.get_by_role("group", name="Common values").get_by_role("button")).to_have_text(["DE"])
    page.get_by_label("Comparison").select_option("in")
    page.get_by_role("button", name="DE", exact=True).click()
    page.get_by_label("Value", exact=True).press_sequentially("DEU (Deutschland)")
    page.get_by_role("button", name="Add a condition").click()
    expect(page.get_by_label("Field")).to_have_count(2)
    page.get_by_label("Field").last.select_option(label="spent")
    page.get_by_label("Value", exact=True).last.press_sequentially("1000.05")
    page.get_by_role("button", name="or…").last.click()
    page.get_by_label("Field").last.select_option(label="vip")
    page.get_by_label("Value", exact=True).last.select_option("yes")
    expect(
        page.get_by_text("whose country is “DE” or “DEU (Deutschland)” and (spent is more than 1000.05 or vip is yes).")
    ).to_be_visible()
    expect(count).to_contain_text("8 of 30 recipients")
    expect(count).to_contain_text("For 10 people, “spent” cannot be read as a number.")
    expect(count.get_by_role("listitem")).to_have_count(5)
    assert_accessible(page)
    assert not page.evaluate("dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.get_by_role("button", name="Save the segment").click()
    expect(page.get_by_label("Value", exact=True).nth(1)).to_have_value("1000.05")
    either = {"any": where("spent", 1000.05, "more_than") + where("vip", True)}
    assert live.ok("GET", "/topics/good-customers")["where"] == [
        *where("country", ["DE", "DEU (Deutschland)"], "in"),
        either,
    ]
