"""A whole Zvonek inside the test's process. Nothing runs in the background: `work()` does what the workers would."""

import re
import threading
from collections import Counter
from datetime import UTC, datetime
from functools import cache, cached_property
from urllib.parse import urlsplit

from jinja2 import Undefined
from jinja2.utils import missing
from lxml import html
from sqlalchemy import select

from dashboard.app import create_app
from dashboard.auth.sessions import start_session
from dashboard.staff.accounts import create_staff, find_staff, hash_password
from pipeline.base import clock
from pipeline.messages.rollups import Selection, totals_by
from pipeline.models.messages import Message
from pipeline.providers.registry import AllSettings
from pipeline.runtime.api_keys import SCOPES, create_key
from pipeline.runtime.service import Service
from pipeline.worker.jobs import PERIODIC_JOBS, QUEUE_JOBS, TICK
from tests.caller import COMMON_SETTINGS, Caller

PASSWORD = "correct horse battery"
password_hash = cache(lambda: hash_password(PASSWORD))


class Unprintable(Undefined):
    """A page may test for a variable that its view did not pass, but printing one fails the test."""

    def __str__(self):
        if self._undefined_obj is missing:
            self._fail_with_undefined_error()
        return ""


class Site(Caller):
    def __init__(self, **settings):
        self.settings = {"public_url": "http://localhost", **COMMON_SETTINGS, **settings}
        self.service = Service(AllSettings(_env_file=None, **self.settings))
        self.db = self.service.db

    @cached_property
    def app(self):
        app = create_app(self.service)
        app.testing = True
        app.jinja_env.undefined = Unprintable
        return app

    @cached_property
    def key(self):
        return self.new_key(*SCOPES)

    def new_key(self, *scopes):
        with self.db.write() as conn:
            return create_key(conn, "tests", scopes, "tests")

    def api(self, method, path, body=None, headers=None):
        content = {"data": body} if isinstance(body, bytes) else {"json": body} if body is not None else {}
        headers = {"Authorization": f"Bearer {self.key}", **(headers or {})}
        return self.app.test_client().open(f"/api/v1{path}", method=method, headers=headers, **content)

    def drain(self, job):
        next(each for each in QUEUE_JOBS if each.name == job).drain(self.service, threading.Event())

    def work(self):
        """Runs every job until nothing is due."""
        for _ in range(100):
            for job in PERIODIC_JOBS:
                with self.db.autocommit() as conn:
                    has_work = not job.only_when or job.only_when(conn, clock.now())
                if has_work:
                    job.run(self.service)
            with self.db.read() as conn:
                found = TICK.due(conn, clock.now())
            due = [job.name for job in QUEUE_JOBS if job.name in found]
            if not due:
                return
            for job in due:
                self.drain(job)
        raise AssertionError("the work never ends")

    def send(self, template, *to, **fields):
        """Posts an event, does the work, and returns the event's id."""
        event = self.post(template, *to, **fields)
        self.work()
        return event

    def outcome(self, template, to, **fields):
        (message,) = self.messages(self.send(template, to, **fields))
        return message

    def tell(self, sendgrid, *events):
        body, headers = sendgrid.signed(events)
        assert self.app.test_client().post("/webhooks/sendgrid", data=body, headers=headers).status_code == 204

    def add_staff(self, *roles):
        address = f"{'-'.join(roles)}@example.com"
        with self.db.write() as conn:
            if not find_staff(conn, address):
                create_staff(conn, address, list(roles), password_hash(), "tests")
        return address

    def staff(self, *roles):
        """A browser-like client that is logged in with these roles."""
        visitor, address = Visitor(self.app), self.add_staff(*roles)
        with self.db.write() as conn, visitor.client.session_transaction() as session:
            session["_user_id"] = start_session(conn, find_staff(conn, address))
        return visitor

    def assert_rollups_match_rows(self):
        names = ("bucket", "template_key", "channel", "provider")
        with self.db.read() as conn:
            messages = conn.execute(select(Message)).all()
            stored = totals_by(conn, Selection(), *names, "measure")
        found = {key: sums[key[-1]] for key, sums in stored.items() if key[2] and key[-1] != "created"}
        assert found == expected_rollups(messages)


def expected_rollups(messages):
    """Counts the rows by the rollups' documented rules, with none of their code."""
    bounds, expected = (0.25, 0.5, 1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, 14400, 86400), Counter()
    for each in messages:
        bucket = datetime.fromtimestamp(each.dated_at.timestamp() // 300 * 300, UTC)
        measures = Counter([":".join(filter(None, (each.status, each.reason)))])
        if each.status in ("sent", "delivered", "bounced"):
            marks = (
                "opened",
                "machine_opened",
                "clicked",
                "machine_clicked",
                "complained",
                "unsubscribed",
                "converted",
            )
            measures.update(name for name in ("tracks_opens", "tracks_clicks") if getattr(each, name))
            measures.update(mark for mark in marks if getattr(each, f"{mark}_at"))
            measures["segments"] = each.segments or 0
            if each.sent_at:
                waited = (each.sent_at - each.ready_at).total_seconds()
                measures[f"latency:{sum(waited > bound for bound in bounds)}"] = 1
        for measure, count in (+measures).items():
            expected[bucket, each.template_key, each.channel, each.provider or "", measure] += count
    return dict(expected)


class Visitor:
    def __init__(self, app):
        self.client = app.test_client()

    def get(self, path, **options):
        return self.client.get(path, **options)

    def page(self, path):
        """The text of a page that must open."""
        reply = self.get(path)
        assert reply.status_code == 200, f"{path}: {reply.status_code}"
        return reply.text

    @cached_property
    def csrf_token(self):
        return re.search(r'name="csrf_token" value="([^"]+)"', self.page("/login"))[1]

    def form(self, page, action=None):
        """The URL and the fields of the page's form whose action ends like this, or that posts to the page itself."""
        forms = [each for each in html.fromstring(self.get(page).text).forms if each.method == "POST"]
        ending = action or urlsplit(page).path
        form = next(each for each in forms if urlsplit(each.action or page).path.endswith(ending))
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return form.action or page, fields

    def fill(self, page, action=None, /, follow=True, **typed):
        """Opens a page and sends its form as a browser would. An empty list unticks a box."""
        url, fields = self.form(page, action)
        return self.client.post(url, data=fields | typed, follow_redirects=follow)

    def submit(self, path, follow=True, **fields):
        return self.client.post(path, data={"csrf_token": self.csrf_token, **fields}, follow_redirects=follow)
