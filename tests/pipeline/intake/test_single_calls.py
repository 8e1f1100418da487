"""Calls that arrive together share a commit on PostgreSQL, and each is answered as if it had come alone."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import exc, select, text

from pipeline.base import grouping
from pipeline.intake import batches
from pipeline.intake.events import EventRequest, IdempotencyKey
from pipeline.intake.single_calls import _accept_all, accept
from pipeline.models.events import Event
from pipeline.models.recipients import RecipientChange
from pipeline.recipients.profiles import find_recipients
from templates_store.base.errors import Conflict, Invalid
from tests.servers import eventually

pytestmark = pytest.mark.parametrize("database", ["postgresql"])


@pytest.fixture
def together(site, monkeypatch):
    """Makes `(actor, key, fields)` calls that all wait for an earlier one. Returns each one's id or error."""
    monkeypatch.setattr(grouping, "PATIENCE_SECONDS", 60)
    template = site.template()
    site.post(template, "first")

    def call(actor, key, fields):
        body = {"template": template} | fields
        return accept(site.service, EventRequest.model_validate(body), actor, key and IdempotencyKey(key, body))

    def run(*calls):
        grouper, made = site.db._groupers[_accept_all], []
        with ThreadPoolExecutor(len(calls) + 1) as threads, site.db.write() as conn:
            find_recipients(conn, ["first"], lock=True)
            threads.submit(call, "early", None, {"to": [{"id": "first", "name": "Renamed"}]})
            eventually(lambda: grouper._leader)
            for each in calls:
                made.append(threads.submit(call, *each))
                eventually(lambda: grouper.waiting == len(made))
            # A large call does not join the line.
            assert call("large", None, {"to": list(range(21))})
        return [each.exception() or each.result() for each in made]

    return run


def test_they_share_a_commit_and_keep_their_own_outcomes(site, together):
    *ids, refused, repeated, differing, _, _, other = together(
        *(("shop", f"key-{n}", {"to": [n]}) for n in range(3)),
        ("shop", None, {"to": [9], "template": "none"}),
        ("shop", "key-0", {"to": [0]}),
        ("shop", "key-1", {"to": [7]}),
        ("shop", None, {"to": [{"id": "first", "email": "a@example.com"}]}),
        ("shop", None, {"to": [{"id": "first", "email": "b@example.com"}]}),
        ("blog", None, {"to": [8]}),
    )
    assert isinstance(refused, Invalid) and repeated == ids[0] and isinstance(differing, Conflict)
    with site.db.read() as conn:
        events = {id: rest for id, *rest in conn.execute(select(Event.id, Event.actor, text("xmin::text")))}
        moves = conn.scalars(select(RecipientChange.change).order_by(RecipientChange.id)).all()
    assert len(events) == 3 + 6 and events[ids[0]] == events[ids[1]] == events[ids[2]]
    assert (events[ids[0]][0], events[other][0]) == ("shop", "blog")
    assert [each["new"] for each in moves] == ["a@example.com", "b@example.com"]


def test_a_fault_or_an_outage_is_told_only_to_those_whose_events_are_not_stored(site, together, monkeypatch):
    store = batches.store_events

    def failing(conn, service, submissions, actor):
        if actor == "unlucky":
            raise exc.OperationalError("", None, OSError())
        if any(each.call.cancel_key for each in submissions):
            raise ZeroDivisionError
        return store(conn, service, submissions, actor)

    monkeypatch.setattr(batches, "store_events", failing)
    stored, faulty, cut_off = together(
        ("shop", None, {"to": [1]}), ("shop", None, {"to": [2], "cancel_key": "x"}), ("unlucky", None, {"to": [3]})
    )
    assert isinstance(faulty, ZeroDivisionError) and isinstance(cut_off, exc.OperationalError)
    with site.db.read() as conn:
        assert conn.scalars(select(Event.id).where(Event.actor.in_(["shop", "unlucky"]))).all() == [stored]
