"""Retakes the pictures in docs/images from a fresh demo: `python -m tests.browser.pictures URL [NAME…]`."""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from dashboard.demo.seed import PASSWORD
from tests.browser.chromium import launch

FOLDER = Path(__file__).parents[2] / "docs/images"
SIZE = {"width": 1360, "height": 860}


def editor(page):
    page.goto("/admin/templates/order-shipped")
    page.get_by_text("E-mail", exact=True).first.click()
    page.frame_locator("iframe").get_by_text("Track the parcel").wait_for()


def translating(page):
    page.goto("/admin/translations/")
    page.locator("a[href*='order-shipped'][href*='cs']").first.click()
    change = page.get_by_text("What changed since it was translated").last
    change.evaluate("each => scrollBy(0, each.closest('.card').getBoundingClientRect().top - 16)")


def person(page):
    page.goto("/admin/people/show?recipient_id=2041")
    page.get_by_label("What did they expect?").fill("Payment received")
    page.get_by_role("button", name="Find out").click()
    page.get_by_text("Reply for the customer").wait_for()
    page.evaluate("scrollTo(0, 0)")


def charts(page):
    page.goto("/admin/?period=14d")
    page.locator(".main-svg").first.wait_for()


PICTURES = {editor: "editor", translating: "editor", person: "support", charts: "oncall"}
"""Each is named after the function that opens its screen, and is taken in that role."""


def log_in(page, role):
    # An editor's page signs off as it is left, or the next one would say that it is still open.
    page.goto("/healthz")
    page.wait_for_timeout(1000)
    page.context.clear_cookies()
    page.goto("/login")
    page.get_by_label("E-mail").fill(f"{role}@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("**/admin/**")


def main(url, *names):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(base_url=url, viewport=SIZE, reduced_motion="reduce")
        page.set_default_timeout(120_000)
        for show, role in PICTURES.items():
            if names and show.__name__ not in names:
                continue
            log_in(page, role)
            show(page)
            page.mouse.move(0, 0)
            page.wait_for_timeout(1500)
            page.screenshot(path=(path := FOLDER / f"{show.__name__}.png"))
            print(path)


if __name__ == "__main__":
    main(*sys.argv[1:])
