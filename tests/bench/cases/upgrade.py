"""Upgrading a database of release 0.1.0 with work waiting: its cost, its locks, and what a kill leaves."""

import hashlib
import shutil
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime

import psycopg
from sqlalchemy import inspect

from pipeline.messages.rollups import Selection, totals
from tests.e2e.install import Install
from tests.fakes.sendgrid import FakeSendGrid
from tests.releases.large.multiply import copy_to_postgresql, make_sqlite
from tests.releases.large.watching import PostgresWatch, SqliteWatch, WatchedUpgrade, kill_upgrade
from tests.servers import eventually
from tests.site import Site

LONGEST_STEP = "Step 14 "
# These differ between any two upgrades: they are random, hold its time, or come from a sequence that a kill moved on.
UNREPEATABLE = {
    "address_opt_outs": ["at"],
    "audit_entries": ["id", "at"],
    "erased_addresses": ["keyed_hash"],
    "erasure_key": ["secret"],
    "feed_pending": ["batch"],
    "rollup_deltas": ["id"],
    "versions": ["published_at", "counted_since"],
}


def run(bench):
    size, folder = 1_000_000 if bench.full else 20_000, bench.folder()
    make_sqlite(folder, size, waiting_copies=size // 2000)
    url = bench.postgres.create_database()
    copy_to_postgresql(folder, url)
    with psycopg.connect(url, autocommit=True) as conn:
        conn.execute("VACUUM ANALYZE")
    for name, place in (("SQLite", {"data_dir": folder}), ("PostgreSQL", {"database_url": url})):
        sendgrid = bench.keep(FakeSendGrid())
        install = bench.keep(Install(bench.folder(), **place, **sendgrid.settings))
        rows = (f"{ask(install, f'SELECT count(*) FROM {each}')[0][0]:,} {each}" for each in ("messages", "recipients"))
        bench.report(name, ", ".join(rows))
        if bench.full:
            kill_and_check(install, LONGEST_STEP, after=2)
            measure(bench, install)
            bench.report("  killed before that", "once, in the longest step, which left release 0.1.0's schema")
        else:
            measure(bench, unbroken := twin(bench, install))
            kill_and_repeat(bench, install, fingerprint(unbroken))
        send_what_waited(bench, install, sendgrid)


def open_site(install):
    return closing(Site(**install.settings).service)


def ask(install, query):
    with open_site(install) as service, service.db.read() as conn:
        return conn.exec_driver_sql(query).all()


def twin(bench, install):
    if url := install.settings.get("database_url"):
        place = {"database_url": bench.postgres.create_database(like=url)}
    else:
        place = {"data_dir": shutil.copytree(install.settings["data_dir"], bench.folder(), dirs_exist_ok=True)}
    return bench.keep(Install(bench.folder(), **install.settings | place))


def measure(bench, install):
    url = install.settings.get("database_url")
    watch = PostgresWatch(url) if url else SqliteWatch(install.settings["data_dir"])
    with closing(watch.conn):
        before, logged = watch.size(), watch.logged() if url else 0
        upgrade = WatchedUpgrade(install, watch)
        peak, after = max(upgrade.peak_size, watch.size()), watch.size()
        log = f", and {(watch.logged() - logged) / 1e6:,.0f} MB went through the write-ahead log" if url else ""
    used = f"{upgrade.cpu_seconds:.1f} s of CPU and {upgrade.memory:.0f} MB"
    bench.report("  zvonek migrate", f"{upgrade.seconds:.1f} s; its own process used {used}")
    for seconds, step in upgrade.slowest_steps(4):
        bench.report(f"    {seconds:.1f} s", step)
    bench.report("  disk", f"{before / 1e6:,.0f} MB before, {peak / 1e6:,.0f} at most, {after / 1e6:,.0f} after{log}")
    bench.report("  held up", ", ".join(f"{who} for {seconds:.1f} s" for who, seconds in upgrade.blocked.items()))
    if url:
        bench.report("  locks", ", ".join(f"{mode} on {len(on)} tables" for mode, on in sorted(upgrade.locks.items())))


def fingerprint(install):
    """For every table, its columns, its indexes and a hash of its rows."""
    found = {}
    with open_site(install) as service, service.db.read() as conn:
        schema = inspect(conn)
        for table in schema.get_table_names():
            names = [column["name"] for column in schema.get_columns(table)]
            compared = ", ".join(["1", *(f'"{name}"' for name in names if name not in UNREPEATABLE.get(table, ()))])
            rows = sorted(map(repr, conn.exec_driver_sql(f"SELECT {compared} FROM {table}")))
            indexes = sorted(index["name"] for index in schema.get_indexes(table))
            found[table] = names, indexes, hashlib.sha256("".join(rows).encode()).hexdigest()
    return found


def assert_same(found, expected):
    assert found == expected, [table for table in found | expected if found.get(table) != expected.get(table)]


def kill_and_check(install, at, after=0.0):
    kill_upgrade(install, at, after)
    assert ask(install, "SELECT version_num FROM alembic_version") == [("0001",)]


def kill_and_repeat(bench, install, unbroken):
    released, points = fingerprint(install), ("Step 2 ", LONGEST_STEP, "Step 18 ")
    for at in points:
        kill_and_check(install, at, after=0.02)
    assert_same(fingerprint(install), released)
    # This one may land on either side of the commit.
    kill_upgrade(install, "Saving")
    assert install.run("migrate").returncode == 0
    assert_same(fingerprint(install), unbroken)
    outcome = "left every row as 0.1.0 had it; after a fourth at the commit, a rerun equals the unbroken upgrade"
    bench.report("  kills", f"{len(points)} midway {outcome}")


def send_what_waited(bench, install, sendgrid):
    def addresses(fate):
        return [each for (each,) in ask(install, f"SELECT email FROM recipients WHERE substr(id, 1, 4) = '{fate}'")]

    def wait_for(owed, still_waiting):
        eventually(lambda: len(sendgrid.mails) >= len(owed), 900)
        unfinished = "SELECT count(*) FROM messages WHERE status IN ('waiting', 'sending')"
        eventually(lambda: ask(install, unfinished) == [(still_waiting,)], 300)
        assert Counter(mail.to for mail in sendgrid.attempts) == Counter(owed)

    going, held = addresses("goes"), addresses("held")
    in_doubt = ask(install, "SELECT id FROM messages WHERE status = 'sending' ORDER BY id")
    began, server = datetime.now(UTC), install.serve()
    wait_for(going, still_waiting=len(held))
    install.ok("DELETE", "/pauses/template:news")
    wait_for(going + held, still_waiting=0)
    seconds = (datetime.now(UTC) - began).total_seconds()
    install.kill(server)
    assert ask(install, "SELECT id FROM messages WHERE status = 'unknown' ORDER BY id") == in_doubt
    assert ask(install, "SELECT count(*) FROM events WHERE fanned_out_at IS NULL") == [(len(in_doubt),)]
    assert_counts_agree(install, row_by_row=not bench.full)
    sent = f"{len(going + held):,} mails went once each within {seconds:.0f} s of the start"
    bench.report("  what waited", f"{sent}, {len(in_doubt)} in flight became unknown, and the counts agree")


def assert_counts_agree(install, row_by_row):
    site = Site(**install.settings)
    with closing(site.service):
        if row_by_row:
            site.assert_rollups_match_rows()
        with site.db.read() as conn:
            counted = totals(conn, Selection())
    stored = dict(ask(install, "SELECT status, count(*) FROM messages GROUP BY status"))
    taken = "messages WHERE status IN ('sent', 'delivered', 'bounced')"
    (flagged,) = ask(install, f"SELECT count(tracks_opens), count(tracks_clicks) FROM {taken}")
    stored |= zip(("tracks_opens", "tracks_clicks"), flagged, strict=True)
    assert {name: counted[name] for name in stored} == stored, (counted, stored)
