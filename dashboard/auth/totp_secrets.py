"""Encrypts TOTP secrets under the secret key, so that a copy of the database alone cannot make codes."""

import logging
import re
from collections.abc import Sequence

from sqlalchemy import Connection, select, update

from dashboard.staff.models import Staff
from pipeline.base.encryption import Cipher
from pipeline.runtime.service import Service
from pipeline.webhooks import endpoints
from templates_store.base.orm import rows

# A secret as an authenticator app takes it, and as 0.1.0 stored it. An encrypted one is longer.
PLAIN_SECRET = re.compile(r"[A-Z2-7]{32}")
PURPOSE = "zvonek-totp"
UNREADABLE_FIX = (
    "Put the former secret key in ZVONEK_OLD_SECRET_KEYS. If it is lost, they log in with a recovery code, "
    "or you run `zvonek staff reset EMAIL --two-step-off`."
)
log = logging.getLogger(__name__)


def encrypt(secret: str, keys: Sequence[str]) -> str:
    """`keys` are the signing keys, oldest first."""
    return Cipher(PURPOSE, keys).encrypt(secret)


def decrypt(stored: str, keys: Sequence[str]) -> str | None:
    """None if it was encrypted under none of these keys."""
    if PLAIN_SECRET.fullmatch(stored):
        return stored
    return Cipher(PURPOSE, keys).decrypt(stored)


def is_unreadable(staff: Staff, keys: Sequence[str]) -> bool:
    return staff.totp_secret is not None and decrypt(staff.totp_secret, keys) is None


def staff_with_unreadable_secret(conn: Connection, keys: Sequence[str]) -> list[str]:
    everyone = rows(conn, select(Staff).where(Staff.active).order_by(Staff.email))
    return [staff.email for staff in everyone if is_unreadable(staff, keys)]


def encrypt_under_present_key(service: Service) -> None:
    """Encrypts the secrets that are in clear or under an old key, the webhooks' too. One that no key opens is kept."""
    endpoints.encrypt_under_present_key(service)
    keys = service.signing_keys
    with service.db.write() as conn:
        enrolled = select(Staff).where(Staff.totp_secret.is_not(None)).order_by(Staff.id).with_for_update()
        for staff in rows(conn, enrolled):
            stored = staff.totp_secret or ""
            secret = decrypt(stored, keys)
            if secret and (secret == stored or not decrypt(stored, keys[-1:])):
                conn.execute(update(Staff).where(Staff.id == staff.id).values(totp_secret=encrypt(secret, keys)))
        if unreadable := staff_with_unreadable_secret(conn, keys):
            log.warning("No secret key opens the two-step secret of %s. %s", ", ".join(unreadable), UNREADABLE_FIX)
