import re
import subprocess

from playwright.sync_api import expect

from tests.servers import eventually


def test_from_an_empty_install_to_a_message_in_the_list_and_the_chart(live, log_in, sendgrid):
    page = log_in("admin")
    page.get_by_role("button", name="Add the starter templates").click()
    page.get_by_role("button", name="Make a key").click()
    command = page.locator("pre", has_text="zv_").inner_text()
    event = re.search(r"evt_\w+", subprocess.run(command, shell=True, capture_output=True, text=True).stdout)[0]
    eventually(lambda: live.counts(event) == {"sent": 1})

    page.get_by_role("link", name="Messages", exact=True).click()
    page.get_by_role("row").filter(has_text="Sent").get_by_role("link", name="admin@example.com").click()
    expect(page.frame_locator("iframe.mail").get_by_text("Hello Eva")).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    expect(page.locator(".tile").first.locator("strong")).to_have_text("1")
    page.wait_for_selector(".chart svg")
    # The chart may have begun a new step since the message was sent.
    assert page.locator(".chart").first.evaluate("chart => chart.data[0].y.at(-1) + chart.data[0].y.at(-2)") == 1
    assert [mail.subject for mail in sendgrid.mails] == ["Welcome aboard"]


def test_the_api_reference_loads_without_the_network(live, page):
    page.goto(f"{live.url}/api/v1/docs")
    expect(page.get_by_text("Say what happened")).to_be_visible()
