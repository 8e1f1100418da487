"""Limits on how often something may be tried, and on what staff type."""

from datetime import UTC, datetime, timedelta

import time_machine
from lxml import html

from dashboard.auth.throttle import count_attempt
from dashboard.staff import destinations
from dashboard.staff.accounts import find_staff, hash_password
from pipeline.authoring.editing.test_delivery import Destination, new_destination
from pipeline.authoring.editing.test_sends import send_test
from pipeline.base.links import NOBODY
from pipeline.inbox.hub import hub_of
from templates_store.base.errors import Invalid
from tests.bench.limits.trying import Limit, text
from tests.pipeline.inbox.bell import Tab
from tests.site import PASSWORD, Visitor


def refuse_if_busy(reply):
    assert reply.status_code < 500
    if reply.status_code == 429:
        page = html.fromstring(reply.text)
        raise Invalid(" ".join((page.xpath("//main") or [page])[0].text_content().split()))


def log_ins(earlier_of):
    """The last attempt goes through the page, with the right password. The others are only counted, which is quick."""

    def tried(site, size):
        address = site.add_staff("editor")
        for number in range(size - 1):
            assert not count_attempt(site.db, *earlier_of(address, number))
        refuse_if_busy(reply := Visitor(site.app).submit("/login", follow=False, email=address, password=PASSWORD))
        assert reply.status_code == 303

    return tried


def links(path_of):
    def opened(site, size):
        with time_machine.travel(datetime.now(UTC), tick=False):
            for _ in range(size):
                refuse_if_busy(site.app.test_client().get(path_of(site)))

    return opened


def ask_for_code(site):
    address = site.add_staff("editor")
    with site.db.read() as conn:
        staff = find_staff(conn, address)
    destinations.send_code(site.service, staff, new_destination(site.service, "inapp", address, "eva"))
    return staff


def codes(site, size):
    for _ in range(size):
        ask_for_code(site)


def sent_tests(site, size):
    address, key = site.add_staff("editor"), site.draft()
    for _ in range(size):
        send_test(site.service, key, Destination(address, "email", address, address, address), "en", None, address)


def guess(site, staff):
    try:
        destinations.enter_code(site.service, staff, "inapp", "no number")
    except Invalid as refusal:
        if "not the code" not in refusal.message:
            raise


def guesses(site, size):
    staff = ask_for_code(site)
    for _ in range(size):
        guess(site, staff)


def seconds_to_guess(site, size):
    with time_machine.travel(datetime.now(UTC), tick=False) as clock:
        staff = ask_for_code(site)
        clock.shift(timedelta(seconds=size - 0.5))
        guess(site, staff)


def streams(person_of):
    def opened(site, size):
        assert all(hub_of(site.service).watch(person_of(number)) for number in range(size - 1))
        with Tab(site, {"id": person_of(size)}).stream() as reply:
            if reply.status_code != 200:
                raise Invalid(reply.json["message"])

    return opened


def chart_days(site, size):
    start = datetime(2024, 1, 1, tzinfo=UTC)
    period = {"since": f"{start:%Y-%m-%dT%H:%M}", "until": f"{start + timedelta(days=size):%Y-%m-%dT%H:%M}"}
    reply = site.staff("oncall").get("/admin/", query_string=period, follow_redirects=True)
    for words in html.fromstring(reply.text).xpath("//text()[contains(., 'may be at most')]"):
        raise Invalid(words.strip())
    assert reply.status_code == 200


LIMITS = [
    Limit("attempts at a log-in from one address", 5, log_ins(lambda email, n: (email, "127.0.0.1"))),
    Limit("attempts at a log-in", 25, log_ins(lambda email, n: (email, f"place {n}"))),
    Limit("attempts from one address", 50, log_ins(lambda email, n: (f"{n}{email}", "127.0.0.1"))),
    Limit("a password", 1000, lambda site, n: hash_password(text(n))),
    Limit("one person's pages a minute", 60, links(lambda site: site.service.links.preferences_url(NOBODY))),
    Limit("damaged links a minute", 60, links(lambda site: "/preferences/damaged")),
    Limit("tests an hour", 100, sent_tests),
    Limit("test codes an hour", 6, codes),
    Limit("guesses at a test code", 5, guesses),
    Limit("seconds to enter a test code", 600, seconds_to_guess, "10 minutes"),
    Limit("one person's inbox streams", 4, streams(lambda n: "eva")),
    Limit("a process's inbox streams", 100, streams(str)),
    Limit("days in a chart", 400, chart_days),
]
