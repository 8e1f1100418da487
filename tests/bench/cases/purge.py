"""Purging old messages while new ones are sent, on both databases."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from sqlalchemy import func, select

from pipeline.models.messages import Message
from pipeline.privacy.bookmarks import get_place
from pipeline.privacy.purge import BOOKMARK, purge
from tests.bench.harness import seconds
from tests.bench.history import seed_history
from tests.caller import someone


def purge_to_the_end(site):
    while True:
        purge(site.service)
        with site.db.read() as conn:
            if "ended_at" in get_place(conn, BOOKMARK):
                return


def send_one(site, template):
    site.post(template, someone())
    site.drain("fan_out")
    site.drain("email")


def run(bench):
    size = 2_000_000 if bench.full else 40_000
    for database in ("sqlite", "postgresql"):
        site, sends = bench.site(database), []
        template = site.template()
        seed_history(site, size, template, timedelta(days=91))
        with ThreadPoolExecutor(1) as pool:
            purging = pool.submit(seconds, partial(purge_to_the_end, site))
            while not purging.done():
                sends.append(seconds(partial(send_one, site, template)))
                time.sleep(0.1)
        with site.db.read() as conn:
            assert conn.scalar(select(func.count()).select_from(Message)) == len(sends)
        waits = f"{statistics.median(sends) * 1000:.0f} ms, at most {max(sends) * 1000:.0f} ms"
        bench.report(
            f"{database}, {size:,} messages", f"{size / purging.result():.0f}/s; a send meanwhile takes {waits}"
        )
