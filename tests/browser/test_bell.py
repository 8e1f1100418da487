import json
from contextlib import closing
from datetime import timedelta

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from dashboard.demo.cast import VISITOR
from dashboard.demo.scenes.channels import EMAIL_AFTER_SECONDS, MENTION
from pipeline.inbox.hub import hub_of
from pipeline.models.messages import Message
from tests.browser.axe import assert_accessible
from tests.caller import email, someone
from tests.fakes.http import HttpFake, Reply
from tests.fakes.push import FakeWebPush, point
from tests.pipeline.inbox.bell import Tab
from tests.servers import eventually, free_port

CONTENT = {"inapp": {"title": "{{ data.title }}", "body": "<b>News</b>", "url": "{{ data.url }}"}}
SAMPLE = {"title": "Hello", "url": "#reply"}
# Chromium forgets a notification if `getNotifications` is called while it is being shown.
TELL_WHAT_IS_SHOWN = """const show = registration.showNotification.bind(registration);
    registration.showNotification = (title, options) => show(title, options)
        .then(() => new BroadcastChannel("shown").postMessage([title, options.tag, options.data.zvonek]));"""


class CustomerApp(HttpFake):
    """An app on an origin of its own, under a strict policy."""

    def answer(self, request):
        zvonek = self.site.service.public_url
        if request.path == "/token":
            self.tokens += 1
            return Reply(200, self.site.ok("POST", f"/recipients/{self.person['id']}/inbox-token"))
        if request.path == "/zvonek-worker.js":
            script = f'importScripts("{zvonek}/inbox/push-worker.js"); {TELL_WHAT_IS_SHOWN}'
            return Reply(200, script.encode(), {"Content-Type": "text/javascript"})
        page = f"""<!doctype html><html lang="{request.path[1:]}"><title>App</title>
            <script src="{zvonek}/inbox/bell.js" defer></script><script src="{zvonek}/inbox/push.js"></script>
            <main><h1>App</h1><zvonek-bell token-url="/token"></zvonek-bell></main>"""
        policy = f"default-src 'self'; script-src 'self' {zvonek}; connect-src 'self' {zvonek}"
        return Reply(200, page.encode(), {"Content-Type": "text/html", "Content-Security-Policy": policy})


@pytest.fixture
def open_app(open_site, sendgrid, serving):
    with closing(CustomerApp()) as app:

        def opened(**settings):
            port = free_port()
            app.site = open_site(
                **sendgrid.settings, **settings, public_url=f"http://127.0.0.1:{port}", inbox_origins=app.url
            )
            app.person, app.tokens = someone(), 0
            serving(app.site.app, port)
            return app

        yield opened
        hub_of(app.site.service).is_serving = lambda: False


def test_the_bell_rings_in_two_tabs_and_reading_in_one_saves_the_email(open_app, page, sendgrid, clock):
    app, other = open_app(), page.context.new_page()
    site, later = app.site, {"channel": "email", "after": "1h", "unless_read": True}
    key = site.template(CONTENT | email(), sample=SAMPLE, channels=[{"channel": "inapp"}, later])
    for tab, language in ((page, "en"), (other, "cs")):
        with tab.expect_response("**/stream"):
            tab.goto(f"{app.url}/{language}")
        tab.evaluate("() => { window.rung = []; addEventListener('zvonek-item', (e) => rung.push(e.detail.title)) }")
    event = site.post(key, app.person, data=SAMPLE | {"title": "<img src=x> replied"})
    expect(page.get_by_role("button", name="Notifications, 1 unread")).to_be_visible()
    other.get_by_role("button", name="Oznámení, 1 nepřečtené").click()
    assert [tab.evaluate("rung") for tab in (page, other)] == [["<img src=x> replied"]] * 2

    page.get_by_role("button", name="Notifications").press("Enter")
    expect(page.get_by_role("listitem")).to_contain_text("<b>News</b>")
    assert "/preferences/" in page.get_by_role("link", name="Notification settings").get_attribute("href")
    assert_accessible(page)
    page.get_by_role("link", name="<img src=x> replied").click()
    expect(other.get_by_role("button", name="Označit jako nepřečtené")).to_be_visible()
    expect(other.locator(".badge")).to_be_hidden()

    clock.shift(timedelta(hours=2))
    eventually(lambda: site.ok("GET", f"/events/{event}")["done"])
    assert (site.states(event), sendgrid.mails) == ([("delivered", None), ("skipped", "already_read")], [])

    # Every token has expired by now.
    tokens = app.tokens
    site.post(key, app.person, data={"title": "Not a link", "url": "javascript:alert(1)"})
    expect(page.get_by_role("listitem").first).to_contain_text("Not a link")
    expect(page.get_by_role("listitem").first.get_by_role("link")).to_have_count(0)
    assert app.tokens > tokens
    page.get_by_role("button", name="Delete").first.press("Enter")
    expect(other.get_by_role("listitem")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Notifications")).to_be_focused()


def test_without_a_stream_the_bell_polls_pages_and_says_when_it_fails(open_app, page):
    app = open_app(inbox_streams=0)
    key = app.site.template(CONTENT, sample=SAMPLE)
    page.clock.install()
    with page.expect_response("**/count"):
        page.goto(f"{app.url}/en")
    for _ in range(22):
        app.site.post(key, app.person, data=SAMPLE)
    eventually(lambda: Tab(app.site, app.person).unread == 22)
    page.clock.fast_forward(20_000)
    page.route("**/items?*", lambda route: route.abort(), times=1)
    page.get_by_role("button", name="Notifications, 22 unread").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("listitem")).to_have_count(20)
    page.get_by_role("button", name="Show older").click()
    expect(page.get_by_role("listitem")).to_have_count(22)
    page.get_by_role("button", name="Mark all as read").click()
    expect(page.get_by_role("button", name="Mark as unread")).to_have_count(22)


