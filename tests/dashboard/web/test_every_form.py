"""Walks every staff form: it browses the demo's data as an admin, and sends each form that it meets twice."""

import re
from collections import Counter, deque
from io import BytesIO
from itertools import islice
from urllib.parse import parse_qsl, urljoin, urlsplit

import pyotp
from flask import request
from lxml import html
from sqlalchemy import select

from dashboard.demo import add_demo_routes, history
from dashboard.demo.seed import PASSWORD, seed
from pipeline.models.recipients import Device
from tests.pipeline.support.pages import person_url

NO_REDIRECT = {
    # The editor's calls, in JSON.
    *("editor.preview", "editor.units", "editor.confirm", "editor.correct", "editor.digest", "editor.earlier"),
    *("tests.send", "tests.destination", "images.upload"),
    # A segment's count, in JSON.
    *("segments.estimate", "segments.count"),
    *("timelines.trial", "timelines.funnel"),
    # Previews in a frame, and a download.
    *("layouts.preview", "brands.preview", "blocks.preview", "people.export"),
}
SENT_EMPTY = {
    *("account.connect_sso", "account.disconnect_sso", "admin.add_starters", "admin.first_key"),
    *(
        "alerts.acknowledge",
        "alerts.close",
        "alerts.snooze",
        "alerts.end_snooze",
        "alerts.test_route",
        "health_page.check_provider",
        "health_page.forget_worker",
    ),
    *(
        "broadcasts.pause",
        "broadcasts.resume",
        "broadcasts.save_correction",
        "broadcasts.send",
        "pauses.clear",
        "pauses.stop",
    ),
    *("brands.approve", "brands.settle_import", "brands.remove", "blocks.remove", "layouts.stop"),
    *("messages.resend", "messages.send_now", "people.confirm_merge", "suppressions.lift_together"),
    *("health_page.send_code", "health_page.enter_code", "health_page.remove_destination"),
    *("experiments.keep", "review.try_first"),
    *("people.stop_follow_ups", "broadcasts.cancel_follow_ups", "timelines.stop_step"),
    *("review.ask", "review.decline", "review.fix", "review.publish", "translations.preview", "translations.upload"),
}
"""The walk may not come to a page on which these can succeed. It still proves their redirect and their repeat."""
TYPED = {
    "endpoints.add": lambda form: {"url": "https://walker.example/in"},
    "endpoints.save": lambda form: {"url": "https://walker.example/in"},
    "keys.add": lambda form: {"name": "Shop"},
    "staff.add": lambda form: {"email": "new@example.com", "roles": "editor"},
    "account.password": lambda form: {"password": PASSWORD},
    "account.two_step_on": lambda form: {"code": pyotp.TOTP(form.get("secret", ["A" * 32])[0]).now()},
    "topics.add": lambda form: {"people": "1000"},
    "segments.create": lambda form: {"name": "Walkers who fit"},
    "broadcasts.check": lambda form: (
        {"topic": "customers"}
        | {name: "https://example.com" if "url" in name else "1" for name in form if name.startswith("data.")}
    ),
    "suppressions.add": lambda form: {"address": "walker@example.com"},
    "people.erase_person": lambda form: {"confirmation": "erase"},
    "imports.upload": lambda form: {"file": (b"email\nwalker@example.com\n", "list.csv")},
}
"""What to type, where a word in each required box is not enough."""
LAST = ("people.erase_person", "templates.shelve", "topics.delete", "endpoints.remove", "staff.change", "login.logout")
"""These take away pages that the walk still needs."""
REPUBLISHING = ("layouts.", "brands.", "blocks.", "phrases.", "history.")
"""Junk that these accept, such as an odd name, would check every template again."""
PAGES_PER_VIEW = 4
JUNK = ("", "-1e999", "9" * 40, "0001-01-01T00:00", "<b>{{ ž'\"%s\\ ../\u202e" * 60, "a\0b")


