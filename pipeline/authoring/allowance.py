"""Limits how many tests one member of staff sends: a test may go to a colleague, and an SMS costs money."""

from datetime import timedelta

from sqlalchemy import Connection, select

from pipeline.base import clock
from pipeline.models.access import AuditEntry
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid

TESTS_AN_HOUR = 100


def require_allowance(conn: Connection, actor: str, action: Action) -> None:
    """Call it before the test is audited as `action`, since those entries are what it counts."""
    theirs = select(AuditEntry.at).where(AuditEntry.actor == actor, AuditEntry.action == action.code)
    earliest = conn.scalar(theirs.order_by(AuditEntry.id.desc()).offset(TESTS_AN_HOUR - 1).limit(1))
    if earliest and earliest > clock.now() - timedelta(hours=1):
        raise Invalid(f"You have sent {TESTS_AN_HOUR} tests within an hour, which is the limit. Try again later.")
