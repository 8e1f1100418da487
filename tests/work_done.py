"""Counts the work that the database does, which unlike time is the same in every run."""

from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

from sqlalchemy import event, text

from pipeline.base.ids import new_id
from pipeline.messages.changes import add_messages

_READ = text(
    """SELECT (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relname = 'messages')
    + (SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'messages')"""
)


@contextmanager
def rows_read(db):
    """`.count` is the message rows and index entries read on PostgreSQL, and a tenth of the steps taken on SQLite."""
    tally = SimpleNamespace(count=0)
    if not db.embedded:
        before = _read_so_far(db)
        yield tally
        tally.count = _read_so_far(db) - before
        return

    def step():
        tally.count += 1

    def watch(driver, *_):
        driver.set_progress_handler(step, 10)

    event.listen(db.engine, "checkout", watch)
    yield tally
    event.remove(db.engine, "checkout", watch)
    db.engine.dispose()


def _read_so_far(db):
    # A connection reports its counts late, unless it is told to.
    with ExitStack() as stack:
        for conn in [stack.enter_context(db.autocommit()) for _ in range(max(db.engine.pool.checkedin(), 1))]:
            conn.exec_driver_sql("SELECT pg_stat_force_next_flush()")
        return int(conn.scalar(_READ))


def add_copies(site, message, count, **values):
    """Stores copies of a message, which is far quicker than sending that many."""
    copies = [message.with_values({"id": new_id("msg"), "copy": n + 1, **values}) for n in range(count)]
    with site.db.write() as conn:
        add_messages(conn, copies)