class Walk:
    def __init__(self, site):
        self.site, self.visitor, self.urls = site, site.staff("admin"), site.app.url_map.bind("localhost")
        self.queue, self.queued, self.visits = deque(), set(), Counter()
        self.runs, self.done, self.refused, self.later, self.faults = Counter(), {}, {}, {}, []
        self.wanted = {rule.endpoint for rule in self.rules("POST")} - NO_REDIRECT
        for endpoint in self.wanted:
            site.app.view_functions[endpoint] = self.counted(endpoint)

    def rules(self, method):
        views = self.site.app.view_functions
        rules = self.site.app.url_map.iter_rules()
        return [rule for rule in rules if method in rule.methods and views[rule.endpoint].guard.kind == "staff"]

    def counted(self, endpoint):
        view = self.site.app.view_functions[endpoint]

        def counting(**values):
            self.runs[endpoint] += request.method == "POST"
            return view(**values)

        return view.guard(counting)

    def add(self, url, first=False):
        parts = urlsplit(url)
        if parts.netloc in ("", "localhost") and parts.path.startswith("/admin/") and self.urls.test(parts.path):
            url = f"{parts.path}?{parts.query}"
            kind = self.urls.match(parts.path)[0], *sorted(name for name, _ in parse_qsl(parts.query))
            screen = f"{kind[0].partition('.')[0]}."
            has_forms_left = any(name.startswith(screen) for name in self.wanted - self.done.keys() - self.later.keys())
            most = PAGES_PER_VIEW if has_forms_left and not kind[2:] else 1
            if first or (url not in self.queued and self.visits[kind] < most):
                self.visits[kind] += 1
                self.queued.add(url)
                (self.queue.appendleft if first else self.queue.append)(url)

    def browse(self):
        while self.queue:
            reply = self.visitor.get(self.queue.popleft(), follow_redirects=True, buffered=True)
            if reply.mimetype != "text/html" or not reply.text.strip():
                continue
            page = html.fromstring(reply.text)
            for link in page.xpath("//a/@href"):
                self.add(urljoin(reply.request.url, link))
            for url, fields in forms_on(page, reply.request.url):
                endpoint = self.urls.match(urlsplit(url).path, "POST")[0]
                if endpoint in LAST:
                    self.later[endpoint] = url, fields
                elif endpoint in self.wanted - self.done.keys() and self.runs[endpoint] < 3:
                    self.send_twice(endpoint, url, fields)

    def post(self, url, fields):
        files = {name: (BytesIO(value[0]), value[1]) for name, value in fields.items() if isinstance(value, tuple)}
        return self.visitor.client.post(url, data=fields | files)

    def send_twice(self, endpoint, url, fields):
        before, cookie = self.runs[endpoint], self.visitor.client.get_cookie("zvonek_session").value
        fields = fields | TYPED.get(endpoint, lambda form: {})(fields)
        first = self.post(url, fields)
        if first.status_code != 303:
            self.faults.append(f"{endpoint} answers {first.status_code}, not with a redirect")
            self.done[endpoint] = url, fields
            return
        # On a double click, the browser never sees the first answer's cookie.
        self.visitor.client.set_cookie("zvonek_session", cookie)
        second = self.post(url, fields)
        if (second.location, self.runs[endpoint]) != (first.location, before + 1):
            self.faults.append(f"{endpoint} acts twice")
        reply = self.visitor.get(first.location, follow_redirects=True)
        problems = html.fromstring(reply.text).xpath(
            "//main//p[@class='notice bad'][@role='alert'] | //*[@class='field-error']"
        )
        if problems or reply.status_code != 200:
            self.refused[endpoint] = [each.text_content() for each in problems] or reply.status_code
        else:
            self.done[endpoint] = url, fields
            self.add(reply.request.url, first=True)

    def expect_a_proper_page(self, what, reply):
        is_framed = reply.mimetype != "text/html" or 'id="navigation"' in reply.text or reply.status_code < 400
        if reply.status_code >= 500 or not is_framed:
            self.faults.append(f"{what} gives a bare {reply.status_code}")


def forms_on(page, page_url):
    """Each URL that a form posts to, with the fields that its last button sends, and a word in every required box."""
    for form in page.forms:
        if form.method != "POST":
            continue
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        for box in form.xpath(".//*[@required][@name]"):
            if not any(fields.get(box.name, ())):
                fields[box.name] = [PASSWORD if box.get("type") == "password" else "walker"]
        owned = "//button[@form=$id] | //form[@id=$id]//button" if form.get("id") else ".//button[not(@form)]"
        pressed = {}
        for button in form.xpath(owned, id=form.get("id", "")):
            if button.get("type") != "button":
                url = urljoin(page_url, button.get("formaction") or form.action or "")
                pressed[url] = {button.get("name"): [button.get("value", "")]} if button.get("name") else {}
        yield from ((url, fields | button) for url, button in pressed.items())


def test_every_form_redirects_acts_once_and_takes_junk(open_site, monkeypatch):
    # A thin history has the same screens, and is made in a fraction of the time.
    moments = history._moments
    monkeypatch.setattr(history, "_moments", lambda *args: islice(moments(*args), 0, None, 10))
    site = open_site(dns_resolver="off")
    seed(site.service)
    add_demo_routes(site.app)
    site.app.testing = False
    walk = Walk(site)
    walk.add("/admin/")
    # Few people have a device, and the links that the walk happens to meet first may lead to none of them.
    with site.db.read() as conn:
        owner = conn.scalar(select(Device.recipient_id).order_by(Device.recipient_id))
    walk.add(person_url(owner))
    walk.browse()
    for endpoint in LAST:
        if endpoint in walk.later:
            walk.send_twice(endpoint, *walk.later[endpoint])

    walk.visitor = site.staff("admin")
    _, bare = walk.visitor.form("/admin/account/", "/logout")
    refusals = dict(walk.refused)
    accepted, rules = set(walk.done), {rule.endpoint: rule for rule in walk.rules("POST")}
    for endpoint in rules.keys() - accepted - NO_REDIRECT:
        walk.send_twice(endpoint, some_path(rules[endpoint]), bare)
    unwalked = {name: refusals.get(name) for name in rules.keys() - accepted - NO_REDIRECT - SENT_EMPTY}

    for endpoint in rules.keys() - {"login.logout"}:
        url, fields = walk.done.get(endpoint) or (some_path(rules[endpoint]), {})
        names = [name for name in fields if name not in bare]
        one_wrong = [fields | bare | {name: junk} for name, junk in zip(names, JUNK[1:], strict=False)]
        if endpoint.startswith(REPUBLISHING):
            one_wrong = []
        for trial in (bare, *one_wrong, *(dict.fromkeys(names, junk) | bare for junk in JUNK if names)):
            walk.expect_a_proper_page(f"{endpoint} with {trial!r:.300}", walk.post(url, trial))
    assert not (walk.faults or unwalked), "\n".join([*walk.faults, *map(str, unwalked.items())])
    assert rules.keys() >= NO_REDIRECT | SENT_EMPTY | TYPED.keys()


def some_path(rule):
    path = re.sub(r"<any\((\w+)[^>]*>", r"\1", rule.rule)
    return re.sub(r"<[^>]+>", "1", path)
