"""Screens say "not measured" where nothing could have been reported, and give rates of what could."""

import csv
from collections import Counter
from datetime import timedelta

from lxml import html

from dashboard.web.wording import MARKS
from pipeline.base import clock as time
from pipeline.base.tracking_urls import Click
from pipeline.broadcasts.sending import BroadcastRequest, start
from pipeline.intake.events import IdempotencyKey
from pipeline.tracking.hits import Hit, record_hits
from pipeline.tracking.series import rate_of, sum_of, with_bases
from templates_store.rendering.written_links import written_links
from tests.caller import email, someone
from tests.dashboard.admin.monitor.test_charts import figures, lines

CONTENT = email(body='<a href="https://example.com/u/{{ recipient.id }}?a=<b>">You</a>')


def words(page):
    return " ".join(" ".join(html.fromstring(page).itertext()).split())


def broadcast(site, key, name):
    order = BroadcastRequest(name, key, "readers", {}, "UTC")
    event = start(site.service, order, "editor@example.com", IdempotencyKey(name, {}))
    site.work()
    return event


def test_unmeasured_mail_is_never_a_zero_and_does_not_thin_a_rate(open_site, smtp, clock):
    site = open_site(**smtp.settings)
    key = site.template(CONTENT, tracking={"clicks": True})
    site.ok("POST", "/topics/readers/members", {"recipients": [someone() for _ in range(4)]})
    before, admin = broadcast(site, key, "Before"), site.staff("admin")

    page = admin.page(f"/admin/?template={key}")
    assert "Delivered Not measured" in words(page) and "Opened Not measured" in words(page)
    assert "Not measured: none of these messages could report a click" in page
    assert set(lines(page)["Opened (not measured)"]["y"]) == {None}
    assert [bar["text"] for bar in figures(page)["From sent to clicked"]["data"]][1:] == [["not measured"]] * 3
    assert "not measured 0 not measured not measured" in words(admin.page("/admin/by-template"))
    *_, total = csv.DictReader(admin.page("/admin/totals/template.csv").splitlines())
    assert [total[name] for name in ("Sent", "Opened", "Clicked")] == ["4", "not measured", "not measured"]
    assert "Spam complaints Not measured" in words(page) and total["Complaints"] == "not measured"
    report = words(admin.page(f"/admin/broadcasts/{before}"))
    assert all(f"{name} Not measured" in report for name in ("Delivered", "Opened", "Clicked", MARKS["complained"]))
    assert "Opened Not measured" in words(admin.page(f"/admin/messages/{site.messages(before)[0]['id']}"))
    assert '"is_measured": false' in admin.page(f"/admin/templates/{key}")

    own = open_site(**smtp.settings, tracking="own")
    after = broadcast(own, key, "After")
    reader, scanner, silent, _ = (each["id"] for each in site.messages(after))
    clock.shift(timedelta(minutes=1))
    with own.db.write() as conn:
        (link_id,) = written_links(own.service.versions.renderer(conn, key, 1)).by_id
        clicks = [
            Hit(each, time.now(), each == scanner, Click(each, key, 1, link_id, "")) for each in (reader, scanner)
        ]
        record_hits(conn, own.service, [Hit(reader, time.now(), False), *clicks])
    row = "https://example.com/u/{{ recipient.id }}?a=<b> 1 1"
    page = words(admin.page(f"/admin/?template={key}"))
    assert "Opened 1 25.0% of 4 that could report" in page and row in page
    report = words(admin.page(f"/admin/broadcasts/{after}"))
    assert "Clicked 1 25.0% of those sent" in report and row in report
    assert row not in words(admin.page(f"/admin/broadcasts/{before}"))
    assert "Clicked Only by what looks like a machine" in words(admin.page(f"/admin/messages/{scanner}"))
    assert "Opened Not reported" in words(admin.page(f"/admin/messages/{silent}"))

    site.ok("POST", "/receipts", {"items": [{"message": silent, "kind": "complained"}]})
    assert f"{MARKS['complained']} 1 25.0% of those sent" in words(admin.page(f"/admin/broadcasts/{after}"))
    assert 1 / 8 in figures(admin.page(f"/admin/?template={key}"))["Spam complaints"]["data"][0]["y"]

    told = [{"message": reader, "kind": "delivered"}, {"message": scanner, "kind": "hard_bounce"}]
    site.ok("POST", "/receipts", {"items": told})
    assert "Delivered 1 50.0% of 2" in words(admin.page(f"/admin/broadcasts/{after}"))
    assert "Delivered 1 50.0% of 2" in words(admin.page(f"/admin/?template={key}"))


def test_a_relay_that_is_heard_of_counts_on_its_quiet_days_too():
    def rates(*days):
        parts = {(day, "email", "smtp"): Counter(taken=10, **counts) for day, counts in enumerate(days)}
        total = sum_of(with_bases(parts, confirming=()).values())
        return rate_of(total, "delivered"), rate_of(total, "complained")

    assert rates({"bounced": 1}, {}) == (None, None)
    assert rates({"complained": 1}, {}) == (None, 1 / 20)
    assert rates({"delivered": 9}, {"bounced": 1}) == (0.9, 0)
