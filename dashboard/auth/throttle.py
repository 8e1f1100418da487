"""Limits log-in attempts, across all web processes."""

from datetime import timedelta

from sqlalchemy import Connection, delete, func, insert, select

from dashboard.staff.models import LoginAttempt
from pipeline.base import clock
from pipeline.base.db import Database

WINDOW = timedelta(minutes=15)
# The tightest limit is on the pair, so that a stranger's guesses do not lock the owner out so easily.
PER_PAIR, PER_EMAIL, PER_SOURCE = 5, 25, 50


def count_attempt(db: Database, email: str, source: str) -> str | None:
    """Returns the refusal, if it is one too many. Call it before checking, so that parallel guesses count too."""
    now = clock.real_now()
    same_email, same_source = LoginAttempt.email == email, LoginAttempt.source == source
    limits = (
        ((same_email, same_source), PER_PAIR, "for one log-in from one network address"),
        ((same_email,), PER_EMAIL, "for one log-in"),
        ((same_source,), PER_SOURCE, "from one network address"),
    )
    with db.write() as conn:
        conn.execute(delete(LoginAttempt).where(LoginAttempt.at < now - WINDOW))
        for same, limit, scope in limits:
            if conn.scalars(select(func.count()).where(*same)).one() >= limit:
                return f"Too many attempts: the limit is {limit} {scope}. Wait 15 minutes and try again."
        conn.execute(insert(LoginAttempt).values(email=email, source=source, at=now))
    return None


def forgive(db: Database, email: str, source: str) -> None:
    with db.write() as conn:
        conn.execute(delete(LoginAttempt).where(LoginAttempt.email == email, LoginAttempt.source == source))


def forget(conn: Connection, email: str) -> None:
    """Forgets every guess at a password that has just been replaced."""
    conn.execute(delete(LoginAttempt).where(LoginAttempt.email == email))
