"""Batches are bounded in bytes as well as rows, and a person with very many messages costs no more than another."""

from datetime import timedelta

import pytest
from sqlalchemy import func, select

from pipeline.base import clock as pipeline_clock
from pipeline.delivery.channel_state import read_channel_state
from pipeline.delivery.claim import claim
from pipeline.delivery.digests import closing
from pipeline.intake import fan_out
from pipeline.messages.consequences import CHUNK
from pipeline.models.messages import Message
from pipeline.rules import facts
from templates_store.base.orm import row
from tests.caller import someone
from tests.work_done import add_copies, rows_read

DIGEST = [{"channel": "email", "digest": {"window": "1h"}}]


def one_claim(site, **options):
    with site.db.write() as conn:
        now = pipeline_clock.now()
        return claim(conn, site.service, read_channel_state(conn, "email", now), 32, (), now, **options)


def count(site, *conditions):
    with site.db.read() as conn:
        return conn.scalar(select(func.count()).select_from(Message).where(*conditions))


def copy_member(site, times):
    """The copies are queued, and join the digest as any message does."""
    with site.db.read() as conn:
        member = row(conn, select(Message).where(Message.digest_id.is_not(None)))
    add_copies(site, member, times, held=False, digest_id=None, reason="queued", due_at=member.created_at)
    with site.db.write() as conn:
        now = pipeline_clock.now()
        assert claim(conn, site.service, read_channel_state(conn, "email", now), times, (), now).moved == times


def test_large_data_is_loaded_a_few_megabytes_at_a_time(site, sendgrid, clock, monkeypatch):
    loaded = []

    def watch(module, name, events_of):
        real = getattr(module, name)

        def watched(*arguments):
            found = real(*arguments)
            loaded.append(sum(len(each.data["filler"]) for each in events_of(found)))
            return found

        monkeypatch.setattr(module, name, watched)

    watch(fan_out, "_lock_due", list)
    watch(facts, "_events", lambda found: found[0].values())
    key, eva = site.template(channels=DIGEST), someone()
    for _ in range(40):
        site.post(key, eva, data={"filler": "x" * 245_000})
    site.work()
    clock.shift(timedelta(hours=2))
    assert one_claim(site, weight_in_flight=1).found == 0
    site.work()
    assert 3_000_000 < max(loaded) < 4_300_000
    assert len(sendgrid.mails) == 1 and count(site, Message.status == "digested") == 40


@pytest.mark.both_databases
def test_a_capped_person_with_a_flood_costs_little_and_their_digest_closes_in_steps(site, sendgrid, clock):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 1, "per": "1h"}]}})
    key, eva = site.template(), someone()
    for _ in range(2):
        site.send(key, eva)
    copy_member(site, 1098)
    site.post(key, eva)
    site.drain("fan_out")
    if not site.db.embedded:
        # As autovacuum would, for the rows' former versions.
        with site.db.autocommit() as conn:
            conn.exec_driver_sql("VACUUM messages")
    with rows_read(site.db) as read:
        assert one_claim(site).moved == 1
    assert read.count < 300

    clock.shift(timedelta(hours=2))
    digested = [0]
    while not (claimed := one_claim(site)).attempts:
        assert claimed.moved == 1
        digested.append(count(site, Message.status == "digested"))
    assert digested == [0, CHUNK - 1, 2 * CHUNK - 2]
    (attempt,) = claimed.attempts
    assert attempt.render_input.digest["count"] == count(site, Message.status == "digested") == 1100
    assert len(attempt.render_input.members) == closing.LISTED and closing.EARLY not in attempt.render_input.digest
    site.assert_rollups_match_rows()


def test_a_large_digest_that_is_refused_is_skipped_in_steps(site, sendgrid, clock):
    eva = someone()
    site.send(site.template(channels=DIGEST), eva)
    copy_member(site, 2 * CHUNK + 99)
    site.ok("PUT", f"/suppressions/{eva['email']}", {})
    clock.shift(timedelta(hours=2))
    skipped = []
    while one_claim(site).moved:
        skipped.append(count(site, Message.status == "skipped", Message.reason == "suppressed"))
    assert skipped == [CHUNK, 2 * CHUNK, 2 * CHUNK + 101] and not sendgrid.mails
    site.assert_rollups_match_rows()


@pytest.mark.parametrize("reason", ["opted_out", "suppressed"])
def test_a_no_between_the_steps_covers_the_members_counted_before_it(site, sendgrid, clock, reason):
    eva = someone()
    site.send(site.template(channels=DIGEST, category="news"), eva)
    copy_member(site, 299)
    clock.shift(timedelta(hours=2))
    assert one_claim(site).moved == 1 and count(site, Message.status == "digested") > 200
    if reason == "opted_out":
        site.ok("PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"news": {"email": False}}})
    else:
        site.ok("PUT", f"/suppressions/{eva['email']}", {})
    site.work()
    assert not sendgrid.mails
    assert count(site, Message.event_id.is_not(None), Message.status == "skipped", Message.reason == reason) == 300
    site.assert_rollups_match_rows()


@pytest.mark.both_databases
def test_small_events_share_their_queries_and_a_large_one_among_them_loses_nobody(site, monkeypatch):
    key, asked = site.template(), []
    sizes = [1, 2, fan_out.CHUNK - 1, 3, 1]
    events = [site.post(key, *(f"person-{number}" for number in range(size))) for size in sizes]
    real = fan_out.next_chunk
    monkeypatch.setattr(fan_out, "next_chunk", lambda *given: asked.append(given[3] is None) or real(*given))
    site.drain("fan_out")
    assert [site.ok("GET", f"/events/{each}")["audience"] for each in events] == sizes
    assert asked == [False, False, True, False, False]


@pytest.mark.parametrize("database", ["postgresql"])
def test_a_cap_reads_nobody_elses_messages_under_a_plan_from_the_first_send(site):
    site.ok("PATCH", "/policy", {"caps": {"email": [{"count": 1, "per": "1h"}]}})
    key = site.template()
    with site.db.write() as conn:
        conn.exec_driver_sql("SET plan_cache_mode = force_generic_plan")
    site.send(key, someone())
    with site.db.read() as conn:
        add_copies(site, row(conn, select(Message)), 1000)
    site.post(key, someone())
    site.drain("fan_out")
    with rows_read(site.db) as read:
        assert len(one_claim(site).attempts) == 1
    assert read.count < 100
