"""Two-step log-in: codes from an authenticator app (RFC 6238), asked for after the password."""

from collections.abc import Sequence

import pyotp
from pyotp.utils import strings_equal
from sqlalchemy import Connection, update

from dashboard.auth import recovery_codes, totp_secrets
from dashboard.staff.accounts import end_log_ins
from dashboard.staff.models import Staff
from pipeline.base import clock
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid

STEP_SECONDS = 30


def setup_uri(secret: str, email: str) -> str:
    return pyotp.TOTP(secret, name=email, issuer="Zvonek").provisioning_uri()


def secret_or_new(secret: str) -> str:
    return secret if totp_secrets.PLAIN_SECRET.fullmatch(secret) else pyotp.random_base32()


def turn_on(conn: Connection, staff: Staff, secret: str, code: str, keys: Sequence[str]) -> list[str]:
    """Returns new recovery codes. The code proves that their app has the secret. All their sessions end."""
    if staff.totp_secret and totp_secrets.decrypt(staff.totp_secret, keys) == secret:
        # The form was sent again. New recovery codes would replace the ones that they have just saved.
        raise Conflict("Two-step log-in is already on. If you did not save the recovery codes, make new ones.")
    if (step := _step_of(secret, code)) is None:
        raise Invalid.field("code", "That code does not fit. Check your phone's clock, and try the next one.")
    encrypted = totp_secrets.encrypt(secret, keys)
    conn.execute(update(Staff).where(Staff.id == staff.id).values(totp_secret=encrypted, totp_step=step))
    end_log_ins(conn, staff)
    audit.record(conn, staff.email, Action.TWO_STEP_ENABLED, staff.email)
    return recovery_codes.replace_codes(conn, staff)


def turn_off(conn: Connection, staff: Staff, actor: str) -> None:
    if staff.totp_secret:
        conn.execute(update(Staff).where(Staff.id == staff.id).values(totp_secret=None, totp_step=None))
        recovery_codes.delete_codes(conn, staff)
        audit.record(conn, actor, Action.TWO_STEP_DISABLED, staff.email)


def spend_code(conn: Connection, staff: Staff, code: str, keys: Sequence[str]) -> bool:
    """Whether the code fits and has not been used, also by a parallel request."""
    secret = staff.totp_secret and totp_secrets.decrypt(staff.totp_secret, keys)
    if not secret or (step := _step_of(secret, code)) is None:
        return False
    unused = update(Staff).where(Staff.id == staff.id, Staff.totp_step < step).values(totp_step=step)
    return conn.execute(unused).rowcount == 1


def _step_of(secret: str, code: str) -> int | None:
    """The time step that a code belongs to, allowing for a clock that is one step out."""
    now, codes, typed = int(clock.real_now().timestamp()) // STEP_SECONDS, pyotp.TOTP(secret), "".join(code.split())
    return next((step for step in (now + 1, now, now - 1) if strings_equal(typed, codes.generate_otp(step))), None)
