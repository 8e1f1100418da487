"""The search, a person's page and the message list as the messages grow tenfold, on both databases."""

import re
from datetime import timedelta
from functools import partial
from html import unescape

from tests.bench.harness import seconds
from tests.bench.history import seed_history


def visits(site, size):
    """For each thing measured, the visitor and the pages that it opens."""
    template, support = site.template(), site.staff("support")
    start = seed_history(site, size, template)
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
