"""Values that wait on the server between two requests.

Each is encrypted under a ticket that only the browser holds, so the database and its backups cannot read it.
"""

import hashlib
import hmac
import json
import secrets
from base64 import urlsafe_b64encode
from datetime import timedelta

from cryptography.fernet import Fernet
from sqlalchemy import Connection, delete, select, update

from dashboard.staff.models import SealedValue
from dashboard.web.context import service
from pipeline.base import clock
from templates_store.base.orm import Json, row, upsert


def seal(value: Json, lifetime: timedelta) -> str:
    """Stores a value, and returns its ticket."""
    ticket = secrets.token_urlsafe(18)
    with service().db.write() as conn:
        reserve(conn, ticket, lifetime)
        fill(conn, ticket, value)
    return ticket


def reserve(conn: Connection, ticket: str, lifetime: timedelta) -> bool:
    """Takes the ticket's place, unless another request has. Also deletes the values that have run out."""
    now = clock.real_now()
    conn.execute(delete(SealedValue).where(SealedValue.ends_at <= now))
    new = upsert(conn, SealedValue).values(ticket_hash=_hash(ticket), ends_at=now + lifetime)
    return conn.scalar(new.on_conflict_do_nothing().returning(SealedValue.ticket_hash)) is not None


def fill(conn: Connection, ticket: str, value: Json) -> None:
    ciphertext = _fernet(ticket).encrypt(json.dumps(value).encode()).decode()
    conn.execute(update(SealedValue).where(SealedValue.ticket_hash == _hash(ticket)).values(ciphertext=ciphertext))


def release(conn: Connection, ticket: str) -> None:
    conn.execute(delete(SealedValue).where(SealedValue.ticket_hash == _hash(ticket)))


def unseal(ticket: str) -> Json | None:
    """The value; empty while its place is only reserved, and None if there is none."""
    live = select(SealedValue).where(SealedValue.ticket_hash == _hash(ticket), SealedValue.ends_at > clock.real_now())
    with service().db.read() as conn:
        if (found := row(conn, live)) is None:
            return None
    return dict(json.loads(_fernet(ticket).decrypt(found.ciphertext))) if found.ciphertext else {}


def _derive(ticket: str, purpose: str) -> bytes:
    return hmac.digest(service().signing_keys[-1].encode(), f"sealed {purpose} {ticket}".encode(), hashlib.sha256)


def _hash(ticket: str) -> str:
    return _derive(ticket, "name").hex()


def _fernet(ticket: str) -> Fernet:
    return Fernet(urlsafe_b64encode(_derive(ticket, "key")))
