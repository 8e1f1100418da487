"""What an operator meets while upgrading: other processes, time limits, and a failure midway."""

import threading
from contextlib import closing

import psycopg
import pytest
from sqlalchemy import event, text

from pipeline.runtime import upgrade_locks
from pipeline.runtime.heartbeats import Heartbeat
from pipeline.runtime.schema import WrongSchema, migrate, require_current
from templates_store.base.errors import UserError
from tests.releases.large.multiply import create_schema
from tests.site import Site


def assert_not_upgraded(site):
    with pytest.raises(WrongSchema, match="at schema 0001"):
        require_current(site.db)


@pytest.mark.both_databases
def test_an_upgrade_runs_alone_says_its_steps_and_fails_whole(database, request, tmp_path, monkeypatch):
    url = request.getfixturevalue("postgres").create_database() if database == "postgresql" else None
    create_schema("0001", data_dir=tmp_path, database_url=url)
    site, other = (Site(data_dir=tmp_path, database_url=url) for _ in range(2))
    request.addfinalizer(site.service.close), request.addfinalizer(other.service.close)

    # A worker's heartbeat moves while the upgrade listens. Once it is killed, the same row holds nothing up.
    worker = Heartbeat(other.db)
    worker.beat()
    with monkeypatch.context() as patch, pytest.raises(UserError, match=r"still working on it: process \d+ on"):
        patch.setattr(upgrade_locks, "sleep", lambda seconds: worker.beat())
        migrate(site.db)
    monkeypatch.setattr(upgrade_locks, "LISTEN_SECONDS", 0)

    if url:
        with psycopg.connect(url) as dump, monkeypatch.context() as patch:
            dump.execute("SELECT * FROM messages")
            patch.setattr(upgrade_locks, "LOCK_TIMEOUT", "10ms")
            with pytest.raises(UserError, match="another program holds its tables"):
                migrate(site.db)
    assert_not_upgraded(site)

    # The database gives out in the fourth step.
    def give_out(conn, cursor, statement, parameters, *_):
        fault = "SELECT pg_cancel_backend(pg_backend_pid()), pg_sleep(60)" if url else "SELECT * FROM nowhere"
        return (fault if "upgrade_problem" in statement else statement), parameters

    event.listen(site.db.engine, "before_cursor_execute", give_out, retval=True)
    with pytest.raises(UserError, match=r"failed, and has changed nothing: (canceling|no such table)"):
        migrate(site.db)
    event.remove(site.db.engine, "before_cursor_execute", give_out)
    assert_not_upgraded(site)

    # A second upgrade starts midway, says that it waits, and finds nothing to do.
    said, second_said, is_waiting = [], [], threading.Event()
    second = threading.Thread(target=migrate, args=(other.db, lambda x: (second_said.append(x), is_waiting.set())))

    def report(line):
        said.append(line)
        if line.startswith("Step 3 "):
            second.start()
            assert is_waiting.wait(60)

    migrate(site.db, report)
    second.join()
    assert said[0].startswith("Upgrading the database from schema 0001") and said[-1] == "Saving the upgrade."
    assert [line.partition(":")[0] for line in said[1:-1]] == [
        f"Step {number} of {len(said) - 2}" for number in range(1, len(said) - 1)
    ]
    assert [line.split()[0] for line in second_said] == ["Waiting"]
    require_current(other.db)


def test_the_time_limits_of_everyday_work_are_lifted_for_the_upgrade_alone(postgres, tmp_path):
    limits = text("SELECT current_setting('statement_timeout'), current_setting('lock_timeout')")
    url = postgres.create_database() + "?options=-c%20statement_timeout%3D5min%20-c%20lock_timeout%3D1min"
    with closing(Site(data_dir=tmp_path, database_url=url).service) as service:
        with service.db.write() as conn:
            upgrade_locks.lift_time_limits(conn)
            assert conn.execute(limits).one() == ("0", "0")
        with service.db.read() as conn:
            assert conn.execute(limits).one() == ("5min", "1min")