@pytest.mark.parametrize("browser", [["chromium"]], indirect=True, ids=["with notifications"])
def test_the_helper_subscribes_with_our_key_and_the_worker_shows_a_push(open_app, page):
    with closing(FakeWebPush()) as webpush:
        app, device = open_app(**webpush.settings), webpush.device("laptop")
        page.context.grant_permissions(["notifications"])
        page.goto(f"{app.url}/en")
        devtools, registered = page.context.new_cdp_session(page), []
        devtools.on("ServiceWorker.workerRegistrationUpdated", lambda told: registered.extend(told["registrations"]))
        devtools.send("ServiceWorker.enable")
        # The browser would ask its maker's push service, so that one call is the stand-in's.
        subscribe = """async (subscription) => {
            PushManager.prototype.getSubscription = async () => null;
            PushManager.prototype.subscribe = async ({ applicationServerKey }) => {
                window.key = btoa(String.fromCharCode(...applicationServerKey));
                return { toJSON: () => subscription };
            };
            return [await zvonekPush.subscribe(), key.replaceAll("+", "-").replaceAll("/", "_").replace("=", "")];
        }"""
        body, key = page.evaluate(subscribe, device["subscription"])
        assert key == point(webpush.key)
        app.site.ok("POST", f"/recipients/{app.person['id']}/devices", body)
        app.site.post(app.site.template({"push": CONTENT["inapp"]}, sample=SAMPLE), app.person, data=SAMPLE)
        (push,) = eventually(lambda: webpush.pushes)
    page.evaluate("() => { new BroadcastChannel('shown').onmessage = ({ data }) => { window.shown = data } }")
    worker = {"origin": app.url, "registrationId": registered[0]["registrationId"]}
    devtools.send("ServiceWorker.deliverPushMessage", worker | {"data": json.dumps(vars(push))})
    assert eventually(lambda: page.evaluate("window.shown")) == ["Hello", push.id, "#reply"]


def test_the_demos_sample_app_rings_and_mails_what_is_left_unread(demo, page, clock):
    page.goto(f"{demo.public_url}/demo/app")
    expect(page.get_by_role("button", name="Notifications, 3 unread")).to_be_visible()
    page.get_by_role("button", name="Mention me").click()
    bell = page.get_by_role("button", name="Notifications, 4 unread")
    expect(bell).to_be_visible()

    def mails():
        theirs = select(Message.status).filter_by(template_key=MENTION, channel="email", address=VISITOR.email)
        with demo.db.read() as conn:
            return conn.scalars(theirs.order_by(Message.id)).all()

    clock.shift(timedelta(seconds=EMAIL_AFTER_SECONDS))
    eventually(lambda: mails() == ["sent"] * 4)
    bell.click()
    expect(page.get_by_role("listitem").filter(has_text="Omar mentioned you")).to_be_visible()
