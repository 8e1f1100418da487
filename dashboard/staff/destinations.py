"""The phones, devices and inboxes on staff accounts, to which tests may go once a code has proved whose they are."""

import hashlib
import hmac
import secrets
from contextlib import suppress
from datetime import datetime, timedelta

from sqlalchemy import Connection, ForeignKey, delete, func, select, update
from sqlalchemy.orm import Mapped, mapped_column

from dashboard.staff.models import Staff
from pipeline.authoring.editing.test_delivery import Destination, deliver
from pipeline.base import clock
from pipeline.inbox.items import remove_items_of
from pipeline.models.access import AuditEntry
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from pipeline.runtime.service import Service
from templates_store.base.errors import Forbidden, Invalid, NotFound
from templates_store.base.orm import Base, Json, Key, row, rows, upsert
from templates_store.documents.channels import CHANNEL_SPECS

CODE_LIFE = timedelta(minutes=10)
MOST_GUESSES = 5
# A code can be sent to anybody, and an SMS costs money.
CODES_AN_HOUR = 6


class StaffDestination(Base):
    """Each member of staff has at most one on each channel."""

    __tablename__ = "staff_destinations"

    staff_id: Mapped[Key] = mapped_column(ForeignKey("staff.id"), primary_key=True)
    channel: Mapped[Key] = mapped_column(primary_key=True)
    id: Mapped[Key] = mapped_column(unique=True)
    # These four are a `Destination`.
    address: Mapped[str]
    label: Mapped[str]
    device_kind: Mapped[str | None]
    device: Mapped[Json | None]
    # Null once it is verified.
    code_hash: Mapped[str | None]
    code_sent_at: Mapped[datetime]
    guesses: Mapped[int]


def verified(conn: Connection, channel: str) -> list[Destination]:
    """Where tests on this channel may go. A log-in address counts as verified."""
    active = dict(conn.execute(select(Staff.id, Staff.email).where(Staff.active).order_by(Staff.email)).all())
    if CHANNEL_SPECS[channel].address == "email":
        return [Destination(email, channel, email, email, email) for email in active.values()]
    proved = select(StaffDestination).filter_by(channel=channel, code_hash=None).order_by(StaffDestination.id)
    return [
        Destination(each.id, channel, active[each.staff_id], each.address, each.label, each.device_kind, each.device)
        for each in rows(conn, proved)
        if each.staff_id in active
    ]


def find_verified(conn: Connection, channel: str, wanted: str) -> Destination:
    if found := next((each for each in verified(conn, channel) if each.id == wanted), None):
        return found
    raise Forbidden("A test can go only to a destination that somebody who logs in here has verified.")


def awaiting_code(conn: Connection, staff: Staff, channel: str) -> str | None:
    """The label of this person's destination, if its code can still be entered."""
    own = _own(conn, staff, channel, lock=False)
    return own.label if own and _takes_code(own) else None


def send_code(service: Service, staff: Staff, to: Destination) -> None:
    """Makes `to` this person's destination on its channel, in place of any other, and sends it a code."""
    code, now = f"{secrets.randbelow(10**6):06}", clock.now()
    values: Json = {"id": to.id, "address": to.address, "label": to.label, "device_kind": to.device_kind}
    values |= {"device": to.device, "code_hash": _hashed(to.id, code), "code_sent_at": now, "guesses": 0}
    with service.db.write() as conn:
        conn.execute(select(Staff.id).where(Staff.id == staff.id).with_for_update())
        lately = select(func.count()).where(
            AuditEntry.actor == staff.email,
            AuditEntry.action == Action.TEST_CODE_SENT.code,
            AuditEntry.at > now - timedelta(hours=1),
        )
        if conn.scalars(lately).one() >= CODES_AN_HOUR:
            raise Invalid(f"You have asked for {CODES_AN_HOUR} codes within an hour. Try again later.")
        if own := _own(conn, staff, to.channel):
            remove_items_of(conn, [own.id])
        new = upsert(conn, StaffDestination).values(staff_id=staff.id, channel=to.channel, **values)
        conn.execute(new.on_conflict_do_update(index_elements=["staff_id", "channel"], set_=values))
        audit.record(conn, staff.email, Action.TEST_CODE_SENT, channel=CHANNEL_SPECS[to.channel].label)
    body = f"{code} is your code for receiving tests from Zvonek. If you did not ask for it, ignore this."
    try:
        # Editors may not look people up, so an id that nobody has is answered like any other.
        with suppress(NotFound):
            deliver(service, to, {"title": "Your code", "body": body})
    except Invalid:
        with service.db.write() as conn:
            remove(conn, staff, to.channel)
        raise


def enter_code(service: Service, staff: Staff, channel: str, code: str) -> None:
    with service.db.write() as conn:
        own = _own(conn, staff, channel)
        if own and own.code_hash is None:
            return
        if not own or not _takes_code(own):
            life = f"{CODE_LIFE.seconds // 60} minutes and {MOST_GUESSES} tries"
            raise Invalid(f"This code is no longer valid: each is good for {life}. Send a new one.")
        fits = hmac.compare_digest(own.code_hash or "", _hashed(own.id, "".join(code.split())))
        change = {"code_hash": None} if fits else {"guesses": own.guesses + 1}
        conn.execute(update(StaffDestination).where(StaffDestination.id == own.id).values(change))
        if fits:
            audit.record(conn, staff.email, Action.TEST_DESTINATION_VERIFIED, channel=CHANNEL_SPECS[channel].label)
    # Raised after the commit, so that the guess counts.
    if not fits:
        raise Invalid("That is not the code that was sent.")


def remove(conn: Connection, staff: Staff, channel: str) -> None:
    if own := _own(conn, staff, channel):
        remove_items_of(conn, [own.id])
        conn.execute(delete(StaffDestination).where(StaffDestination.id == own.id))


def _own(conn: Connection, staff: Staff, channel: str, *, lock: bool = True) -> StaffDestination | None:
    query = select(StaffDestination).filter_by(staff_id=staff.id, channel=channel)
    return row(conn, query.with_for_update() if lock else query)


def _takes_code(own: StaffDestination) -> bool:
    return own.code_hash is not None and own.guesses < MOST_GUESSES and clock.now() - own.code_sent_at < CODE_LIFE


def _hashed(destination_id: str, code: str) -> str:
    return hashlib.sha256(f"{destination_id} {code}".encode(errors="replace")).hexdigest()
