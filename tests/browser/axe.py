from axe_playwright_python.sync_playwright import Axe

# Unless it is told not to, axe also describes every element that has passed.
OPTIONS = {"resultTypes": ["violations"], "iframes": False}


def assert_accessible(page, context=None):
    found = Axe().run(page, context, OPTIONS)
    assert not found.violations_count, found.generate_report()
