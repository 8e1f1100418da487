"""Marks a database that was made for testing. The mark also keeps how far its clock has been moved."""

from datetime import timedelta

from sqlalchemy import Connection

from pipeline.base import clock
from pipeline.base.settings import BadSetting
from pipeline.runtime.policies import get_policy, set_policy

POLICY = "testing"


def save_mark(conn: Connection, offset: timedelta) -> None:
    set_policy(conn, POLICY, {"offset_seconds": offset.total_seconds()})


def require_mode(conn: Connection, *, testing: bool) -> None:
    """Refuses a database that was made in the other mode. In testing, sets the clock to where it was left."""
    mark = get_policy(conn, POLICY)
    if testing and not mark:
        raise BadSetting(
            "ZVONEK_TESTING: this database was not made for testing, and a reset would empty it. "
            "Point ZVONEK_DATA_DIR at a new folder."
        )
    if mark and not testing:
        raise BadSetting(
            "This database was made for testing, so its times may lie in the future. "
            "Set ZVONEK_TESTING=true, or point ZVONEK_DATA_DIR at another folder."
        )
    if testing:
        clock.set_offset(timedelta(seconds=mark["offset_seconds"]))
