"""Sessions of staff. The cookie holds a random token, which works only while the server has a row for it."""

import hashlib
import secrets
from datetime import timedelta

from sqlalchemy import Connection, delete, insert, select

from dashboard.staff.models import Staff, StaffSession
from pipeline.base import clock
from templates_store.base.orm import row

# Both hold however busy the person is. The cookie itself runs out after 12 hours without a request.
PASSWORD_LIFETIME = timedelta(days=30)
# Short, so that access taken away at the identity provider ends here too.
SSO_LIFETIME = timedelta(hours=12)


def start_session(conn: Connection, staff: Staff, lifetime: timedelta = PASSWORD_LIFETIME) -> str:
    """Returns the token for the cookie. Also deletes the sessions that have run out."""
    token, now = secrets.token_urlsafe(32), clock.real_now()
    conn.execute(delete(StaffSession).where(StaffSession.ends_at <= now))
    values = {"token_hash": _hash(token), "login_token": staff.login_token, "ends_at": now + lifetime}
    conn.execute(insert(StaffSession).values(values))
    return token


def staff_in_session(conn: Connection, token: str) -> Staff | None:
    owner = select(Staff).join(StaffSession, StaffSession.login_token == Staff.login_token).where(Staff.active)
    return row(conn, owner.where(StaffSession.token_hash == _hash(token), StaffSession.ends_at > clock.real_now()))


def end_session(conn: Connection, token: str) -> None:
    conn.execute(delete(StaffSession).where(StaffSession.token_hash == _hash(token)))


def end_all_sessions(conn: Connection) -> None:
    conn.execute(delete(StaffSession))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
