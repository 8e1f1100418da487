"""Removes people and traffic between an app's tests, and puts the clock back to the real time."""

from datetime import timedelta

from sqlalchemy import delete, update

from pipeline.base import clock
from pipeline.feed.positions import read_bounds, trim
from pipeline.models.access import AuditEntry
from pipeline.models.operations import Worker
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import About, Action, codes_about
from pipeline.runtime.service import Service
from pipeline.runtime.testing_mark import save_mark
from pipeline.testing.runner import JOBS_LOCK
from pipeline.testing.tables import EMPTIED
from pipeline.webhooks.endpoints import start_afresh
from templates_store.base.models import Template
from templates_store.base.orm import Base

_ABOUT_TRAFFIC = (About.RECIPIENT, About.ADDRESS, About.EVENT, About.BROADCAST, About.ALERT)


def reset(service: Service, actor: str) -> None:
    outdated = [code for about in _ABOUT_TRAFFIC for code in codes_about(about)]
    with JOBS_LOCK.exclusive():
        with service.db.write() as conn:
            for table in reversed(Base.metadata.sorted_tables):
                if table.name in EMPTIED:
                    conn.execute(delete(table))
            trim(conn, head := read_bounds(conn).head)
            start_afresh(conn, head)
            # An experiment goes with its traffic.
            conn.execute(update(Template).values(split=None))
            conn.execute(delete(AuditEntry).where(AuditEntry.action.in_([*outdated, Action.TESTING_RESET.code])))
            audit.record(conn, actor, Action.TESTING_RESET)
            conn.execute(update(Worker).values(seen_at=clock.real_now()))
            save_mark(conn, timedelta())
        clock.set_offset(timedelta())
