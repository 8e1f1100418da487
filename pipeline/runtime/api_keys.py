"""API keys. Only a hash is stored; a fast one is enough, since a key has 256 random bits."""

import hashlib
import secrets
from collections.abc import Collection
from typing import Literal, get_args

from sqlalchemy import Connection, insert, or_, select, update

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.base.ids import new_id
from pipeline.models.access import ApiKey
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.orm import among, rows
from templates_store.base.prepared import Prepared

Scope = Literal["send", "read", "manage", "metrics"]
SCOPES: tuple[Scope, ...] = get_args(Scope)

_BY_HASH = Prepared(ApiKey, select(ApiKey).where(among(ApiKey.secret_hash, "hashes"), ApiKey.revoked_at.is_(None)))


def create_key(conn: Connection, name: str, scopes: Collection[str], actor: str, secret: str | None = None) -> str:
    """Creates a key and returns its secret, which is never shown again."""
    if not 0 < len(name.strip()) <= 100:
        raise Invalid.field("name", "give the key a name of up to 100 characters")
    if not scopes or not set(scopes) <= set(SCOPES):
        raise Invalid.field("scopes", f"choose at least one of {', '.join(SCOPES)}")
    secret = secret or f"zv_{secrets.token_urlsafe(32)}"
    granted = [scope for scope in SCOPES if scope in scopes]
    values = {"name": name.strip(), "secret_hash": _hash(secret), "hint": secret[:8], "scopes": granted}
    conn.execute(insert(ApiKey).values(id=new_id("key"), created_at=clock.now(), **values))
    audit.record(conn, actor, Action.KEY_CREATED, name.strip(), scopes=list(granted))
    return secret


def find_key(db: Database, secret: str) -> ApiKey | None:
    """Calls that arrive together share a query. No answer is kept, so a revoked key stops working at once."""
    return db.together(_find_keys, (db, _hash(secret)))


def _find_keys(wanted: list[tuple[Database, str]]) -> list[ApiKey | None]:
    with wanted[0][0].autocommit() as conn:
        found = {key.secret_hash: key for key in _BY_HASH.run(conn, {"hashes": {hashed for _, hashed in wanted}})}
    return [found.get(hashed) for _, hashed in wanted]


def list_keys(conn: Connection) -> list[ApiKey]:
    return rows(conn, select(ApiKey).order_by(ApiKey.id.desc()))


def revoke_key(conn: Connection, id_or_name: str, actor: str) -> ApiKey:
    named = or_(ApiKey.id == id_or_name, ApiKey.name == id_or_name)
    found = rows(conn, select(ApiKey).where(named, ApiKey.revoked_at.is_(None)))
    if not found:
        raise NotFound(f"No key in use has the id or name {id_or_name!r}.")
    if len(found) > 1:
        raise Conflict(f"{len(found)} keys are named {id_or_name!r}. Give the id of one.")
    conn.execute(update(ApiKey).where(ApiKey.id == found[0].id).values(revoked_at=clock.now()))
    audit.record(conn, actor, Action.KEY_REVOKED, found[0].name)
    return found[0]


def actor_of(key: ApiKey) -> str:
    return f"key {key.name}"


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
