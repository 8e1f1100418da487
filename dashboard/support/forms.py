"""What the forms and filters of the support screens share."""

from datetime import datetime

from flask import request

from dashboard.context import member
from pipeline import clock
from templates_store.errors import Invalid

LONGEST_NOTE = 1000


def note() -> str:
    """Every fix says why it was made."""
    text = request.form.get("note", "").strip()
    if not 0 < len(text) <= LONGEST_NOTE:
        raise Invalid(f"Say why in a note of up to {LONGEST_NOTE:,} characters.")
    return text


def moment_in_query(name: str) -> datetime | None:
    """A time without a zone is in the reader's."""
    if not (text := request.args.get(name, "").strip()):
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        moment = None
    if moment is None or moment.year not in clock.YEARS:
        raise Invalid.field(name, "write a time like 2027-03-28T08:00")
    return moment if moment.tzinfo else moment.replace(tzinfo=member().zone)
