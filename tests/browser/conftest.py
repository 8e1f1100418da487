import threading
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright
from werkzeug.serving import make_server

from dashboard.app import create_app
from dashboard.demo import add_demo_routes, demo_service
from pipeline.worker.runners.embedded import EmbeddedRunner
from tests.browser.chromium import launch
from tests.servers import free_port
from tests.site import PASSWORD

expect.set_options(timeout=60_000)

# A control is on the page a moment before the page's scripts have run, and only a test is quick enough to use it then.
# Playwright waits with every click and every typing for as long as an ancestor says that it is disabled.
DISABLED_UNTIL_SCRIPTS_HAVE_RUN = """{
  const parsing = new MutationObserver(() => {
    if (!document.documentElement) return;
    document.documentElement.ariaDisabled = "true";
    parsing.disconnect();
  });
  parsing.observe(document, { childList: true });
  addEventListener("DOMContentLoaded", () => {
    parsing.disconnect();
    document.documentElement.ariaDisabled = null;
  }, { capture: true });
}"""


@pytest.fixture(scope="package")
def browser(request):
    with sync_playwright() as playwright:
        yield launch(playwright, *getattr(request, "param", ()))


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error or breach of the CSP."""
    faults = []
    context = browser.new_context(viewport={"width": 1360, "height": 900})
    context.set_default_timeout(60_000)
    context.add_init_script(f"if (window === top) {DISABLED_UNTIL_SCRIPTS_HAVE_RUN}")
    context.on("weberror", lambda error: faults.append(f"{error.page and error.page.url}: {error.error.stack}"))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def serving(storage):
    """Serves an app on a port, with the pipeline running behind it."""
    with ExitStack() as stack:

        def serve(app, port):
            service, server = app.extensions["zvonek"], make_server("127.0.0.1", port, app, threaded=True)
            stack.callback(service.close)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            runner = EmbeddedRunner(service)
            runner.start()
            stack.callback(runner.stop)

        yield serve


@pytest.fixture
def live(open_site, sendgrid, serving):
    """A Site that a browser can reach at `live.url`, sending through the SendGrid stand-in in the background."""
    port = free_port()
    site = open_site(**sendgrid.settings, public_url=f"http://127.0.0.1:{port}")
    site.url = site.service.public_url
    serving(site.app, port)
    return site


@pytest.fixture
def log_in(live, page):
    def as_role(role):
        page.goto(f"{live.url}/login")
        page.get_by_label("E-mail").fill(live.add_staff(role))
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Log in", exact=True).click()
        page.wait_for_url("**/admin/**")
        return page

    return as_role


@pytest.fixture
def demo(tmp_path, serving):
    """The demo's service, served at its `public_url`, without the trickle of traffic."""
    port = free_port()
    service = demo_service(tmp_path / "demo", f"http://127.0.0.1:{port}")
    app = create_app(service)
    add_demo_routes(app)
    serving(app, port)
    return service
