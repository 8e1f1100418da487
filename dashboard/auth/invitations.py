"""Links by which staff choose a password: an invitation, or a reset.

A link is signed over the person's log-in token. Setting a password or deactivating them replaces that token, so a link
works once and needs no row.
"""

import hashlib
from datetime import timedelta
from typing import Literal

from itsdangerous import BadData, URLSafeSerializer
from markupsafe import Markup
from sqlalchemy import Connection, update

from dashboard.staff.accounts import end_log_ins, get_staff
from dashboard.staff.models import Staff, StaffSession
from pipeline.base import clock
from pipeline.base.ids import new_id
from pipeline.base.words import span
from pipeline.providers.protocol import OutboundMessage
from pipeline.runtime.service import Service
from pipeline.runtime.staff_mail import send_staff_mail

Purpose = Literal["invitation", "reset"]
LIFETIMES = {"invitation": timedelta(days=7), "reset": timedelta(hours=2)}
MAILS = {
    "invitation": ("You are invited to Zvonek", "You have been given a log-in to Zvonek. Choose your password here:"),
    "reset": ("Reset your Zvonek password", "Somebody asked to reset your Zvonek password. Choose a new one here:"),
}


def purpose_for(staff: Staff) -> Purpose:
    return "reset" if staff.password_hash else "invitation"


def password_link(service: Service, staff: Staff) -> str:
    ends = int((clock.real_now() + LIFETIMES[purpose_for(staff)]).timestamp())
    return f"{service.public_url}/login/password/{_signer(service).dumps([staff.id, _fingerprint(staff), ends])}"


def end_links(conn: Connection, staff: Staff) -> Staff:
    """Makes the person's links stop working, but leaves them logged in."""
    end_log_ins(conn, staff)
    renewed = get_staff(conn, staff.id)
    theirs = update(StaffSession).where(StaffSession.login_token == staff.login_token)
    conn.execute(theirs.values(login_token=renewed.login_token))
    return renewed


def holder_of(conn: Connection, service: Service, token: str, *, lock: bool = False) -> Staff | None:
    """The member of staff whose link this is, if it is valid, unused and not expired."""
    try:
        staff_id, fingerprint, ends = _signer(service).loads(token)
    except BadData:
        return None
    staff = get_staff(conn, staff_id, lock=lock)
    return (
        staff if staff.active and fingerprint == _fingerprint(staff) and clock.real_now().timestamp() < ends else None
    )


def mail_link(service: Service, staff: Staff, url: str) -> bool:
    """Mails a link, and returns whether a provider took it."""
    return send_staff_mail(service, _mail(staff, url))


def _mail(staff: Staff, url: str) -> OutboundMessage:
    (subject, opening), lifetime = MAILS[purpose_for(staff)], LIFETIMES[purpose_for(staff)]
    closing = f"The link works once, for {span(lifetime)}. If you did not expect it, ignore this mail."
    html = Markup('<p>{0}</p><p><a href="{1}">{1}</a></p><p>{2}</p>').format(opening, url, closing)
    fields = {"subject": subject, "text": f"{opening}\n\n{url}\n\n{closing}\n", "html": str(html)}
    return OutboundMessage(
        new_id("mail"), "email", staff.email, fields, clock.now() + lifetime, critical=True, mandatory=True
    )


def _signer(service: Service) -> URLSafeSerializer:
    return URLSafeSerializer(service.signing_keys, "staff-password", signer_kwargs={"digest_method": hashlib.sha256})


def _fingerprint(staff: Staff) -> str:
    return hashlib.sha256(staff.login_token.encode()).hexdigest()[:24]
