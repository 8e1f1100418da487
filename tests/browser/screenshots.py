"""Pictures of a running demo: `python -m tests.browser.screenshots URL FOLDER PATH…`, each wide and at phone width."""

import re
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from dashboard.demo.seed import PASSWORD
from tests.browser.chromium import launch

SIZES = {"wide": {"width": 1360, "height": 860}, "phone": {"width": 390, "height": 800}}


def main(url, folder, *paths):
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        page.on("pageerror", lambda error: print("script error:", error))
        page.on("console", lambda line: line.type == "error" and print("console:", line.text))
        page.goto(f"{url}/login")
        page.get_by_label("E-mail").fill("admin@example.com")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url("**/admin/")
        for path in paths:
            for name, size in SIZES.items():
                page.set_viewport_size(size)
                status = page.goto(url + path).status
                page.wait_for_timeout(700)
                picture = Path(folder, f"{re.sub(r'[^a-zA-Z0-9]+', '-', path).strip('-')[:40]}-{name}.png")
                page.screenshot(path=picture, full_page=True)
                too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
                print(status, picture, "scrolls sideways" if too_wide else "")


if __name__ == "__main__":
    main(*sys.argv[1:])
