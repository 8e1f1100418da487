"""Adds, changes, tests and removes endpoints. Every change is audited."""

import re
import secrets
from collections.abc import Collection
from contextlib import closing
from datetime import datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from sqlalchemy import Connection, delete, func, select, update

from pipeline.base import clock
from pipeline.feed.entries import TYPES
from pipeline.feed.positions import place_all, read_bounds
from pipeline.feed.reading import Change, position_before
from pipeline.models.feed import Webhook, WebhookRetry
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from pipeline.webhooks.attempts import Attempt, log_attempts, make_attempt
from pipeline.webhooks.client import EndpointClient
from pipeline.webhooks.signing import cipher, new_secret, secrets_of
from pipeline.webhooks.urls import RefusedUrl, UnknownHost, checked_addresses, parse_url
from templates_store.base.errors import Conflict, Invalid, NotFound
from templates_store.base.orm import Json, row, rows, upsert

JOB = "webhooks"
MOST_ENDPOINTS = 20
OVERLAP = timedelta(days=1)
TEST_TYPE = "webhook.test"
NO_LEASE: Json = {"lease": None, "lease_until": None}
_KEY = re.compile(r"[a-z0-9][a-z0-9_-]{0,63}")
_FRESH_START: Json = {"failures": 0, "failing_since": None, "problem": None, "resting_until": None}
_ON: Json = {"off_at": None, "off_reason": None}


class Saved(NamedTuple):
    webhook: Webhook
    secret: str | None
    """Only if it is new."""
    warnings: list[str]


def list_webhooks(conn: Connection) -> list[Webhook]:
    return rows(conn, select(Webhook).order_by(Webhook.key))


def get_webhook(conn: Connection, key: str, *, lock: bool = False) -> Webhook:
    query = select(Webhook).filter_by(key=key)
    if _KEY.fullmatch(key) and (found := row(conn, query.with_for_update() if lock else query)):
        return found
    raise NotFound(f"There is no webhook {key[:64]!r}.")


def check_url(service: Service, url: str) -> list[str]:
    """Returns warnings. A name that does not resolve yet is let through, since every connection is checked again."""
    try:
        checked_addresses(parse_url(url, service.settings.webhook_hosts))
    except UnknownHost as unknown:
        return [
            f"Zvonek {str(unknown).rstrip('.')}. Check the spelling: nothing can be posted until the name resolves."
        ]
    except RefusedUrl as refusal:
        raise Invalid.field("url", str(refusal)) from None
    return []


def put_webhook(
    service: Service, key: str, url: str, types: Collection[str] | None, actor: str, *, must_be_new: bool = False
) -> Saved:
    """A new endpoint gets the changes from now on. One that answered 410 is switched on again."""
    if not _KEY.fullmatch(key):
        raise Invalid.field("key", "use up to 64 small letters, digits, - and _, starting with a letter or digit")
    warnings = check_url(service, url)
    place_all(service.db)
    with service.db.write() as conn:
        if secret := _create(conn, service, key, url, types):
            _audit_settings(conn, actor, Action.WEBHOOK_ADDED, key, url, types)
        elif must_be_new:
            raise Invalid.field("key", "another webhook has this name")
        else:
            present = get_webhook(conn, key, lock=True)
            change_webhook(conn, present, url, types, actor)
            if present.off_reason == "gone":
                switch(conn, key, actor, on=True)
        webhook = get_webhook(conn, key)
    wake(service)
    return Saved(webhook, secret, warnings)


def _create(conn: Connection, service: Service, key: str, url: str, types: Collection[str] | None) -> str | None:
    secret = new_secret()
    new = upsert(conn, Webhook).values(
        key=key,
        url=url,
        types=_in_order(types),
        created_at=clock.now(),
        secret=cipher(service.signing_keys).encrypt(secret),
        position=read_bounds(conn).head,
    )
    if not conn.scalar(new.on_conflict_do_nothing().returning(Webhook.key)):
        return None
    if (conn.scalar(select(func.count()).select_from(Webhook)) or 0) > MOST_ENDPOINTS:
        raise Conflict(f"There are {MOST_ENDPOINTS} webhooks already, which is the limit. Remove one first.")
    return secret


def change_webhook(conn: Connection, present: Webhook, url: str, types: Collection[str] | None, actor: str) -> None:
    """`present` is locked, and the URL has passed `check_url`.

    What waits goes to the new URL, unless its type is no longer taken. The failures so far may be of such a type.
    """
    if (url, _in_order(types)) == (present.url, present.types):
        return
    moved = {"accepted_at": None} if url != present.url else {}
    _change(conn, present.key, url=url, types=_in_order(types), **_FRESH_START, **moved)
    retry_now(conn, present.key)
    _audit_settings(conn, actor, Action.WEBHOOK_CHANGED, present.key, url, types)


def _in_order(types: Collection[str] | None) -> list[str] | None:
    return [name for name in TYPES if name in types] if types else None


