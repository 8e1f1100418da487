"""Removes people and traffic between an app's tests, and puts the clock back to the real time."""

from datetime import timedelta

from sqlalchemy import Connection, delete, update

from pipeline.base import clock
from pipeline.feed.positions import read_bounds, trim
from pipeline.models.access import AuditEntry
from pipeline.models.recipients import Topic
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import About, Action, codes_about
from pipeline.runtime.service import Service
from pipeline.runtime.testing_mark import save_mark
from pipeline.testing.runner import JOBS_LOCK
from pipeline.testing.tables import EMPTIED, KEPT
from pipeline.webhooks.endpoints import start_afresh
from templates_store.base.models import Template
from templates_store.base.orm import Base

_ABOUT_TRAFFIC = (About.RECIPIENT, About.ADDRESS, About.EVENT, About.BROADCAST, About.ALERT)
_PAST = ("ed_at", "seen_at", "login_at")
"""The endings of the columns that say when something happened, as opposed to when something is due."""


def reset(service: Service, actor: str) -> None:
    outdated = [code for about in _ABOUT_TRAFFIC for code in codes_about(about)]
    with JOBS_LOCK.exclusive():
        with service.db.write() as conn:
            for table in reversed(Base.metadata.sorted_tables):
                if table.name in EMPTIED:
                    conn.execute(delete(table))
            trim(conn, head := read_bounds(conn).head)
            start_afresh(conn, head)
            # A segment is a definition, like a template. A list is its members.
            conn.execute(delete(Topic).where(Topic.condition.is_(None)))
            # An experiment goes with its traffic.
            conn.execute(update(Template).values(split=None))
            conn.execute(delete(AuditEntry).where(AuditEntry.action.in_([*outdated, Action.TESTING_RESET.code])))
            audit.record(conn, actor, Action.TESTING_RESET)
            if clock.offset():
                _bring_back_times(conn)
            save_mark(conn, timedelta())
        clock.set_offset(timedelta())


def _bring_back_times(conn: Connection) -> None:
    """What was edited or published on the moved clock would otherwise be dated in the future."""
    now = clock.real_now()
    for table in (Base.metadata.tables[name] for name in KEPT):
        for column in (each for each in table.columns if each.name == "at" or each.name.endswith(_PAST)):
            conn.execute(update(table).where(column > now).values({column: now}))
