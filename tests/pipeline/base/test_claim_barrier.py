"""A refusal is in force before its answer. The tests fix the order of events, and measure no time."""

import re
import threading
from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import select, text

from pipeline.base import claim_barrier
from pipeline.delivery import claim
from pipeline.models.messages import Message
from pipeline.rules import facts
from templates_store.base.orm import Base, rows
from templates_store.base.prepared import Prepared
from tests.caller import someone
from tests.fakes.sendgrid import told


def unsubscribe(site, sendgrid, eva, earlier):
    url = re.search(r"<(http[^>]+)>", sendgrid.mails[0].headers["List-Unsubscribe"])[1]
    assert site.app.test_client().post(url, data={"List-Unsubscribe": "One-Click"}).status_code == 200


REFUSALS = {
    "link": unsubscribe,
    "preferences": lambda site, _, eva, earlier: site.ok(
        "PATCH", f"/recipients/{eva['id']}/preferences", {"choices": {"*": {"email": False}}}
    ),
    "suppression": lambda site, _, eva, earlier: site.ok("PUT", f"/suppressions/{eva['email']}", {"reason": "opt_out"}),
    "complaint": lambda site, sendgrid, eva, earlier: site.tell(sendgrid, told("spamreport", earlier)),
    "erasure": lambda site, _, eva, earlier: site.ok("DELETE", f"/recipients/{eva['id']}"),
}


def count_waiting(site):
    """How many connections wait for a lock."""
    if site.db.embedded:
        return site.db._writers.waiting + site.db._callers.waiting
    with site.db.autocommit() as conn:
        here = "datname = current_database() AND wait_event_type = 'Lock'"
        return conn.scalar(text(f"SELECT count(*) FROM pg_stat_activity WHERE {here}"))


def status_at_each_answer(site, monkeypatch, event, *calls):
    """Stops a sender that has read its facts, and lets it go on once each call is answered or waits for it."""
    judging, go_on, real = threading.Event(), threading.Event(), claim.decide

    def decide(context, now):
        judging.set()
        assert go_on.wait(60)
        return real(context, now)

    def answered(call):
        call()
        with site.db.read() as conn:
            return conn.scalar(Message.__table__.select().with_only_columns(Message.status).filter_by(event_id=event))

    site.drain("fan_out")
    monkeypatch.setattr(claim, "decide", decide)
    with ThreadPoolExecutor(1 + len(calls)) as pool:
        sender, answers = pool.submit(site.drain, "email"), []
        assert judging.wait(60)
        for call in calls:
            answers.append(pool.submit(answered, call))
            while sum(not each.done() for each in answers) > count_waiting(site):
                wait(answers[-1:], timeout=0.01)
        go_on.set()
        sender.result()
        return [each.result() for each in answers]


@pytest.mark.both_databases
@pytest.mark.parametrize("way", REFUSALS)
def test_nothing_is_marked_sending_after_a_refusal_is_answered(site, sendgrid, monkeypatch, way):
    key, eva = site.template(), someone()
    earlier = site.outcome(key, eva)
    event = site.post(key, eva)
    (status,) = status_at_each_answer(site, monkeypatch, event, lambda: REFUSALS[way](site, sendgrid, eva, earlier))
    assert status in ("sending", "sent")


@pytest.mark.parametrize("database", ["postgresql"])
@pytest.mark.parametrize("way", ["link", "preferences", "suppression"])
def test_a_repeat_that_changes_nothing_is_not_answered_sooner(site, sendgrid, monkeypatch, way):
    key, eva = site.template(), someone()
    earlier = site.outcome(key, eva)
    twice = [lambda: REFUSALS[way](site, sendgrid, eva, earlier)] * 2
    assert "waiting" not in status_at_each_answer(site, monkeypatch, site.post(key, eva), *twice)


@pytest.mark.parametrize("database", ["postgresql"])
def test_an_event_that_changes_a_profile_waits_for_no_sender(site, monkeypatch):
    key, eva = site.template(), someone()
    event = site.post(key, eva)
    assert status_at_each_answer(site, monkeypatch, event, lambda: site.post(key, eva | {"name": "Iva"})) == ["waiting"]


def test_every_table_that_the_rules_read_is_watched_or_holds_no_refusal(site, monkeypatch):
    key = site.template(goal="paid")
    site.post(key, someone())
    site.drain("fan_out")
    statements, run = [], Prepared.run
    monkeypatch.setattr(
        Prepared, "run", lambda self, *rest: statements.append(str(self._statement)) or run(self, *rest)
    )
    with site.db.read() as conn:
        execute = conn.execute
        messages = rows(conn, select(Message))
        conn.execute = lambda query, *rest: statements.append(str(query)) or execute(query, *rest)
        facts.load_contexts(conn, site.service, messages, frozenset())
    read = set(re.findall(r"(?:FROM|JOIN) (\w+)", " ".join(statements))) & set(Base.metadata.tables)
    # Cancelling an event locks its messages, and so waits for their claim by itself.
    # `policies` says which categories are opt-in, which is an admin's choice and nobody's refusal.
    assert (
        read - {"recipients", "events", "templates", "versions", "brands", "policies"} == claim_barrier.REFUSAL_TABLES
    )