def _audit_settings(
    conn: Connection, actor: str, action: Action, key: str, url: str, types: Collection[str] | None
) -> None:
    # The rest of the URL may hold a token.
    audit.record(conn, actor, action, key, host=urlsplit(url).netloc, types=_in_order(types))


def remove_webhook(conn: Connection, key: str, actor: str) -> None:
    get_webhook(conn, key, lock=True)
    conn.execute(delete(Webhook).filter_by(key=key))
    audit.record(conn, actor, Action.WEBHOOK_REMOVED, key)


def switch(conn: Connection, key: str, actor: str, *, on: bool) -> None:
    """It keeps its position while it is off, and so catches up afterwards."""
    if (get_webhook(conn, key, lock=True).off_at is None) == on:
        return
    _change(conn, key, **(_ON | _FRESH_START if on else {"off_at": clock.now(), "off_reason": "staff"}))
    if on:
        retry_now(conn, key)
    audit.record(conn, actor, Action.WEBHOOK_SWITCHED_ON if on else Action.WEBHOOK_SWITCHED_OFF, key)


def rotate_secret(conn: Connection, service: Service, key: str, overlap: timedelta, actor: str) -> str:
    """Returns the new secret. The present one signs beside it for `overlap`."""
    present, secret = get_webhook(conn, key, lock=True), new_secret()
    former = (present.secret, clock.now() + overlap) if overlap else (None, None)
    encrypted = cipher(service.signing_keys).encrypt(secret)
    _change(conn, key, secret=encrypted, former_secret=former[0], former_secret_until=former[1])
    audit.record(conn, actor, Action.WEBHOOK_ROTATED, key)
    return secret


def resend(service: Service, key: str, since: datetime, actor: str) -> None:
    """Posts every change since a time again, under the same ids, as far back as the feed reaches."""
    place_all(service.db)
    with service.db.read() as conn:
        position = position_before(conn, since)
    with service.db.write() as conn:
        present = get_webhook(conn, key, lock=True)
        if position is None:
            raise Invalid.field("since", "nothing has changed since then")
        # Ending the lease keeps a turn that is under way from saving its later position.
        _change(conn, key, position=min(position, present.position), resting_until=None, **NO_LEASE)
        conn.execute(delete(WebhookRetry).filter_by(webhook_key=key).where(WebhookRetry.position > position))
        audit.record(conn, actor, Action.WEBHOOK_RESENT, key, since=f"{since:%Y-%m-%d %H:%M} UTC")
    wake(service)


def send_test(service: Service, key: str, actor: str) -> Attempt:
    """Posts one item that is in no feed, and waits for the answer. If it is accepted, what waits is tried at once."""
    with service.db.read() as conn:
        webhook = get_webhook(conn, key)
    test = Change(0, f"test_{secrets.token_hex(12)}", TEST_TYPE, clock.now(), {"webhook": key})
    with closing(EndpointClient(webhook.url, service.settings.webhook_hosts)) as client:
        attempt = make_attempt(client, secrets_of(webhook, service.signing_keys), test, 1)
    with service.db.write() as conn:
        present = get_webhook(conn, key, lock=True)
        log_attempts(conn, key, [attempt])
        if attempt.answer.is_accepted and present.url == webhook.url:
            _change(conn, key, **_FRESH_START)
            retry_now(conn, key)
        audit.record(conn, actor, Action.WEBHOOK_TESTED, key)
    wake(service)
    return attempt


def retry_now(conn: Connection, key: str) -> None:
    now = clock.now()
    conn.execute(update(WebhookRetry).filter_by(webhook_key=key).where(WebhookRetry.due_at > now).values(due_at=now))


def _change(conn: Connection, key: str, **values: object) -> None:
    conn.execute(update(Webhook).filter_by(key=key).values(revision=Webhook.revision + 1, **values))


def wake(service: Service) -> None:
    service.wake(JOB)


def encrypt_under_present_key(service: Service) -> None:
    """Lets an old secret key be retired. A secret that no key opens is kept as it is."""
    if len(service.signing_keys) == 1:
        return
    keys = cipher(service.signing_keys)
    with service.db.write() as conn:
        for webhook in rows(conn, select(Webhook).order_by(Webhook.key).with_for_update()):
            opened = {name: keys.decrypt(getattr(webhook, name) or "") for name in ("secret", "former_secret")}
            if values := {name: keys.encrypt(secret) for name, secret in opened.items() if secret}:
                conn.execute(update(Webhook).filter_by(key=webhook.key).values(values))


def start_afresh(conn: Connection, position: int) -> None:
    """For the testing mode's reset, which empties the feed and puts the clock back."""
    cleared = dict.fromkeys(("accepted_at", "missed_at", "former_secret", "former_secret_until"))
    conn.execute(update(Webhook).values(position=position, **cleared, **_FRESH_START, **NO_LEASE))
    conn.execute(update(Webhook).filter_by(off_reason="gone").values(_ON))
