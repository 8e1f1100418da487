"""The search, a person's page and the message list as the messages grow tenfold, on both databases."""

import re
from datetime import timedelta
from functools import partial
from html import unescape

from sqlalchemy import text

from pipeline import clock
from tests.bench.harness import seconds
from tests.caller import someone

MESSAGES_EACH = 20
NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {})"


def fill(conn, table, size, **columns):
    values = ", ".join(map(str, columns.values()))
    names = ", ".join(f'"{name}"' for name in columns)
    conn.execute(text(f"INSERT INTO {table} ({names}) {NUMBERS.format(size)} SELECT {values} FROM numbers"))


def seed(site, size, template):
    """By SQL: an event for every ten messages, and a message every second up to now. Returns the first moment."""
    people, start = size // MESSAGES_EACH, clock.now().replace(microsecond=0) - timedelta(seconds=size)
    first = f"'{start:%Y-%m-%d %H:%M:%S}'"
    on_sqlite = f"datetime({first}, '+' || n || ' seconds') || '.000000'"
    at = on_sqlite if site.db.embedded else f"timestamp {first} + n * interval '1 second'"
    who = f"(10000000 + n % {people})"
    address, event = f"'p' || {who} || '@example.com'", "'evt_z' || (10000000 + {})"
    shared = {"template_key": f"'{template}'", "priority": 1, "created_at": at, "due_at": at}
    recipients = {"id": f"'p' || {who}", "handle": f"'h' || {who}", "email": address, "email_key": address}
    recipients |= {
        "name": f"'Eva N' || {who}",
        "name_key": f"'eva n' || {who}",
        "surname_key": f"'n' || {who} || ' eva'",
    }
    events = {"id": event.format("n"), "data": "'{}'", "earlier_data": "'[]'", "plan": "'{}'", "broadcast": "false"}
    events |= {"actor": "'bench'", "cursor": "''", "audience": 10, "message_count": 10}
    messages = {"id": "'msg_z' || (10000000 + n)", "event_id": event.format("n / 10"), "recipient_id": f"'p' || {who}"}
    messages |= {"channel": "'email'", "address": address, "address_key": address, "domain": "'example.com'"}
    messages |= {"status": "CASE WHEN n % 97 = 0 THEN 'failed' ELSE 'delivered' END", "history": "'[]'"}
    messages |= {"provider": "'sendgrid'", "provider_key": "'sg' || n", "device_id": "''"}
    messages |= dict.fromkeys(("copy", "attempts", "retries", "resends_left"), 0)
    messages |= dict.fromkeys(("pinned", "held", "alone"), "false")
    with site.db.write() as conn:
        fill(conn, "recipients", people, **recipients, attributes="'{}'", preferences="'{}'", created_at=at)
        fill(conn, "events", size // 10, **events, **shared, send_at=at, fanned_out_at=at)
        fill(conn, "event_references", size // 10, search_key="'a-' || n", text="'A-' || n", event_id=event.format("n"))
        fill(conn, "messages", size, **messages, **shared, dated_at=at, ready_at=at, expires_at=at)
        conn.execute(text("ANALYZE"))
    return start


def visits(site, size):
    """For each thing measured, the visitor and the pages that it opens."""
    template, support = site.template(), site.staff("support")
    site.post(template, someone())
    start = seed(site, size, template)
    early = support.page(f"/admin/messages/?until={start + timedelta(seconds=size // 10):%Y-%m-%dT%H:%M:%S}")
    cursor = unescape(re.search(r"cursor=([\w-]+)", early)[1])
    queries = ("P10000007@example.com", "n10000007", "eva", "a-7", "sg77", "601123456", "nobody@example.com")
    lists = ("", f"cursor={cursor}", "status=failed", f"template={template}", "address=p10000007@example.com")
    paths = {
        "search": [f"/admin/people/?q={query}" for query in queries],
        "person's page": ["/admin/people/show?recipient_id=p10000007"],
        "message list": [f"/admin/messages/?{query}" for query in lists],
    }
    return {what: partial(open_all, support, each) for what, each in paths.items()}


def open_all(visitor, paths):
    """Seconds for one page."""

    def once():
        assert all(visitor.get(path).status_code in (200, 303) for path in paths)

    once()
    return seconds(once, 3) / len(paths)


def run(bench):
    sizes = (500_000, 5_000_000) if bench.full else (10_000, 100_000)
    for database in ("sqlite", "postgresql"):
        few, many = (visits(bench.site(database), size) for size in sizes)
        for what in few:
            short, long = bench.medians(few[what], many[what])
            figures = f"{short * 1000:.1f} ms at {sizes[0]:,}, {long * 1000:.1f} ms at {sizes[1]:,}"
            bench.report(f"{database}, {what}", figures, "at most twice as long", long <= 2 * short)
