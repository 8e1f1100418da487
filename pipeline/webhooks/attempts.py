"""Makes one request, and keeps the latest of each endpoint for the screen."""

import time
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from pydantic_core import to_json
from sqlalchemy import Connection, delete, func, insert, select, update

from pipeline.base import clock
from pipeline.base.addresses import search_key
from pipeline.feed.reading import Change
from pipeline.models.feed import WebhookAttempt
from pipeline.webhooks.client import Answer, EndpointClient
from pipeline.webhooks.signing import UNREADABLE, signed_headers
from templates_store.base.orm import rows

KEPT = 25
"""So many accepted attempts are kept, and as many failed ones, which would otherwise soon be crowded out."""


class Attempt(NamedTuple):
    change: Change
    number: int
    at: datetime
    milliseconds: int
    answer: Answer


def make_attempt(client: EndpointClient, secrets: Sequence[str], change: Change, number: int) -> Attempt:
    at, began, body = clock.now(), time.monotonic(), to_json(change.item())
    answer = client.post(body, signed_headers(change.id, body, secrets)) if secrets else Answer(None, UNREADABLE)
    # An app's debugging page may print its settings.
    for secret in secrets:
        answer = answer._replace(text=answer.text.replace(secret, "[secret]"))
    return Attempt(change, number, at, round((time.monotonic() - began) * 1000), answer)


def log_attempts(conn: Connection, key: str, attempts: Sequence[Attempt]) -> None:
    for accepted in (True, False):
        if not (latest := [each for each in attempts if each.answer.is_accepted == accepted][-KEPT:]):
            continue
        values = [
            {"webhook_key": key, "change_id": change.id, "type": change.type, "number": number, "at": at}
            | {"milliseconds": milliseconds, "accepted": accepted, "status": answer.status, "answer": answer.text}
            for change, number, at, milliseconds, answer in latest
        ]
        conn.execute(insert(WebhookAttempt), values)
        alike = select(WebhookAttempt.id).filter_by(webhook_key=key, accepted=accepted)
        surplus = alike.order_by(WebhookAttempt.id.desc()).offset(KEPT)
        conn.execute(delete(WebhookAttempt).where(WebhookAttempt.id.in_(surplus)))


def list_attempts(conn: Connection, key: str) -> list[WebhookAttempt]:
    theirs = select(WebhookAttempt).filter_by(webhook_key=key)
    return rows(conn, theirs.order_by(WebhookAttempt.at.desc(), WebhookAttempt.id.desc()))


def last_failed_at(conn: Connection, key: str) -> datetime | None:
    return conn.scalar(select(func.max(WebhookAttempt.at)).filter_by(webhook_key=key, accepted=False))


def blank_answers(conn: Connection, words: Collection[str]) -> None:
    """For an erasure: an answer may quote the change. `words` are search keys."""
    answered = select(WebhookAttempt.id, WebhookAttempt.answer).where(WebhookAttempt.status.is_not(None))
    found = conn.execute(answered.where(WebhookAttempt.answer != "")).all()
    if quoting := [each.id for each in found if any(map(search_key(each.answer).__contains__, words))]:
        conn.execute(update(WebhookAttempt).where(WebhookAttempt.id.in_(quoting)).values(answer=""))
