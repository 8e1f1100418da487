"""Events of one priority share the send window."""

import threading
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from pipeline.delivery import rate_wait
from pipeline.delivery.rotation import Rotation
from pipeline.delivery.sender import send_due
from tests.caller import someone
from tests.servers import eventually

START = datetime(2027, 1, 1, tzinfo=UTC)


def served(sizes, room=8, at_once=8):
    """The events, numbered as they came, in the order in which their messages leave the queue."""
    queue = [
        SimpleNamespace(event=number, place=place, priority=1, due_at=START + timedelta(seconds=number))
        for number, size in enumerate(sizes)
        for place in range(size)
    ]
    rotation, order = Rotation(), []

    def lock(after, until, most):
        return [each for each in queue if after < each.due_at <= until][:most]

    while queue:
        taken = rotation.take(lock, 1, queue[-1].due_at, room)
        assert len(taken) == min(room, len(queue))
        rotation.note(taken[:at_once], is_backlog=len(taken) == room)
        for each in taken[:at_once]:
            queue.remove(each)
            order.append(each.event)
    return order


@pytest.mark.parametrize("at_once", [8, 1], ids=["freely", "under a rate"])
def test_every_event_gets_its_turn_and_small_ones_keep_their_order(at_once):
    order = served([300, 300, 1, 1, 1], at_once=at_once)
    assert max(order.index(number) for number in range(5)) < 40
    assert order[:200].count(1) > 25 and order[:200].count(0) >= 100
    assert served([1] * 100, at_once=at_once) == list(range(100))


@pytest.mark.both_databases
def test_a_small_event_does_not_wait_for_a_fan_out(open_site, sendgrid):
    site, eva = open_site(**sendgrid.settings, send_window=4), someone()
    key = site.template()
    site.post(key, *(someone() for _ in range(80)))
    small = site.post(key, eva)
    site.work()
    assert len(sendgrid.mails) == 81
    assert [mail.id for mail in sendgrid.mails].index(site.messages(small)[0]["id"]) < 20


def test_under_a_rate_the_sender_writes_nothing_until_the_next_place(open_site, sendgrid, clock, monkeypatch):
    monkeypatch.setattr(rate_wait, "LOOK_SECONDS", 0)
    site = open_site(**sendgrid.settings, sendgrid_rate="10/1h")
    site.post(site.template(), someone(), someone(), someone())
    site.drain("fan_out")
    statements, stop = [], threading.Event()
    event.listen(site.db.engine, "before_cursor_execute", lambda conn, cursor, sql, *_: statements.append(sql))

    def looks():
        return sum(sql.startswith("SELECT 'due'") for sql in list(statements))

    sender = threading.Thread(target=send_due, args=("email", site.service, stop))
    sender.start()
    try:
        eventually(lambda: looks() > 20 and len(sendgrid.mails) == 1)
        assert statements.count("BEGIN IMMEDIATE") <= 4
        clock.shift(timedelta(minutes=6))
        eventually(lambda: len(sendgrid.mails) == 2)
    finally:
        stop.set()
        sender.join()


def test_the_turns_go_on_when_a_slow_rate_lets_each_job_send_only_one(open_site, sendgrid, clock):
    site = open_site(**sendgrid.settings, sendgrid_rate="10/1h", send_window=2)
    key = site.template()
    site.post(key, *(someone() for _ in range(5)))
    small = site.post(key, someone())
    site.drain("fan_out")
    for sent in range(2):
        send_due("email", site.service, SimpleNamespace(is_set=lambda sent=sent: len(sendgrid.mails) > sent))
        clock.shift(timedelta(minutes=7))
    assert (len(sendgrid.mails), site.counts(small)) == (2, {"sent": 1})
