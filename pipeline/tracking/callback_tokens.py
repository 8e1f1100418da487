"""Lets a signature that does not cover its callback's body serve one body only, whichever process gets the call."""

import hashlib
from datetime import timedelta

from sqlalchemy import delete, select

from pipeline.base import clock
from pipeline.base.db import Database
from pipeline.models.callback_tokens import CallbackToken
from pipeline.providers.webhook import OneTimeToken
from templates_store.base.orm import upsert

FORGOTTEN_AT_ONCE = 20
# A process whose clock is behind must not accept a token that another has forgotten.
CLOCK_MARGIN = timedelta(hours=1)


def bind_token(db: Database, provider: str, token: OneTimeToken, body: bytes) -> bool:
    """Returns False if the token has come with another body. The same body may come again: that is a retry."""
    token_hash, body_hash = _hash(f"{provider} {token.value}".encode()), _hash(body)
    expired = select(CallbackToken.token_hash).where(CallbackToken.expires_at < clock.now() - CLOCK_MARGIN)
    expired = expired.limit(FORGOTTEN_AT_ONCE).with_for_update(skip_locked=True)
    with db.write() as conn:
        new = upsert(conn, CallbackToken).values(
            token_hash=token_hash, body_hash=body_hash, expires_at=token.expires_at
        )
        # An update that changes nothing, so that the row is returned also when another process has just added it.
        kept = new.on_conflict_do_update(index_elements=["token_hash"], set_={"body_hash": CallbackToken.body_hash})
        first = conn.scalar(kept.returning(CallbackToken.body_hash))
        conn.execute(delete(CallbackToken).where(CallbackToken.token_hash.in_(expired)))
    return bool(first == body_hash)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]
