"""Messages that are held cost nothing while they wait."""

import pytest
from sqlalchemy import event, select

from pipeline.base import clock
from pipeline.delivery import sweeps
from pipeline.messages.pauses import pause, resume
from pipeline.models.messages import Message
from pipeline.worker.jobs import TICK
from templates_store.base.orm import row
from tests.caller import someone
from tests.work_done import add_copies, rows_read

HELD = 1000


@pytest.mark.both_databases
def test_the_sweeps_do_not_read_what_a_pause_holds(site):
    key, other = site.template(), site.template()
    stopped, passing = site.post(key, someone()), site.post(other, someone())
    scopes = ["all", "channel:email", f"template:{key}", f"event:{stopped}"]
    with site.db.write() as conn:
        for scope in scopes:
            pause(conn, scope, "tests")
    site.work()
    with site.db.read() as conn:
        held = row(conn, select(Message).where(Message.event_id == stopped))
    add_copies(site, held, HELD)
    with rows_read(site.db) as scan, site.db.read() as conn:
        conn.execute(select(Message.id).where(Message.held, Message.detail == "?")).all()
    assert scan.count > HELD / 10

    for scope in scopes:
        with rows_read(site.db) as read:
            for sweep in (sweeps.release_after_pause, sweeps.expire_held, sweeps.resend_unknown):
                sweep(site.service)
            with site.db.autocommit() as conn:
                assert TICK.due(conn, clock.now()) == ["release_after_pause"]
        assert read.count < HELD / 10, scope
        if scope != scopes[-1]:
            with site.db.write() as conn:
                resume(conn, scope, "tests")
            site.work()
    assert (site.counts(stopped), site.counts(passing)) == ({"waiting": HELD + 1}, {"sent": 1})


def test_a_paused_channel_is_not_searched_template_by_template(site):
    site.ok("PUT", "/pauses/channel:email", {})
    site.send(site.template(), someone())
    with site.db.read() as conn:
        held = row(conn, select(Message))
    for number in range(20):
        add_copies(site, held, 1, template_key=f"other-{number}", copy=number + 1)
    statements = []
    event.listen(site.db.engine, "before_cursor_execute", lambda conn, cursor, sql, *_: statements.append(sql))
    sweeps.release_after_pause(site.service)
    assert len(statements) == 4

    # The search goes on to the next channel.
    add_copies(site, held, 1, channel="sms")
    sweeps.release_after_pause(site.service)
    with site.db.read() as conn:
        assert conn.scalars(select(Message.channel).where(~Message.held)).all() == ["sms"]
