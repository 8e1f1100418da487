"""Whether providers' callbacks pass their signature check."""

from collections import Counter
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, func, select

from pipeline import clock
from pipeline.models.alerts import CallbackTally
from pipeline.service import Service
from templates_store.orm import upsert

# Anybody can post a bad signature, so counting stops here and the rest of the minute costs no write.
MOST_FAILURES_A_MINUTE = 100
KEPT_FOR = timedelta(days=1)


def note_callback(service: Service, provider: str, passed: bool) -> None:
    """Call it outside any transaction. Of those that pass, only the first in each minute is written."""
    key = {"provider": provider, "minute": clock.now().replace(second=0, microsecond=0), "passed": passed}
    with service.db.read() as conn:
        counted = conn.scalar(select(CallbackTally.count).filter_by(**key)) or 0
    if counted >= (1 if passed else MOST_FAILURES_A_MINUTE):
        return
    with service.db.write() as conn:
        new = upsert(conn, CallbackTally).values(count=1, **key)
        conn.execute(new.on_conflict_do_update(index_elements=list(key), set_={"count": CallbackTally.count + 1}))
        if not counted:
            conn.execute(delete(CallbackTally).where(CallbackTally.minute < clock.now() - KEPT_FOR))


def callbacks_since(conn: Connection, provider: str, since: datetime) -> Counter[bool]:
    """By whether they passed."""
    these = CallbackTally.provider == provider, CallbackTally.minute >= since
    sums = select(CallbackTally.passed, func.sum(CallbackTally.count)).where(*these).group_by(CallbackTally.passed)
    return Counter({passed: int(count) for passed, count in conn.execute(sums)})
