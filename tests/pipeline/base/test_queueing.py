"""Under load, callers queue for the database, and jobs do not wait behind them."""

import threading
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from sqlalchemy import exc, select

from pipeline.base.db import mark_as_job
from pipeline.base.fifo_lock import FifoLock
from pipeline.base.table_statistics import analyse_outgrown
from pipeline.messages.changes import lock_messages
from pipeline.models.messages import Message
from pipeline.monitoring.health.doctor import examine
from pipeline.worker.counting import update_counts
from pipeline.worker.jobs import QUEUE_JOBS
from templates_store.base.orm import rows
from tests.caller import someone
from tests.servers import eventually
from tests.work_done import add_copies, rows_read

on_postgresql = pytest.mark.parametrize("database", ["postgresql"])


def test_a_waiter_that_gives_up_takes_no_place_with_it():
    lock = FifoLock(2, timeout=0.01)
    for _ in range(2):
        with lock, lock, pytest.raises(exc.TimeoutError), lock:
            pass
        assert lock.waiting == 0


def test_on_sqlite_a_job_writes_before_the_callers_that_wait(site):
    order = []

    def write(name):
        if name == "job":
            mark_as_job()
        with site.db.write():
            order.append(name)

    with ThreadPoolExecutor(11) as threads, site.db.write():
        for place in range(10):
            threads.submit(write, place)
            eventually(lambda place=place: site.db._callers.waiting == place + 1)
        threads.submit(write, "job")
        eventually(lambda: site.db._writers.waiting == 1)
    assert order == ["job", *range(10)]


@on_postgresql
def test_attachments_and_webhooks_do_not_wait_behind_callers(open_site, sendgrid, receiver):
    site = open_site(**sendgrid.settings, webhook_hosts=receiver.host)
    site.ok("PUT", "/webhooks/shop", {"url": receiver.url})
    site.post(site.template(), someone(), attachments=[{"name": "a", "content_type": "text/plain", "content": "QQ=="}])
    site.db._callers = FifoLock(0, timeout=0)
    # A job that is kept out would try for ever.
    stop = threading.Event()
    (patience := threading.Timer(30, stop.set)).start()
    with ThreadPoolExecutor(1, initializer=mark_as_job) as worker:
        for job in (each for each in QUEUE_JOBS if each.name in ("fan_out", "email", "webhooks")):
            worker.submit(job.drain, site.service, stop).result()
    patience.cancel()
    assert len(sendgrid.mails) == 1 and receiver.accepted


@on_postgresql
def test_a_burst_queues_within_the_connections_and_leaves_some_to_jobs(open_site):
    db, go_on = open_site(database_connections=8).db, threading.Event()

    def call():
        with db.read():
            go_on.wait(60)
            with db.write() as second:
                return second.exec_driver_sql("SELECT pg_backend_pid()").scalar()

    def job():
        mark_as_job()
        with db.write() as conn:
            return conn.exec_driver_sql("SELECT 1").scalar()

    with ThreadPoolExecutor(101) as threads:
        calls = [threads.submit(call) for _ in range(100)]
        eventually(lambda: db._callers.waiting == 94)
        assert threads.submit(job).result() == 1
        go_on.set()
        assert len({each.result() for each in calls}) <= 8


@on_postgresql
def test_doctor_sums_the_connections(open_site, storage, redis):
    def diagnosis(processes):
        service = open_site(redis_url=redis.url, web_processes=processes).service
        return next(each for each in examine(service) if "may open" in each.what)

    with psycopg.connect(storage["database_url"], autocommit=True) as admin:
        admin.execute(f"ALTER DATABASE {admin.info.dbname} CONNECTION LIMIT 97")
    assert diagnosis(6).level == "ok"
    too_many = diagnosis(7)
    assert too_many.level == "problem" and "112 connections" in too_many.what and "allows it 97" in too_many.what


@on_postgresql
def test_a_new_installation_finds_messages_by_their_key_without_waiting_for_autovacuum(site):
    def find():
        with site.db.write() as conn:
            assert lock_messages(conn, [message.id])

    site.send(site.template(), someone())
    with site.db.write() as conn:
        conn.exec_driver_sql("ALTER TABLE messages SET (autovacuum_enabled = off)")
        (message,) = rows(conn, select(Message))
    for _ in range(10):
        find()
    add_copies(site, message, 2000)
    update_counts(site.service)
    with rows_read(site.db) as read:
        find()
    assert read.count < 10 and analyse_outgrown(site.db) == []
