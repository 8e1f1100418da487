"""Single sign-on by OpenID Connect. The identity provider says who somebody is, and which roles they have."""

import hashlib
from typing import Any

from flask import Flask
from sqlalchemy import Connection, select, update

from dashboard.auth.models import Staff
from dashboard.auth.roles import ROLES
from dashboard.auth.staff import create_staff, end_log_ins, find_staff, get_staff
from pipeline import audit
from pipeline.addresses import parse_email
from pipeline.db import Database
from pipeline.settings import Settings
from templates_store.errors import Forbidden
from templates_store.orm import Json, row

ACTOR = "single sign-on"
ROLE_PREFIX = "zvonek-"


def make_client(app: Flask, settings: Settings) -> Any:
    """Authlib checks the state, the nonce, PKCE and the ID token. It fetches nothing before the first log-in."""
    # Slow to import, and most installations never need it.
    from authlib.integrations.flask_client import OAuth

    assert settings.oidc_client_secret
    return OAuth(app).register(
        "sso",
        client_id=settings.oidc_client_id,
        client_secret=settings.oidc_client_secret.get_secret_value(),
        server_metadata_url=f"{settings.oidc_issuer}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email profile",
            "code_challenge_method": "S256",
            "default_timeout": settings.provider_timeout.total_seconds(),
        },
    )


def roles_in(claims: Json, name: str) -> list[str]:
    """`name` is a claim, or a path into one such as `realm_access.roles`."""
    value: Any = claims
    for key in [name] if name in claims else name.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    given = value if isinstance(value, list) else [value]
    return [role for role in ROLES if role in given or ROLE_PREFIX + role in given]


def staff_for(db: Database, claims: Json, roles_claim: str) -> Staff:
    """Finds or makes the log-in for a verified ID token, and gives it the token's roles."""
    subject = hashlib.sha256(f"{claims['iss']} {claims['sub']}".encode()).hexdigest()
    roles = roles_in(claims, roles_claim)
    with db.write() as conn:
        staff = row(conn, select(Staff).where(Staff.sso_subject == subject))
        if roles:
            return _with_roles(conn, staff or _first_visit(conn, claims, subject, roles), roles)
        if staff:
            end_log_ins(conn, staff)
    raise Forbidden(f"Your identity provider gives you no role in Zvonek: its claim “{roles_claim}” names none.")


def _first_visit(conn: Connection, claims: Json, subject: str, roles: list[str]) -> Staff:
    email, verified = parse_email(str(claims.get("email", ""))).key, claims.get("email_verified")
    if email is None or verified in (False, "false"):
        raise Forbidden("Your identity provider gave no verified e-mail address for you.")
    staff = find_staff(conn, email)
    # An address that the provider does not vouch for may name a new log-in, but never take one over.
    if staff and (staff.sso_subject or verified not in (True, "true")):
        raise Forbidden(f"{email} already has a log-in, and your identity provider does not prove that it is yours.")
    staff = staff or create_staff(conn, email, roles, None, ACTOR)
    conn.execute(update(Staff).where(Staff.id == staff.id).values(sso_subject=subject))
    audit.record(conn, ACTOR, "connected the log-in of", email)
    return staff


def _with_roles(conn: Connection, staff: Staff, roles: list[str]) -> Staff:
    if not staff.active:
        raise Forbidden("Your log-in is deactivated. An admin can change that on the Staff page.")
    if roles != staff.roles:
        conn.execute(update(Staff).where(Staff.id == staff.id).values(roles=roles))
        audit.record(conn, ACTOR, "changed the access of", staff.email, ", ".join(roles))
    return get_staff(conn, staff.id)


def disconnect(conn: Connection, staff: Staff, actor: str) -> None:
    """Lets another identity claim the log-in, such as after a move to a new provider."""
    conn.execute(update(Staff).where(Staff.id == staff.id).values(sso_subject=None))
    end_log_ins(conn, staff)
    audit.record(conn, actor, "disconnected single sign-on for", staff.email)
