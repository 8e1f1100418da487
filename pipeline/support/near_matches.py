"""Finds the people whose address or name is one typing mistake away from a search that found nobody."""

from string import ascii_lowercase, digits

from sqlalchemy import Connection, select

from pipeline.base.addresses import search_key
from pipeline.base.search_text import read_search
from pipeline.models.recipients import Recipient
from templates_store.base.orm import among, rows

SHOWN = 5
LENGTHS = range(5, 65)
"""A shorter text is near too many. The longest makes about 5,000 spellings, each looked up in an index."""


def near_matches(conn: Connection, query: str) -> list[Recipient]:
    """At most one more than `SHOWN`."""
    sought = read_search(query)
    address = next(iter(sought.addresses), None)
    if len(typed := address or search_key(sought.text)) not in LENGTHS:
        return []
    spellings = _one_slip_from(typed, ascii_lowercase + (digits + ".-_" if address else " "))
    for column in [Recipient.email_key] if address else [Recipient.name_key, Recipient.surname_key]:
        near = select(Recipient).where(among(column, "keys"), column.is_not(None)).params(keys=spellings)
        if found := rows(conn, near.order_by(column, Recipient.id).limit(SHOWN + 1)):
            return found
    return []


def _one_slip_from(text: str, letters: str) -> list[str]:
    """With one character dropped, added or replaced, or two neighbours swapped."""
    found = set()
    for at in range(len(text) + 1):
        head, tail = text[:at], text[at:]
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return sorted(found)
