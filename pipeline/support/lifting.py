"""Lifting suppressions here and at SendGrid, which keeps lists of its own and would go on dropping the mail."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from sqlalchemy import Connection, select

from pipeline import audit
from pipeline.db import batches, storable
from pipeline.models.tracking import Suppression
from pipeline.providers.http import NoResponse
from pipeline.providers.sendgrid import SendGrid, error_words
from pipeline.service import Service
from pipeline.support import actions
from pipeline.tracking.suppressions import SuppressionFilter, key_of, lift_locked, lift_suppression
from templates_store.errors import Forbidden, Invalid, TooLarge
from templates_store.orm import Json, rows

TOGETHER_LIMIT = 2000
# A complaint or an opt-out is a person's own word, which no incident causes.
LIFTED_TOGETHER = ("hard_bounce", "soft_bounces", "manual")

_BOUNCE_LISTS = ("/v3/suppression/bounces", "/v3/suppression/blocks", "/v3/suppression/invalid_emails")
_OWN_LIST = {"complaint": ("/v3/suppression/spam_reports",), "opt_out": ("/v3/asm/suppressions/global",)}


@dataclass(frozen=True)
class Lifted:
    count: int
    asked_sendgrid: bool = False
    problem: str | None = None
    """Why SendGrid may still hold an address."""


def lift(service: Service, address: str, note: str, actor: str, *, complaint_too: bool) -> Lifted:
    with service.db.write() as conn:
        lifted = lift_suppression(conn, address, note, actor)
        if lifted.reason == "complaint" and not complaint_too:
            raise Forbidden("Only an admin can lift a spam complaint.")
    key, lists = key_of(address), (*_OWN_LIST.get(lifted.reason, ()), *_BOUNCE_LISTS)
    calls: list[tuple[str, Json | None]] = [(f"{each}/{quote(key, safe='@')}", None) for each in lists]
    return _at_sendgrid(service, calls if "@" in key else [], [lifted], actor)


def incident(conn: Connection, wanted: SuppressionFilter) -> list[Suppression]:
    """What can be lifted together, to be confirmed. One more than `TOGETHER_LIMIT` tells that there are more."""
    query = select(Suppression).where(
        *wanted.conditions(), Suppression.reason.in_(LIFTED_TOGETHER), Suppression.address.is_not(None)
    )
    return rows(conn, query.order_by(Suppression.created_at.desc()).limit(TOGETHER_LIMIT + 1))


def lift_together(service: Service, confirmed: dict[str, datetime], note: str, actor: str) -> Lifted:
    """`confirmed` gives each hash the `created_at` that was shown. A row with newer evidence is left alone."""
    if not confirmed:
        raise Invalid("No address was ticked, so nothing was lifted.")
    if len(confirmed) > TOGETHER_LIMIT:
        raise TooLarge(f"At most {TOGETHER_LIMIT:,} suppressions can be lifted at once.")
    with service.db.write() as conn:
        these = select(Suppression).where(Suppression.address_hash.in_(confirmed))
        lifted = [
            each
            for each in rows(conn, these.order_by(Suppression.address_hash).with_for_update())
            if each.active and each.reason in LIFTED_TOGETHER and each.created_at == confirmed[each.address_hash]
        ]
        lift_locked(conn, lifted, note, actor)
    emails = [each.address for each in lifted if each.address and "@" in each.address]
    calls: list[tuple[str, Json | None]] = [
        (each, {"emails": batch}) for batch in batches(emails) for each in _BOUNCE_LISTS
    ]
    return _at_sendgrid(service, calls, lifted, actor)


def _at_sendgrid(
    service: Service, calls: list[tuple[str, Json | None]], lifted: Collection[Suppression], actor: str
) -> Lifted:
    sendgrid = next((each for each in service.providers["email"] if isinstance(each, SendGrid)), None)
    if not (sendgrid and calls):
        return Lifted(len(lifted))
    # Stops at the first failure: whoever waits for the answer would sit through a time-out for each list.
    problem = next(filter(None, (_delete(sendgrid, path, body) for path, body in calls)), None)
    if problem:
        with service.db.write() as conn:
            for each in lifted:
                if "@" in (each.address or "@"):
                    subject, words = each.address or each.address_hash, problem if each.address else ""
                    audit.record(conn, actor, actions.NOT_LIFTED_AT_SENDGRID, subject, words)
    return Lifted(len(lifted), True, problem)


def _delete(sendgrid: SendGrid, path: str, body: Json | None) -> str | None:
    """Returns what went wrong. An address that is not on the list is no failure."""
    try:
        response = sendgrid.request("DELETE", path, body)
    except NoResponse as failure:
        return failure.answer.detail
    if 200 <= response.status < 300 or response.status == 404:
        return None
    return storable(response.failure(error_words(response)).detail, 300)
